//! The lasso's path of solutions as its weight falls: LARS (Efron, Hastie, Johnstone and
//! Tibshirani, 2004).
//!
//! Along it, each active atom's correlation with the residual is the present weight times the
//! atom's sign `s`, and no other atom's is larger. With `D_A = Q L'`, the fit moves along the
//! equiangular direction `Q L^-1 s` until an atom enters or leaves.

use lowrank_core::Real;
use lowrank_linalg::{fold_lanes, larger, linf_norm, vectorised};

use super::active_set::ActiveSet;
use super::atoms::Atoms;
use super::group::{Group, Solver, accuracy};
use super::lasso::{Lasso, Signs};
use super::rows::{BLOCK, Block, lanes, lanes_where};
use super::segment::{Candidates, Event, Segment};
use crate::codes::Draft;

/// A path with more events than this for each atom is going round in circles.
const MOST_EVENTS: usize = 16;

#[derive(Default)]
pub(super) struct Path<T> {
    target: T,
    ridge: T,
    signs: Signs,
    active: ActiveSet<T>,
    /// For each active atom: its sign, its coefficient, and how that grows as the weight falls.
    active_signs: Vec<T>,
    code: Vec<T>,
    code_slopes: Vec<T>,
    /// `L^-1 s`.
    equiangular: Vec<T>,
    candidates: Vec<Candidates<T>>,
}

impl<T: Real> Solver<T> for Path<T> {
    fn solve(&mut self, group: Group<'_, T>, out: &mut Draft<T>) -> bool {
        vectorised(
            #[inline(always)]
            || {
                let is_solved = self.follow(&group);
                if is_solved {
                    // Rounding must not leave a coefficient on the wrong side of zero.
                    let code = self.code.iter().zip(&self.active_signs);
                    let code = code.map(|(&value, &sign)| larger(value * sign, T::zero()) * sign);
                    out.push(self.active.atoms().iter().copied().zip(code));
                }
                is_solved
            },
        )
    }
}

impl<T: Real> Path<T> {
    pub fn new(problem: &Lasso) -> Self {
        let (target, ridge) = (T::of(problem.weight), T::of(problem.ridge));
        Self { target, ridge, signs: problem.signs, ..Self::default() }
    }

    /// Follows the path down to the target weight. Says whether the code there is optimal.
    #[inline(always)]
    fn follow(&mut self, group: &Group<'_, T>) -> bool {
        let (mut segment, mut variation) = (self.start(group.correlations), T::zero());
        for _ in 0..MOST_EVENTS * BLOCK * self.candidates.len() {
            let mut next = segment.next(self.target);
            match segment.end {
                Event::Enter { atom } => self.enter(atom, group.atoms, &mut next),
                Event::Leave { position } => self.leave(position, &mut next),
                Event::Arrive => {
                    return self.is_optimal(&segment, group.correlation_error(variation));
                }
            }
            self.find_code_slopes();
            self.cut_at_first_zero(&mut next);
            // Rounding errors grow with all that the code has moved, not only with where it ends.
            let mut speed = T::zero();
            for (value, &slope) in self.code.iter_mut().zip(&self.code_slopes) {
                *value += next.step * slope;
                speed += slope.abs();
            }
            variation += next.step * speed;
            segment = next;
        }
        false
    }

    /// The empty code, and an empty segment at the weight where the first atom enters.
    #[inline(always)]
    fn start(&mut self, correlations: &[Block<T>]) -> Segment<T> {
        self.active.clear(correlations.len());
        for list in [&mut self.active_signs, &mut self.code, &mut self.equiangular] {
            list.clear();
        }
        let zeros = Block::default();
        self.candidates.clear();
        for &correlations in correlations {
            self.candidates.push(Candidates { correlations, slopes: zeros, bars: zeros });
        }
        let (signs, all) = (self.signs, correlations.as_flattened());
        let weight = fold_lanes(all, self.target, |c| signs.magnitude(c), larger);
        let mut first = None;
        for (at, block) in correlations.iter().enumerate() {
            if let Some(lane) = lanes_where(|lane| signs.magnitude(block[lane]) == weight).next() {
                first = Some(at * BLOCK + lane);
                break;
            }
        }
        let end = first.map_or(Event::Arrive, |atom| Event::Enter { atom });
        Segment { weight, step: T::zero(), end, previous_step: T::zero(), signs }
    }

