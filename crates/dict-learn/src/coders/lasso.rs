use lowrank_core::{InputError, Real, check};
use lowrank_linalg::{add_scaled, fold_lanes, larger, sum_of_sizes};
use nalgebra::DMatrixView;

use super::active_set::ActiveSet;
use super::batches::{Atoms, Group, Solver, code_all};
use super::rows::{BLOCK, Block, lanes_where, next_lane, subtract_rows};
use crate::codes::Draft;
use crate::{Coder, Codes, Error};

/// Which coefficients a code may have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Signs {
    /// Any.
    #[default]
    Any,
    /// None below zero.
    NonNegative,
}

impl Signs {
    /// How strongly a correlation draws its atom in. It is linear on each side of zero.
    #[inline(always)]
    pub(super) fn pull<T: Real>(self, correlation: T) -> T {
        larger(correlation, correlation * T::of(if self == Self::Any { -1.0 } else { 0.0 }))
    }
}

/// Codes each sample `x` by the minimiser of `|x - D a|^2 / 2 + weight |a|_1 + ridge |a|^2 / 2`.
///
/// It follows the exact path of solutions as the weight falls (LARS with the lasso's drops). A
/// code of `s` atoms out of `k` costs about `s^2 k` operations.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lasso {
    /// The weight of the l1 norm, above 0.
    pub weight: f64,
    /// Above 0, this makes it the elastic net.
    pub ridge: f64,
    /// Whether coefficients may be negative.
    pub signs: Signs,
}

impl Lasso {
    /// The plain lasso. A weight of 0.15 suits samples and atoms of unit length.
    pub const fn new(weight: f64) -> Self {
        Self { weight, ridge: 0.0, signs: Signs::Any }
    }

    pub(super) fn check<T: Real>(&self) -> Result<(), InputError> {
        check::positive("the weight", T::of(self.weight))?;
        check::non_negative("the ridge", T::of(self.ridge))
    }

    /// The penalty on codes whose norm is `norm`.
    pub(super) fn with_norm<T: Real>(&self, norm: f64, codes: &Codes<T>) -> f64 {
        let squares: f64 = codes.0.values().iter().map(|value| value.as_f64().powi(2)).sum();
        self.weight * norm + self.ridge * squares / 2.0
    }
}

impl<T: Real> Coder<T> for Lasso {
    fn encode(
        &self,
        dictionary: DMatrixView<'_, T>,
        samples: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Codes<T>, Error> {
        self.check::<T>()?;
        let (target, ridge) = (T::of(self.weight), T::of(self.ridge));
        let path = || Path { target, ridge, signs: self.signs, ..Path::default() };
        code_all(dictionary, samples, observed, 1, path)
    }

    fn penalty(&self, codes: &Codes<T>) -> f64 {
        self.with_norm(sum_of_sizes(codes.0.values()).as_f64(), codes)
    }
}

/// What ends a straight stretch of the path.
enum Turn {
    Enter { atom: usize },
    Leave { position: usize },
    End,
}

/// Along the path, each active atom's correlation with the residual is plus or minus the present
/// weight, and no other atom's is larger.
#[derive(Default)]
struct Path<T> {
    target: T,
    ridge: T,
    signs: Signs,
    active: ActiveSet<T>,
    /// For each active atom: its sign, its coefficient, and how that grows as the weight falls.
    active_signs: Vec<T>,
    code: Vec<T>,
    rates: Vec<T>,
    /// The same growth along the active set's directions.
    heading: Vec<T>,
    /// For each atom: how fast its correlation falls, and 1 if it may enter or else 0.
    slopes: Vec<Block<T>>,
    eligible: Vec<Block<T>>,
}

impl<T: Real> Solver<T> for Path<T> {
    #[inline(always)]
    fn solve(
        &mut self,
        Group { atoms, correlations, .. }: Group<'_, T>,
        out: &mut Draft<T>,
    ) -> bool {
        self.start(correlations.len());
        let signs = self.signs;
        let mut weight =
            fold_lanes(correlations.as_flattened(), self.target, |c| signs.pull(c), larger);
        let mut turn =
            match correlations.as_flattened().iter().position(|&c| signs.pull(c) == weight) {
                Some(atom) => Turn::Enter { atom },
                None => Turn::End,
            };
        for _ in 0..16 * BLOCK * correlations.len() {
            match turn {
                Turn::Enter { atom } => self.enter(atom, correlations.as_flattened()[atom], &atoms),
                Turn::Leave { position } => self.leave(position),
                Turn::End => {
                    // Rounding must not leave a coefficient on the wrong side of zero.
                    let code = self.code.iter().zip(&self.active_signs);
                    let code = code.map(|(&value, &sign)| larger(value * sign, T::zero()) * sign);
                    out.push(self.active.atoms().iter().copied().zip(code));
                    return true;
                }
            }
            self.rates.clone_from(&self.heading);
            self.active.back_substitute(&mut self.rates);
            let step;
            (step, turn) = self.next_turn(correlations, weight);
            add_scaled(&mut self.code, step, &self.rates);
            add_scaled(correlations.as_flattened_mut(), -step, self.slopes.as_flattened());
            weight -= step;
        }
        false
    }
}

impl<T: Real> Path<T> {
    #[inline(always)]
    fn start(&mut self, blocks: usize) {
        self.active.clear(blocks);
        for list in [&mut self.active_signs, &mut self.code, &mut self.heading] {
            list.clear();
        }
        for (row, value) in [(&mut self.slopes, T::zero()), (&mut self.eligible, T::one())] {
            row.clear();
            row.resize(blocks, [value; BLOCK]);
        }
    }

