//! Reading and replacing a matrix's singular values.

use lowrank_core::Real;
use lowrank_linalg::{
    ShortGram, Spectrum, product_into, rounding_level, scale_columns, svd, transposed,
};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::Error;

/// An operator's answer is right to this share of the largest singular value: two thirds of the
/// working digits.
pub(super) fn accuracy<T: Real>() -> T {
    T::EPSILON.cbrt().powi(2)
}

/// The singular values as a column, largest first. Those that are only rounding are 0.
pub(super) fn singular_values<T: Real>(matrix: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
    let values = column(Spectrum::exact(matrix)?.values());
    let noise = rounding_level(values.as_slice(), matrix.shape());
    Ok(values.map(|value| if value > noise { value } else { T::zero() }))
}

/// Writes the matrix that has the same singular vectors, and the values that `map` gives.
pub(super) fn replace<T: Real>(
    matrix: DMatrixView<'_, T>,
    out: DMatrixViewMut<'_, T>,
    map: impl Fn(&DMatrix<T>) -> Result<DMatrix<T>, Error>,
) -> Result<(), Error> {
    let estimate = ShortGram::new(matrix)?.estimate()?;
    let old = column(estimate.values());
    let new = map(&old)?;

    // The Gram matrix serves if values only shrink, and those that it blurs would all vanish.
    let blurred = old[0] * T::EPSILON / accuracy();
    let at_most = map(&old.map(|value| value.max(blurred)))?;
    let serves = |at: usize| {
        T::zero() <= new[at] && new[at] <= old[at] && (old[at] > blurred || at_most[at].is_zero())
    };
    if (0..old.len()).all(serves) {
        let kept = new.as_slice().iter().rposition(|value| !value.is_zero()).map_or(0, |at| at + 1);
        return estimate.shrink_into(&new.as_slice()[..kept], out);
    }
    let exact = svd(matrix)?;
    let left = scale_columns(exact.left, map(&column(exact.values.as_slice()))?.iter().copied());
    product_into(out, &left, transposed(&exact.right))
}

fn column<T: Real>(values: &[T]) -> DMatrix<T> {
    DMatrix::from_column_slice(values.len(), 1, values)
}
