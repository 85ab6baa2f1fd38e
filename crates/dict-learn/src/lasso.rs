use lowrank_core::{Real, check};
use lowrank_linalg::{add_scaled, gram, product, transposed, vectorised};
use nalgebra::{DMatrix, DMatrixView};
use rayon::prelude::*;

use crate::Error;
use crate::active_set::ActiveSet;

/// Codes each sample `x` by the minimiser of `|x - D a|^2 / 2 + weight |a|_1 + ridge |a|^2 / 2`.
///
/// It follows the exact path of solutions as the weight falls (LARS with the lasso's drops).
/// Atoms need not have unit length, and may repeat.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lasso<T> {
    /// The weight of the l1 norm, above 0.
    pub weight: T,
    /// Above 0, this makes it the elastic net.
    pub ridge: T,
}

impl<T: Real> Lasso<T> {
    /// The codes, with a row for each atom and a column for each sample.
    pub fn code<'d, 's>(
        &self,
        dictionary: impl Into<DMatrixView<'d, T>>,
        samples: impl Into<DMatrixView<'s, T>>,
    ) -> Result<DMatrix<T>, Error> {
        let (dictionary, samples) = (dictionary.into(), samples.into());
        check::positive("the weight", self.weight)?;
        check::non_negative("the ridge", self.ridge)?;
        check::data("the dictionary", dictionary)?;
        check::finite("the samples", samples)?;
        check::size("the length of a sample", dictionary.nrows(), samples.nrows())?;

        let mut gram = gram(dictionary);
        gram.set_diagonal(&gram.diagonal().add_scalar(self.ridge));
        let mut codes = product(transposed(dictionary), samples)?;
        check::finite("the atoms' products with the samples", codes.as_view())?;
        let columns = codes.as_mut_slice().par_chunks_exact_mut(gram.nrows()).enumerate();
        columns.with_min_len(16).try_for_each_init(
            || Path::new(&gram),
            |path, (sample, column)| {
                let ended = vectorised(
                    #[inline(always)]
                    || path.follow(column, self.weight),
                );
                if ended { Ok(()) } else { Err(Error::EndlessPath(sample)) }
            },
        )?;
        Ok(codes)
    }
}

/// What ends a straight stretch of the path.
enum Turn {
    Enter { atom: usize },
    Leave { position: usize },
    End,
}

/// The working state for one sample. Along the path, each active atom's correlation with the
/// residual is plus or minus the present weight, and no other atom's is larger.
struct Path<'a, T: Real> {
    active: ActiveSet<'a, T>,
    /// For each active atom: its coefficient, and how that grows as the weight falls.
    code: Vec<T>,
    direction: Vec<T>,
    /// For each atom: how fast its correlation falls, and whether it may enter.
    slopes: Vec<T>,
    eligible: Vec<bool>,
}

impl<'a, T: Real> Path<'a, T> {
    fn new(gram: &'a DMatrix<T>) -> Self {
        Self {
            active: ActiveSet::new(gram),
            code: Vec::new(),
            direction: Vec::new(),
            slopes: vec![T::zero(); gram.nrows()],
            eligible: vec![true; gram.nrows()],
        }
    }

    /// Replaces a sample's `correlations` with the atoms by its code. Says whether the path ended.
    #[inline(always)]
    fn follow(&mut self, correlations: &mut [T], target: T) -> bool {
        self.active.clear();
        self.code.clear();
        self.eligible.fill(true);
        let mut weight = correlations.iter().fold(target, |most, entry| most.max(entry.abs()));
        for _ in 0..16 * correlations.len() + 64 {
            self.find_direction(correlations);
            let (step, turn) = self.next_turn(correlations, weight, weight - target);
            add_scaled(&mut self.code, step, &self.direction);
            add_scaled(correlations, -step, &self.slopes);
            weight -= step;
            match turn {
                Turn::Enter { atom } => self.enter(atom),
                Turn::Leave { position } => self.leave(position),
                Turn::End => {
                    correlations.fill(T::zero());
                    for (&atom, &coefficient) in self.active.atoms().iter().zip(&self.code) {
                        correlations[atom] = coefficient;
                    }
                    return true;
                }
            }
        }
        false
    }

    #[inline(always)]
    fn find_direction(&mut self, correlations: &[T]) {
        self.direction.clear();
        self.direction.extend(self.active.atoms().iter().map(|&atom| correlations[atom].signum()));
        self.active.solve(&mut self.direction);
        self.active.combine(&self.direction, &mut self.slopes);
    }

    /// How far the weight can fall, at most by `remaining`, before the active set changes.
    #[inline(always)]
    fn next_turn(&self, correlations: &[T], weight: T, remaining: T) -> (T, Turn) {
        let (mut step, mut turn) = (remaining, Turn::End);
        for (atom, (&correlation, &slope)) in correlations.iter().zip(&self.slopes).enumerate() {
            // Only an atom that would pass the weight within the step can shorten it.
            let ahead = correlation - step * slope;
            if ahead.abs() > weight - step && self.eligible[atom] {
                let closing = T::one() - ahead.signum() * slope;
                if closing > T::EPSILON * T::of(64.0) {
                    let gap = (weight - ahead.signum() * correlation).max(T::zero());
                    (step, turn) = (step.min(gap / closing), Turn::Enter { atom });
                }
            }
        }
        for (position, &atom) in self.active.atoms().iter().enumerate() {
            let (coefficient, rate) = (self.code[position], self.direction[position]);
            if rate * correlations[atom] < T::zero() && coefficient.abs() < step * rate.abs() {
                (step, turn) = ((coefficient / rate).abs(), Turn::Leave { position });
            }
        }
        (step, turn)
    }

    #[inline(always)]
    fn enter(&mut self, atom: usize) {
        self.eligible[atom] = false;
        if self.active.push(atom) {
            self.code.push(T::zero());
        }
    }

    fn leave(&mut self, position: usize) {
        self.active.remove(position);
        self.code.remove(position);
        // An atom that depended on the larger set may be independent of this one.
        self.eligible.fill(true);
        self.active.atoms().iter().for_each(|&atom| self.eligible[atom] = false);
    }
}
