//! Residuals, and the authors' stopping test for one that is held in the coordinates of a basis.

use lowrank_core::{Error, Real};
use lowrank_linalg::{converted, l2_norm, largest_entry, product, row_norms};
use nalgebra::DMatrix;

/// The columns of the residual that are formed at once.
const BLOCK: usize = 128;

/// `a - b` for matrices of one shape, in one pass.
pub(crate) fn difference<T: Real>(a: &DMatrix<T>, b: &DMatrix<T>) -> DMatrix<T> {
    let entries = a.as_slice().iter().zip(b.as_slice()).map(|(&a, &b)| a - b);
    DMatrix::from_vec(a.nrows(), a.ncols(), entries.collect())
}

/// A residual that is `basis * coordinates`.
pub(crate) type Residual<'a, T> = (&'a DMatrix<T>, &'a DMatrix<T>);

/// A number that is not below the largest entry of any of the `residuals`, and is on the same side of
/// `level`. A residual can be a square of the samples, so it is never held whole. The norms of the
/// columns usually settle the test without it.
pub(crate) fn bound_on_entries<T: Real>(
    residuals: &[Residual<'_, T>],
    level: T,
) -> Result<T, Error> {
    let largest = |values: &[T]| values.iter().copied().fold(T::zero(), T::max);
    let column_norms = |&(_, coordinates): &Residual<'_, T>| {
        Vec::from_iter(coordinates.as_slice().chunks(coordinates.nrows()).map(l2_norm))
    };
    let norms = Vec::from_iter(residuals.iter().map(column_norms));
    let of_norms = largest(&norms.concat());
    if of_norms < level {
        return Ok(of_norms);
    }
    for (&residual, norms) in residuals.iter().zip(&norms) {
        let most = largest(norms);
        let worst = norms.iter().position(|&norm| norm == most).unwrap_or_default();
        if largest_entry(product(residual.0, residual.1.columns(worst, 1))?) >= level {
            return Ok(of_norms);
        }
    }
    let mut bound = T::zero();
    for (&residual, norms) in residuals.iter().zip(&norms) {
        let of_rows = largest(&row_norms(residual.0));
        // Only the first digits matter here, and single precision finds them twice as fast.
        let basis: DMatrix<f32> = converted(residual.0);
        let of_columns = |first, count| {
            let relative: DMatrix<f32> = converted(residual.1.columns(first, count) / level);
            product(&basis, &relative).map(|entries| level * T::of(largest_entry(entries).into()))
        };
        for (norms, first) in norms.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            let rough = of_rows * largest(norms);
            let found = if rough < level { rough } else { of_columns(first, norms.len())? };
            if found >= level {
                return Ok(of_norms);
            }
            bound = bound.max(found);
        }
    }
    Ok(bound)
}
