//! The authors' stopping test, for a residual that is held in the coordinates of a basis.

use lowrank_core::{Error, Real};
use lowrank_linalg::{column_of, l2_norm, largest_entry, product, row_norms};
use nalgebra::DMatrix;

/// The columns of the residual that are formed at once.
const BLOCK: usize = 64;

/// A number that is not below the largest entry of `basis * coordinates`, and is on the same side of
/// `level`. That product can be a square of the samples, so it is never held whole. The norms of
/// its columns usually settle the test without it.
pub(crate) fn bound_on_entries<T: Real>(
    basis: &DMatrix<T>,
    coordinates: &DMatrix<T>,
    level: T,
) -> Result<T, Error> {
    let largest = |values: &[T]| values.iter().copied().fold(T::zero(), T::max);
    let norm = |at| l2_norm(column_of(coordinates.as_view(), at));
    let norms = Vec::from_iter((0..coordinates.ncols()).map(norm));
    let of_columns =
        |first, count| product(basis, coordinates.columns(first, count)).map(largest_entry);
    let of_norms = largest(&norms);
    let worst = norms.iter().position(|&norm| norm == of_norms).unwrap_or_default();
    if of_norms < level || of_columns(worst, 1)? >= level {
        return Ok(of_norms);
    }
    let (of_rows, mut bound) = (largest(&row_norms(basis)), T::zero());
    for (norms, first) in norms.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
        let rough = of_rows * largest(norms);
        bound = bound.max(if rough < level { rough } else { of_columns(first, norms.len())? });
    }
    Ok(bound)
}