    /// Makes `atom` active, which adds one coordinate to the equiangular direction, and scans for
    /// the next atom to enter. An atom that depends on the active ones is only barred.
    #[inline(always)]
    fn enter(&mut self, atom: usize, atoms: &Atoms<'_, T>, next: &mut Segment<T>) {
        let (active, candidates) = (&mut self.active, &mut self.candidates[..]);
        let (own, lane) = (&mut candidates[atom / BLOCK], atom % BLOCK);
        own.bars[lane] = T::of(f64::INFINITY);
        let Some(inverse) = active.push(atom, atoms, self.ridge) else {
            for (at, block) in candidates.iter_mut().enumerate() {
                next.scan(at, block, block.slopes);
            }
            return;
        };
        let correlation = own.correlations[lane] - next.previous_step * own.slopes[lane];
        let sign = T::one().copysign(correlation);
        let along = (sign - own.slopes[lane]) * inverse;
        active.add_direction(
            atoms,
            self.ridge,
            #[inline(always)]
            |at, direction| {
                let block = &mut candidates[at];
                next.scan(at, block, lanes(|lane| block.slopes[lane] + along * direction[lane]));
            },
        );
        self.equiangular.push(along);
        self.active_signs.push(sign);
        self.code.push(T::zero());
    }

    /// Drops an active atom, finds the equiangular direction anew, and scans for the next to enter.
    #[inline(always)]
    fn leave(&mut self, position: usize, next: &mut Segment<T>) {
        self.active.remove(position);
        self.active_signs.remove(position);
        self.code.remove(position);
        self.active.solve_lower(&self.active_signs, &mut self.equiangular);
        // An atom that depended on the larger set may be independent of this one.
        self.candidates.iter_mut().for_each(|block| block.bars = Block::default());
        for &atom in self.active.atoms() {
            self.candidates[atom / BLOCK].bars[atom % BLOCK] = T::of(f64::INFINITY);
        }
        for (at, block) in self.candidates.iter_mut().enumerate() {
            let terms = self.equiangular.iter().map(|&along| -along).enumerate();
            let slopes = self.active.directions().subtracted_from(Block::default(), at, terms);
            next.scan(at, block, slopes);
        }
    }

    /// `(D_A' D_A)^-1 s`.
    #[inline(always)]
    fn find_code_slopes(&mut self) {
        self.code_slopes.clear();
        self.active.solve_upper(self.equiangular.iter().copied(), &mut self.code_slopes);
    }

    /// Ends the segment where the first coefficient reaches zero, if any does.
    #[inline(always)]
    fn cut_at_first_zero(&self, segment: &mut Segment<T>) {
        for (position, &sign) in self.active_signs.iter().enumerate() {
            let (distance, rate) = (self.code[position] * sign, -self.code_slopes[position] * sign);
            if rate > T::zero() {
                segment.cut(distance, rate, Event::Leave { position });
            }
        }
    }

    /// Whether no correlation ends above the weight, those of barred atoms included, and rounding
    /// is too small to hide one that does.
    #[inline(always)]
    fn is_optimal(&self, last: &Segment<T>, rounding: T) -> bool {
        let allowance = self.target * accuracy::<T>() - rounding;
        let mut largest = Block::<T>::default();
        for block in &self.candidates {
            let magnitudes = last.final_magnitudes(block);
            largest = lanes(|lane| larger(magnitudes[lane], largest[lane]));
        }
        allowance >= T::zero() && linf_norm(&largest) <= last.weight - last.step + allowance
    }
}
