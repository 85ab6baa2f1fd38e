//! Householder QR, from faer's reflectors.
//!
//! faer's own QR skips any column whose remainder is below `16 rows eps` of its norm. In `f32` that
//! is every column from 524,288 rows on, so neither it nor faer's SVD of a tall matrix is used.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as apply_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as apply_sequence,
    apply_block_householder_transpose_on_the_left_in_place_with_conj as apply_transposed,
    make_householder_in_place,
};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::traits::RealField;
use faer::{Accum, Conj, Mat, MatMut, MatRef, Par};
use lowrank_core::{Real, Work, threads};
use nalgebra::DMatrix;

use crate::Qr;
use crate::backend::views::{column_panels, readable, writable};

pub fn qr<T: Real + RealField>(mut matrix: DMatrix<T>) -> Option<Qr<T>> {
    let (rows, columns) = matrix.shape();
    let blocks = reflect(writable(&mut matrix));
    let mut q = DMatrix::identity(rows, columns);
    apply_reflectors(readable(&matrix), blocks.as_ref(), writable(&mut q));
    Some(Qr { q, r: matrix.rows(0, columns).upper_triangle() })
}

pub fn qr_triangle<T: Real + RealField>(mut matrix: DMatrix<T>) -> Option<DMatrix<T>> {
    reflect(writable(&mut matrix));
    Some(matrix.rows(0, matrix.ncols()).upper_triangle())
}

/// Leaves `R` above the diagonal and the reflectors below, and returns their block factors.
fn reflect<T: Real + RealField>(mut matrix: MatMut<'_, T>) -> Mat<T> {
    let (rows, columns) = matrix.shape();
    let mut blocks = Mat::zeros(recommended_block_size::<T>(rows, columns), columns);
    let mut scratch = MemBuffer::new(apply_scratch::<T>(rows, blocks.nrows(), columns));
    for first in (0..columns).step_by(blocks.nrows()) {
        let width = blocks.nrows().min(columns - first);
        let (mut panel, rest) = matrix.rb_mut().get_mut(first.., first..).split_at_col_mut(width);
        let mut block = blocks.as_mut().submatrix_mut(0, first, width, width);
        reflect_panel(panel.rb_mut(), block.rb_mut(), MemStack::new(&mut scratch));
        in_column_panels(rest, width, &|own, stack| {
            apply_transposed(panel.rb(), block.rb(), Conj::No, own, Par::Seq, stack);
        });
    }
    blocks
}

/// Reflects the left half and then the right (Elmroth and Gustavson, 2000). `Q = I - V B^-1 V'`,
/// where the `block` `B` is the upper triangle of `V'V` with its diagonal halved.
fn reflect_panel<T: Real + RealField>(
    panel: MatMut<'_, T>,
    mut block: MatMut<'_, T>,
    stack: &mut MemStack,
) {
    let (half, width) = (panel.ncols() / 2, panel.ncols());
    if width == 1 {
        let (mut head, tail) = panel.col_mut(0).split_at_row_mut(1);
        block[(0, 0)] = make_householder_in_place(&mut head[0], tail).tau;
        return;
    }
    let (mut left, mut right) = panel.split_at_col_mut(half);
    let (mut left_block, mut between, _, right_block) = block.split_at_mut(half, half);
    reflect_panel(left.rb_mut(), left_block.rb_mut(), stack);
    apply_transposed(left.rb(), left_block.rb(), Conj::No, right.rb_mut(), Par::Seq, stack);
    reflect_panel(right.rb_mut().get_mut(half.., ..), right_block, stack);

    let (left, right, one) = (left.rb().transpose(), right.rb(), <T as Real>::of(1.0));
    let (dense, unit_lower) = (BlockStructure::Rectangular, BlockStructure::UnitTriangularLower);
    let (beside, triangle) = (left.get(.., half..width), right.get(half..width, ..));
    let out = between.rb_mut();
    triangular::matmul(
        out,
        dense,
        Accum::Replace,
        beside,
        dense,
        triangle,
        unit_lower,
        one,
        Par::Seq,
    );
    matmul(between, Accum::Add, left.get(.., width..), right.get(width.., ..), one, Par::Seq);
}

/// `out = Q out`.
pub fn apply_reflectors<T: RealField>(
    reflectors: MatRef<'_, T>,
    blocks: MatRef<'_, T>,
    out: MatMut<'_, T>,
) {
    in_column_panels(out, reflectors.ncols(), &|own, stack| {
        apply_sequence(reflectors, blocks, Conj::No, own, Par::Seq, stack);
    });
}

/// Columns do not depend on each other, so each thread takes its own through all the `reflectors`.
fn in_column_panels<T: RealField>(
    out: MatMut<'_, T>,
    reflectors: usize,
    apply: &(dyn Fn(MatMut<'_, T>, &mut MemStack) + Sync),
) {
    let (rows, columns) = out.shape();
    let threads = Work::multiply_adds((rows * columns).saturating_mul(reflectors)).threads();
    let mut panels = column_panels(out, threads);
    threads::for_each(&mut panels, &|own| {
        let size = apply_scratch::<T>(rows, reflectors.max(1), own.ncols());
        apply(own.rb_mut(), MemStack::new(&mut MemBuffer::new(size)));
    });
}
