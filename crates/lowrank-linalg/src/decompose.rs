//! Complete decompositions. Each refuses NaN and infinity, on which LAPACK can hang.

use lowrank_core::{Real, check, memory};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::backend::kernels;
use crate::slices::magnitude;
use crate::{Error, gram};

/// The columns from which a decomposition uses threads.
const LARGE: usize = 160;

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
pub fn eigh<'a, T: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> Result<Eigen<T>, Error> {
    eigh_leading(matrix, <[T]>::len)
}

/// All eigenvalues of a symmetric matrix, and as many leading vectors as `wanted` asks for once
/// it has seen the values. With few vectors that takes about half as long as [`eigh`].
pub fn eigh_leading<'a, T: Real>(
    matrix: impl Into<DMatrixView<'a, T>>,
    wanted: impl Fn(&[T]) -> usize + Sync,
) -> Result<Eigen<T>, Error> {
    let (scaled, scale) = near_unit_size(square(matrix.into())?)?;
    // The back ends sort upwards, so negating gives the largest first without moving a column.
    let wanted = |negated: &[T]| {
        wanted(&Vec::from_iter(negated.iter().map(|&value| value * -scale))).min(negated.len())
    };
    let negated = decompose(|matrix| (kernels().eigh)(matrix, &wanted), -scaled)?;
    Ok(Eigen { values: negated.values * -scale, ..negated })
}

/// The thin singular value decomposition.
pub fn svd<'a, T: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> Result<Svd<T>, Error> {
    let matrix = matrix.into();
    let (scaled, scale) = near_unit_size(matrix)?;
    let found = if matrix.nrows() >= matrix.ncols() {
        decompose(kernels().svd, scaled)?
    } else {
        decompose(kernels().svd, scaled.transpose())?.transposed()
    };
    Ok(Svd { values: found.values * scale, ..found })
}

/// The thin QR decomposition of a matrix with no more columns than rows.
pub fn qr<'a, T: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> Result<Qr<T>, Error> {
    let (scaled, scale) = near_unit_size(tall(matrix.into())?)?;
    let found = decompose(kernels().qr, scaled)?;
    Ok(Qr { r: found.r * scale, ..found })
}

/// The `R` of [`qr`], for half the work.
pub fn qr_triangle<'a, T: Real>(
    matrix: impl Into<DMatrixView<'a, T>>,
) -> Result<DMatrix<T>, Error> {
    let (scaled, scale) = near_unit_size(tall(matrix.into())?)?;
    Ok(decompose(kernels().qr_triangle, scaled)? * scale)
}

/// The lower triangular `L` with `A = L L'`.
pub fn cholesky<'a, T: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> Result<DMatrix<T>, Error> {
    let matrix = square(matrix.into())?;
    check::data("the matrix", matrix)?;
    (kernels().cholesky)(copy_scaled(matrix, T::one()))
        .ok_or(Error::NotPositiveDefinite(matrix.nrows()))
}

/// The inverse of a lower triangular matrix. A zero on the diagonal is an error.
pub fn invert_lower<'a, T: Real>(
    lower: impl Into<DMatrixView<'a, T>>,
) -> Result<DMatrix<T>, Error> {
    let inverse = (kernels().invert_lower)(square(lower.into())?);
    check::finite("the triangle's inverse", inverse.as_view())?;
    Ok(inverse)
}

/// The inverse of a symmetric positive definite matrix.
pub fn invert_positive_definite<'a, T: Real>(
    matrix: impl Into<DMatrixView<'a, T>>,
) -> Result<DMatrix<T>, Error> {
    Ok(gram(&invert_lower(&cholesky(matrix)?)?))
}

fn decompose<T: Real, Parts: Send>(
    kernel: impl FnOnce(DMatrix<T>) -> Option<Parts> + Send,
    matrix: DMatrix<T>,
) -> Result<Parts, Error> {
    let (rows, columns) = matrix.shape();
    // A large one has many short parallel steps, which cost less to start from within the pool.
    let parts = if columns < LARGE { kernel(matrix) } else { rayon::scope(|_| kernel(matrix)) };
    parts.ok_or(Error::NoConvergence(rows, columns))
}

/// A copy whose squares neither overflow nor vanish, and the exact factor that restores it.
pub(crate) fn near_unit_size<T: Real>(
    matrix: DMatrixView<'_, T>,
) -> Result<(DMatrix<T>, T), Error> {
    check::data("the matrix", matrix)?;
    let scale = magnitude(matrix);
    Ok((copy_scaled(matrix, scale.recip()), scale))
}

fn copy_scaled<T: Real>(matrix: DMatrixView<'_, T>, factor: T) -> DMatrix<T> {
    let mut entries = memory::room_for(matrix.len()).unwrap_or_default();
    for column in matrix.column_iter() {
        entries.extend(column.as_slice().iter().map(|&entry| entry * factor));
    }
    DMatrix::from_vec(matrix.nrows(), matrix.ncols(), entries)
}

fn square<T: Real>(matrix: DMatrixView<'_, T>) -> Result<DMatrixView<'_, T>, Error> {
    check::size("a square matrix's column count", matrix.nrows(), matrix.ncols())?;
    Ok(matrix)
}

fn tall<T: Real>(matrix: DMatrixView<'_, T>) -> Result<DMatrixView<'_, T>, Error> {
    let (rows, columns) = matrix.shape();
    check::parameter("the column count", columns as f64, "at most the rows", columns <= rows)?;
    Ok(matrix)
}
