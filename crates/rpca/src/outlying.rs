//! The entries of a sparse part that are worth a look.

use lowrank_core::{Input, Real, check};

use crate::robust::{median, spread};
use crate::{Error, Parts};

/// An error below this share of its row's spread is no more than the rounding of typed numbers.
const NEGLIGIBLE: f64 = 0.01;
/// If more than this share of the entries have errors, those are noise and not gross errors.
const DENSE: f64 = 1.0 / 3.0;
/// An outlier's error is at least this many standard deviations of that noise.
const DEVIATIONS: f64 = 5.0;

impl<T: Real> Parts<T> {
    /// The row and the column of each gross error in the `matrix` that was split, the worst first.
    ///
    /// On noisy data the sparse part takes up the noise too. Only errors of over five robust
    /// standard deviations of their row's errors are then listed. Hidden entries never are.
    pub fn outlying_entries<'a>(
        &self,
        matrix: impl Into<Input<'a, T>>,
    ) -> Result<Vec<(usize, usize)>, Error> {
        let matrix = matrix.into();
        let matrix = matrix.view();
        for part in [&self.low_rank, &self.sparse] {
            check::shape("the matrix", part.shape(), matrix.shape())?;
        }
        let errors = |row: usize| {
            let pairs = (0..matrix.ncols())
                .map(move |at| (at, (matrix[(row, at)] - self.low_rank[(row, at)]).as_f64()));
            pairs.filter(|(_, error)| error.is_finite())
        };
        let (mut seen, mut erring) = (0, 0);
        let scales = |row: usize| {
            let mut fitted =
                Vec::from_iter(self.low_rank.row(row).iter().map(|entry| entry.as_f64()));
            let centre = median(&mut fitted);
            let floor = (NEGLIGIBLE * spread(fitted, centre, 0.0))
                .max(T::EPSILON.as_f64().sqrt() * centre.abs());
            // Where the fit is constant, only the gross errors show what the solver's own are.
            let gross = Vec::from_iter(self.sparse.row(row).iter().map(|entry| entry.as_f64()));
            let exact = (NEGLIGIBLE * floor).max(1e-5 * spread(gross, 0.0, 0.0));
            let errors = Vec::from_iter(errors(row).map(|(_, error)| error));
            seen += errors.len();
            erring += errors.iter().filter(|error| error.abs() > exact).count();
            (floor, DEVIATIONS * spread(errors, 0.0, exact))
        };
        let scales: Vec<(f64, f64)> = (0..matrix.nrows()).map(scales).collect();
        let is_noisy = erring as f64 > DENSE * seen as f64;
        let mut found = Vec::new();
        for (row, (floor, noise)) in scales.into_iter().enumerate() {
            let least = if is_noisy { noise.max(floor) } else { floor };
            let gross = errors(row)
                .filter(|&(at, error)| error.abs() > least && !self.sparse[(row, at)].is_zero());
            found.extend(gross.map(|(at, error)| (least / error.abs(), (row, at))));
        }
        found.sort_by(|first, second| first.0.total_cmp(&second.0));
        Ok(found.into_iter().map(|(_, place)| place).collect())
    }
}
