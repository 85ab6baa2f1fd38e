//! The step for a low-rank part whose rows each have an offset that costs nothing.

use lowrank_core::Real;
use lowrank_linalg::{add_scaled, zeros};
use lowrank_prox::NuclearTracker;
use nalgebra::DMatrix;

use crate::Error;
use crate::steps::{Conjugate, LowRankStep};

/// The penalty is the nuclear norm of `L` without the means of its rows. Its proximal operator
/// keeps those means, and thresholds the rest.
pub(crate) struct Centred<T: Real> {
    pub tracker: NuclearTracker<T>,
    /// The last target, without its means.
    centred: DMatrix<T>,
    least_norm: f64,
}

impl<T: Real> Centred<T> {
    /// For rows whose usual deviation is `spread`.
    pub fn new((rows, columns): (usize, usize), spread: f64) -> Self {
        let least_norm = 0.1 * spread * (rows as f64 * columns as f64).sqrt();
        Self { tracker: NuclearTracker::default(), centred: zeros(rows, columns), least_norm }
    }
}

/// The sum over each row of a `term` of its entries.
fn row_sums<T: Real>(matrix: &DMatrix<T>, term: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; matrix.nrows()];
    for column in matrix.as_slice().chunks_exact(matrix.nrows()) {
        sums.iter_mut().zip(column).for_each(|(sum, entry)| *sum += term(entry.as_f64()));
    }
    sums
}

pub(crate) fn row_means<T: Real>(matrix: &DMatrix<T>) -> Vec<T> {
    let share = (matrix.ncols() as f64).recip();
    row_sums(matrix, |entry| entry * share).into_iter().map(T::of).collect()
}

pub(crate) fn add_to_columns<T: Real>(matrix: &mut DMatrix<T>, factor: T, offsets: &[T]) {
    let columns = matrix.as_mut_slice().chunks_exact_mut(offsets.len());
    columns.for_each(|column| add_scaled(column, factor, offsets));
}

impl<T: Real> LowRankStep<T> for Centred<T> {
    fn apply(
        &mut self,
        target: &DMatrix<T>,
        threshold: T,
        tolerance: T,
        out: &mut DMatrix<T>,
    ) -> Result<(), Error> {
        let means = row_means(target);
        self.centred.as_mut_slice().copy_from_slice(target.as_slice());
        add_to_columns(&mut self.centred, -T::one(), &means);
        self.tracker.apply(&self.centred, threshold, tolerance, out)?;
        add_to_columns(out, T::one(), &means);
        Ok(())
    }

    fn values(&self) -> Vec<f64> {
        LowRankStep::values(&self.tracker)
    }

    fn least_norm(&self) -> f64 {
        self.least_norm
    }

    /// The conjugate is finite only where each row sums to 0. Shrinking the heavier sign brings that
    /// about, and keeps the multiplier within the loss's ball and 0 where it is hidden.
    fn nearby_multiplier(&self, multiplier: &DMatrix<T>) -> Option<DMatrix<T>> {
        let above = row_sums(multiplier, |entry| entry.max(0.0));
        let below = row_sums(multiplier, |entry| (-entry).max(0.0));
        let factor = |own: f64, other: f64| T::of(if own > other { other / own } else { 1.0 });
        let factors =
            above.iter().zip(&below).map(|(&up, &down)| [factor(down, up), factor(up, down)]);
        let (factors, mut balanced) = (Vec::from_iter(factors), multiplier.clone());
        for (entry, factors) in balanced.as_mut_slice().iter_mut().zip(factors.iter().cycle()) {
            *entry *= factors[usize::from(*entry > T::zero())];
        }
        Some(balanced)
    }

    fn conjugate(&self, multiplier: &DMatrix<T>) -> Result<Option<Conjugate>, Error> {
        self.tracker.conjugate(multiplier)
    }

    fn fitted_by_chance(&self, shape: (usize, usize)) -> f64 {
        self.tracker.fitted_by_chance(shape) + 1.2 * shape.0 as f64
    }
}