    /// How far the weight can fall before the active set changes or the target is reached.
    #[inline(always)]
    fn next_turn(&self, correlations: &[Block<T>], weight: T) -> (T, Turn) {
        let (mut step, mut turn) = (weight - self.target, Turn::End);
        for (position, &sign) in self.active_signs.iter().enumerate() {
            let (size, fall) = (self.code[position] * sign, -self.rates[position] * sign);
            if fall > T::zero() && size < step * fall {
                (step, turn) = (larger(size / fall, T::zero()), Turn::Leave { position });
            }
        }
        let blocks = correlations.iter().zip(&self.slopes).zip(&self.eligible);
        for (block, ((correlations, slopes), eligible)) in blocks.enumerate() {
            // Only an atom that would pass the weight within the step can shorten it.
            let passes = |lane: usize, step: T| {
                self.signs.pull(correlations[lane] - step * slopes[lane]) * eligible[lane]
                    > weight - step
            };
            let mut lanes = lanes_where(|lane| passes(lane, step));
            while let Some(lane) = next_lane(&mut lanes) {
                let side = T::one().copysign(correlations[lane] - step * slopes[lane]);
                let closing = T::one() - side * slopes[lane];
                if passes(lane, step) && closing > T::EPSILON * T::of(64.0) {
                    let gap = larger(weight - side * correlations[lane], T::zero());
                    (step, turn) =
                        (step.min(gap / closing), Turn::Enter { atom: block * BLOCK + lane });
                }
            }
        }
        (step, turn)
    }

    #[inline(always)]
    fn enter(&mut self, atom: usize, correlation: T, atoms: &Atoms<'_, T>) {
        self.eligible.as_flattened_mut()[atom] = T::zero();
        if self.active.push(atom, atoms, self.ridge) {
            let (sign, slopes) = (T::one().copysign(correlation), self.slopes.as_flattened_mut());
            let (direction, inverse) = self.active.newest();
            let along = (sign - slopes[atom]) * inverse;
            add_scaled(slopes, along, direction.as_flattened());
            self.heading.push(along);
            self.active_signs.push(sign);
            self.code.push(T::zero());
        }
    }

    #[inline(always)]
    fn leave(&mut self, position: usize) {
        self.active.remove(position);
        self.active_signs.remove(position);
        self.code.remove(position);
        self.heading.clone_from(&self.active_signs);
        self.active.forward_substitute(&mut self.heading);
        self.slopes.fill([T::zero(); BLOCK]);
        let terms = self.heading.iter().copied().enumerate();
        subtract_rows(&mut self.slopes, self.active.directions(), terms, -T::one());
        // An atom that depended on the larger set may be independent of this one.
        self.eligible.fill([T::one(); BLOCK]);
        let eligible = self.eligible.as_flattened_mut();
        self.active.atoms().iter().for_each(|&atom| eligible[atom] = T::zero());
    }
}
