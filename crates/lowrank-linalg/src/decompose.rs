//! Complete decompositions. Each refuses NaN and infinity, on which LAPACK can hang.

use lowrank_core::{Input, Real, Work, check, threads};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::backend::routines;
use crate::slices::magnitude;
use crate::sums::scaled_copy;
use crate::{Error, gram, tall};

/// `A = V diag(values) V'`.
#[derive(Debug, Clone, PartialEq)]
pub struct Eigen<T: Real> {
    /// The eigenvalues, largest first.
    pub values: DVector<T>,
    /// `V`, or its leading columns: an eigenvector in each.
    pub vectors: DMatrix<T>,
}

/// `A = U diag(values) V'`, or its leading terms.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Svd<T: Real> {
    /// `U`, with orthonormal columns.
    pub left: DMatrix<T>,
    /// The singular values, largest first.
    pub values: DVector<T>,
    /// `V`, with orthonormal columns.
    pub right: DMatrix<T>,
}

impl<T: Real> Svd<T> {
    /// The decomposition of `A'`.
    pub fn transposed(self) -> Self {
        Self { left: self.right, values: self.values, right: self.left }
    }

    /// The leading `rank` terms, or all if there are fewer.
    pub fn truncated(self, rank: usize) -> Self {
        let rank = rank.min(self.values.len());
        Self {
            left: self.left.resize_horizontally(rank, T::zero()),
            values: self.values.resize_vertically(rank, T::zero()),
            right: self.right.resize_horizontally(rank, T::zero()),
        }
    }
}

/// `A = Q R`.
#[derive(Debug, Clone, PartialEq)]
pub struct Qr<T: Real> {
    /// `Q`, of the shape of `A`, with orthonormal columns.
    pub q: DMatrix<T>,
    /// `R`, square and upper triangular.
    pub r: DMatrix<T>,
}

/// The eigendecomposition of a symmetric matrix.
pub fn eigh<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> Result<Eigen<T>, Error> {
    eigh_leading(matrix, <[T]>::len)
}

/// All eigenvalues of a symmetric matrix, and as many leading vectors as `wanted` asks for once
/// it has seen the values. With few vectors that takes about half as long as [`eigh`].
pub fn eigh_leading<'a, T: Real>(
    matrix: impl Into<Input<'a, T>>,
    wanted: impl Fn(&[T]) -> usize + Sync,
) -> Result<Eigen<T>, Error> {
    let matrix = matrix.into();
    let matrix = square(matrix.view())?;
    let scale = checked_magnitude(matrix)?;
    // The back ends sort upwards, so negating gives the largest first without moving a column.
    let wanted = |negated: &[T]| {
        wanted(&Vec::from_iter(negated.iter().map(|&value| value * -scale))).min(negated.len())
    };
    let negated =
        in_pool(matrix, || (routines().eigh)(scaled_copy(matrix, -scale.recip()), &wanted));
    let negated = negated.ok_or(tall::failure(matrix))?;
    Ok(Eigen { values: negated.values * -scale, ..negated })
}

/// The thin singular value decomposition.
pub fn svd<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> Result<Svd<T>, Error> {
    svd_of(matrix.into().view())
}

fn svd_of<T: Real>(matrix: DMatrixView<'_, T>) -> Result<Svd<T>, Error> {
    let scale = checked_magnitude(matrix)?;
    let found = in_pool(matrix, || match matrix.nrows() >= matrix.ncols() {
        true => tall::svd(matrix, scale.recip()),
        false => tall::svd(matrix.transpose().as_view(), scale.recip()).map(Svd::transposed),
    })?;
    Ok(Svd { values: found.values * scale, ..found })
}

/// The thin QR decomposition of a matrix with no more columns than rows.
pub fn qr<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> Result<Qr<T>, Error> {
    let matrix = matrix.into();
    let matrix = not_wide(matrix.view())?;
    let scale = checked_magnitude(matrix)?;
    let found = in_pool(matrix, || tall::qr(matrix, scale.recip()))?;
    Ok(Qr { r: found.r * scale, ..found })
}

/// The `R` of [`qr`], for half the work.
pub fn qr_triangle<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
    let matrix = matrix.into();
    let matrix = not_wide(matrix.view())?;
    let scale = checked_magnitude(matrix)?;
    Ok(in_pool(matrix, || tall::qr_triangle(matrix, scale.recip()))? * scale)
}

/// The lower triangular `L` with `A = L L'`.
pub fn cholesky<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
    let matrix = matrix.into();
    let matrix = square(matrix.view())?;
    check::data("the matrix", matrix)?;
    (routines().cholesky)(scaled_copy(matrix, T::one()))
        .ok_or(Error::NotPositiveDefinite(matrix.nrows()))
}

/// The inverse of a lower triangular matrix. A zero on the diagonal is an error.
pub fn invert_lower<'a, T: Real>(lower: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
    let inverse = (routines().invert_lower)(square(lower.into().view())?);
    check::finite("the triangle's inverse", inverse.as_view())?;
    Ok(inverse)
}

/// The inverse of a symmetric positive definite matrix.
pub fn invert_positive_definite<'a, T: Real>(
    matrix: impl Into<Input<'a, T>>,
) -> Result<DMatrix<T>, Error> {
    Ok(gram(&invert_lower(&cholesky(matrix)?)?))
}

/// Runs a decomposition of `matrix`, within the pool if it is large enough to use threads.
fn in_pool<T, Parts: Send>(
    matrix: DMatrixView<'_, T>,
    decompose: impl FnOnce() -> Parts + Send,
) -> Parts {
    let work = Work::multiply_adds(matrix.len().saturating_mul(matrix.nrows().min(matrix.ncols())));
    if work.is_worth_splitting() { threads::in_pool(decompose) } else { decompose() }
}

/// The exact divisor after which a matrix's squares neither overflow nor vanish.
pub(crate) fn checked_magnitude<T: Real>(matrix: DMatrixView<'_, T>) -> Result<T, Error> {
    check::data("the matrix", matrix)?;
    Ok(magnitude(matrix))
}

fn square<T: Real>(matrix: DMatrixView<'_, T>) -> Result<DMatrixView<'_, T>, Error> {
    check::size("a square matrix's column count", matrix.nrows(), matrix.ncols())?;
    Ok(matrix)
}

fn not_wide<T: Real>(matrix: DMatrixView<'_, T>) -> Result<DMatrixView<'_, T>, Error> {
    let (rows, columns) = matrix.shape();
    check::parameter("the column count", columns as f64, "at most the rows", columns <= rows)?;
    Ok(matrix)
}
