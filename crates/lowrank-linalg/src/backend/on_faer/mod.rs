//! The decompositions on faer.

mod householder;
mod secular;
mod tridiagonal;

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::evd::tridiag;
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::linalg::svd::{self, ComputeSvdVectors};
use faer::traits::RealField;
use faer::{Mat, Par};
use lowrank_core::{Real, Work};
use nalgebra::{DMatrix, DVector};

use self::householder::apply_reflectors;
pub use self::householder::{qr, qr_triangle};
use crate::backend::Wanted;
use crate::backend::views::{readable, writable};
use crate::{Eigen, Svd};

/// faer's threads meet after each column, for which they pass over half of the matrix on average.
fn threads_for<T>(matrix: &DMatrix<T>) -> Par {
    if Work::entries(matrix.len() / 2).is_worth_splitting() { Par::rayon(0) } else { Par::Seq }
}

fn with_scratch<R>(size: StackReq, work: impl FnOnce(&mut MemStack) -> R) -> R {
    work(MemStack::new(&mut MemBuffer::new(size)))
}

pub fn cholesky<T: Real + RealField>(mut matrix: DMatrix<T>) -> Option<DMatrix<T>> {
    let par = threads_for(&matrix);
    let size = llt::cholesky_in_place_scratch::<T>(matrix.nrows(), par, Default::default());
    let (out, no_regularisation) = (writable(&mut matrix), Default::default());
    with_scratch(size, |stack| {
        llt::cholesky_in_place(out, no_regularisation, par, stack, Default::default()).ok()
    })?;
    matrix.fill_upper_triangle(T::zero(), 1);
    Some(matrix)
}

/// The eigenvalues come in ascending order.
pub fn eigh<T: Real + RealField>(
    mut matrix: DMatrix<T>,
    wanted: Wanted<'_, T>,
) -> Option<Eigen<T>> {
    let (order, par) = (matrix.nrows(), threads_for(&matrix));
    let mut blocks = Mat::zeros(recommended_block_size::<T>(order, order), order - 1);
    let size = tridiag::tridiag_in_place_scratch::<T>(order, par, Default::default());
    with_scratch(size, |stack| {
        let matrix = writable(&mut matrix);
        tridiag::tridiag_in_place(matrix, blocks.as_mut(), par, stack, Default::default());
    });
    let off_diagonal: Vec<T> = (1..order).map(|row| matrix[(row, row - 1)]).collect();
    let mut found = tridiagonal::eigh(matrix.diagonal().as_mut_slice(), &off_diagonal, wanted)?;
    let reflectors = readable(&matrix).submatrix(1, 0, order - 1, order - 1);
    let vectors = writable(&mut found.vectors).subrows_mut(1, order - 1);
    apply_reflectors(reflectors, blocks.as_ref(), vectors);
    Some(found)
}

/// The matrix has fewer than 11/6 rows for each column, or else faer would start with its own QR.
pub fn svd<T: Real + RealField>(matrix: DMatrix<T>) -> Option<Svd<T>> {
    let ((rows, columns), par) = (matrix.shape(), threads_for(&matrix));
    let (mut left, mut right) = (DMatrix::zeros(rows, columns), DMatrix::zeros(columns, columns));
    let mut values = DVector::zeros(columns);
    let thin = ComputeSvdVectors::Thin;
    let size = svd::svd_scratch::<T>(rows, columns, thin, thin, par, Default::default());
    let s = DiagMut::from_slice_mut(values.as_mut_slice());
    let (u, v) = (Some(writable(&mut left)), Some(writable(&mut right)));
    with_scratch(size, |stack| {
        svd::svd(readable(&matrix), s, u, v, par, stack, Default::default()).ok()
    })?;
    Some(Svd { left, values, right })
}
