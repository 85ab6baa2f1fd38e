//! The decompositions on faer.

mod secular;
mod tridiagonal;

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::evd::tridiag;
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as apply_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as apply,
};
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::linalg::svd::{self, ComputeSvdVectors};
use faer::traits::RealField;
use faer::{Conj, Mat, MatMut, MatRef, Par};
use lowrank_core::Real;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use crate::backend::Wanted;
use crate::backend::views::{readable, writable};
use crate::{Eigen, Qr, Svd};

/// The eigenvectors of a smaller matrix are transformed on one thread.
const PARALLEL_ORDER: usize = 160;

/// Below about 500 x 500, threads slow a decomposition down.
fn threads_for<T>(matrix: &DMatrix<T>) -> Par {
    let work = matrix.len().saturating_mul(matrix.ncols());
    if work < 500usize.pow(3) { Par::Seq } else { Par::rayon(0) }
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
    let mut blocks = Mat::zeros(qr::recommended_block_size::<T>(order, order), order - 1);
    let size = tridiag::tridiag_in_place_scratch::<T>(order, par, Default::default());
    with_scratch(size, |stack| {
        let matrix = writable(&mut matrix);
        tridiag::tridiag_in_place(matrix, blocks.as_mut(), par, stack, Default::default());
    });
    let off_diagonal: Vec<T> = (1..order).map(|row| matrix[(row, row - 1)]).collect();
    let mut found = tridiagonal::eigh(matrix.diagonal().as_mut_slice(), &off_diagonal, wanted)?;
    let reflectors = readable(&matrix).submatrix(1, 0, order - 1, order - 1);
    // The vectors do not depend on each other, so each thread takes its own through all reflectors.
    let tasks = if order < PARALLEL_ORDER { 1 } else { rayon::current_num_threads() };
    let vectors = writable(&mut found.vectors).subrows_mut(1, order - 1);
    let width = vectors.ncols().div_ceil(tasks).max(1);
    vectors
        .par_col_chunks_mut(width)
        .for_each(|own| apply_reflectors(reflectors, &blocks, own, Par::Seq));
    Some(found)
}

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

pub fn qr<T: Real + RealField>(mut matrix: DMatrix<T>) -> Option<Qr<T>> {
    let ((rows, columns), par) = (matrix.shape(), threads_for(&matrix));
    let blocks = reflect(&mut matrix);
    let mut q = DMatrix::identity(rows, columns);
    apply_reflectors(readable(&matrix), &blocks, writable(&mut q), par);
    Some(Qr { q, r: matrix.rows(0, columns).upper_triangle() })
}

pub fn qr_triangle<T: Real + RealField>(mut matrix: DMatrix<T>) -> Option<DMatrix<T>> {
    reflect(&mut matrix);
    Some(matrix.rows(0, matrix.ncols()).upper_triangle())
}

/// Leaves R above the diagonal and the reflectors below, and returns their block factors.
fn reflect<T: Real + RealField>(matrix: &mut DMatrix<T>) -> Mat<T> {
    let ((rows, columns), par) = (matrix.shape(), threads_for(matrix));
    let block_size = qr::recommended_block_size::<T>(rows, columns);
    let mut blocks = Mat::zeros(block_size, columns);
    let size = qr::qr_in_place_scratch::<T>(rows, columns, block_size, par, Default::default());
    with_scratch(size, |stack| {
        qr::qr_in_place(writable(matrix), blocks.as_mut(), par, stack, Default::default())
    });
    blocks
}

fn apply_reflectors<T: RealField>(
    reflectors: MatRef<'_, T>,
    blocks: &Mat<T>,
    out: MatMut<'_, T>,
    par: Par,
) {
    let size = apply_scratch::<T>(out.nrows(), blocks.nrows(), out.ncols());
    with_scratch(size, |stack| apply(reflectors, blocks.as_ref(), Conj::No, out, par, stack));
}
