//! Work in the span of a matrix's samples, so that no square of the long side is formed.

use lowrank_core::{Input, Real, check};
use nalgebra::DMatrix;

use crate::backend::routines;
use crate::{Error, Svd, add_product, cholesky, join_columns, product, scale_columns, transposed};

impl<T: Real> Svd<T> {
    /// `S V'`: the matrix's columns in the coordinates of `U`.
    pub fn coordinates(&self) -> DMatrix<T> {
        scale_columns(self.right.clone(), self.values.iter().copied()).transpose()
    }
}

/// Solves `(A + shift I) X = B` for a symmetric `A`, where that sum is positive definite.
pub fn solve_shifted<'b, T: Real>(
    mut matrix: DMatrix<T>,
    shift: T,
    right_side: impl Into<Input<'b, T>>,
) -> Result<DMatrix<T>, Error> {
    (0..matrix.nrows().min(matrix.ncols())).for_each(|at| matrix[(at, at)] += shift);
    let (lower, mut solved) = (cholesky(&matrix)?, join_columns(&[right_side.into().view()])?);
    check::size("the right side's row count", lower.nrows(), solved.nrows())?;
    (routines().solve_cholesky)(lower.as_view(), &mut solved);
    Ok(solved)
}

/// Solves `(U K U' + shift I) X = B` for an orthonormal `basis` `U`. `solve` gets `U'B`, and
/// returns `(K + shift I)^-1 U'B`.
pub fn solve_in_span<T: Real>(
    basis: &DMatrix<T>,
    shift: T,
    mut right_side: DMatrix<T>,
    solve: impl FnOnce(&DMatrix<T>) -> Result<DMatrix<T>, Error>,
) -> Result<DMatrix<T>, Error> {
    let inside = product(transposed(basis), &right_side)?;
    let solved = solve(&inside)?;
    if basis.is_square() {
        return product(basis, &solved);
    }
    add_product(&mut right_side, T::one(), basis, &(solved * shift - inside))?;
    Ok(right_side / shift)
}
