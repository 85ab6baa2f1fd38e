//! Products on faer.
//!
//! A large product is cut into panels for `rayon::join`, not handed to faer's own threads. So it
//! nests inside a caller's parallel loop, where a thread that falls idle takes over a panel. The
//! cuts depend on the pool's size alone, which keeps the rounding repeatable.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::ReborrowMut;
use faer::traits::RealField;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use lowrank_core::{Real, Work, threads};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use super::views::{column_panels, readable, writable};
use crate::operand::{Operand, Structure};
use crate::zeros;

/// Whether a product's sums of `depth` terms are halved and joined, to bound their rounding error.
fn is_too_deep<T>(depth: usize) -> bool {
    size_of::<T>() == size_of::<f32>() && depth > 1 << 14
}

#[derive(Clone, Copy)]
struct Factor<'a, T>(MatRef<'a, T>, BlockStructure);

impl<'a, T: Real> Factor<'a, T> {
    fn new(operand: Operand<'a, T>) -> Self {
        let stored = readable(operand.stored);
        let structure = match operand.structure {
            Structure::Dense => BlockStructure::Rectangular,
            Structure::Lower => BlockStructure::TriangularLower,
            Structure::Upper => BlockStructure::TriangularUpper,
        };
        Self(if operand.is_transposed { stored.transpose() } else { stored }, structure)
    }

    fn dense(matrix: MatRef<'a, T>) -> Self {
        Self(matrix, BlockStructure::Rectangular)
    }
}

pub fn multiply<T: Real + RealField>(
    out: DMatrixViewMut<'_, T>,
    write: Accum,
    scale: T,
    a: Operand<'_, T>,
    b: Operand<'_, T>,
) {
    let panels = Work::multiply_adds(out.len().saturating_mul(a.shape().1)).threads();
    multiply_panels(writable(out), write, scale, Factor::new(a), Factor::new(b), panels);
}

fn multiply_panels<T: Real + RealField>(
    mut out: MatMut<'_, T>,
    write: Accum,
    scale: T,
    a: Factor<'_, T>,
    b: Factor<'_, T>,
    panels: usize,
) {
    let (first, second) = (panels / 2, panels - panels / 2);
    let (rows, columns) = out.shape();
    let part = |out, a, b, panels| multiply_panels(out, write, scale, a, b, panels);
    let depth = a.0.ncols();
    if is_too_deep::<T>(depth) && a.1.is_dense() && b.1.is_dense() {
        let ((a_left, a_right), (b_top, b_bottom)) =
            (a.0.split_at_col(depth / 2), b.0.split_at_row(depth / 2));
        let half = |out: MatMut<'_, T>, write, a, b| {
            multiply_panels(out, write, scale, Factor::dense(a), Factor::dense(b), second);
        };
        let mut rest = Mat::zeros(rows, columns);
        both(
            panels,
            || half(out.rb_mut(), write, a_left, b_top),
            || half(rest.as_mut(), Accum::Replace, a_right, b_bottom),
        );
        out += rest;
    } else if panels > 1 && a.1.is_dense() && (rows >= columns || !b.1.is_dense()) {
        let cut = rows * first / panels;
        let ((top, bottom), (a_top, a_bottom)) = (out.split_at_row_mut(cut), a.0.split_at_row(cut));
        threads::join(
            || part(top, Factor::dense(a_top), b, first),
            || part(bottom, Factor::dense(a_bottom), b, second),
        );
    } else if panels > 1 && b.1.is_dense() {
        let cut = columns * first / panels;
        let ((left, right), (b_left, b_right)) = (out.split_at_col_mut(cut), b.0.split_at_col(cut));
        threads::join(
            || part(left, a, Factor::dense(b_left), first),
            || part(right, a, Factor::dense(b_right), second),
        );
    } else {
        let whole = BlockStructure::Rectangular;
        triangular::matmul(out, whole, write, a.0, a.1, b.0, b.1, scale, Par::Seq);
    }
}

/// Runs both, side by side if there are several `panels`.
fn both(panels: usize, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    if panels > 1 {
        threads::join(first, second)
    } else {
        (first(), second())
    };
}

pub fn gram<T: Real + RealField>(a: Operand<'_, T>) -> DMatrix<T> {
    let (depth, order) = a.shape();
    let mut out = zeros(order, order);
    let panels = Work::multiply_adds(out.len().saturating_mul(depth) / 2).threads();
    lower_gram(writable(&mut out), Factor::new(a).0, panels);
    mirror_lower_triangle(out.as_mut_slice(), order);
    out
}

/// It works on a few columns at a time, so that each cache line that it reads is used up.
fn mirror_lower_triangle<T: Copy>(entries: &mut [T], order: usize) {
    const BAND: usize = 8;
    for first in (0..order).step_by(BAND) {
        let end = order.min(first + BAND);
        for row in 0..end {
            for column in first.max(row + 1)..end {
                entries[column * order + row] = entries[row * order + column];
            }
        }
    }
}

fn lower_gram<T: Real + RealField>(mut out: MatMut<'_, T>, a: MatRef<'_, T>, panels: usize) {
    let (first, second) = (panels / 2, panels - panels / 2);
    let (depth, order) = a.shape();
    if panels == 1 && !is_too_deep::<T>(depth) {
        let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        let (write, one) = (Accum::Replace, T::one());
        triangular::matmul(out, lower, write, a.transpose(), whole, a, whole, one, Par::Seq);
    } else if depth >= 16 * order || is_too_deep::<T>(depth) {
        // The output is small, so each thread reads its own share of the input.
        let (top, bottom) = a.split_at_row(depth / 2);
        let mut rest = Mat::zeros(order, order);
        both(
            panels,
            || lower_gram(out.rb_mut(), top, second),
            || lower_gram(rest.as_mut(), bottom, second),
        );
        out += rest;
    } else {
        // The two triangles on the diagonal are as much work as the square below them.
        let half = order / 2;
        let (left, right) = a.split_at_col(half);
        let (top, _, square, bottom) = out.split_at_mut(half, half);
        let (right_t, left_factor) = (Factor::dense(right.transpose()), Factor::dense(left));
        threads::join(
            || (lower_gram(top, left, first), lower_gram(bottom, right, first)),
            || multiply_panels(square, Accum::Replace, T::one(), right_t, left_factor, second),
        );
    }
}

pub fn invert_lower<T: Real + RealField>(lower: DMatrixView<'_, T>) -> DMatrix<T> {
    let mut inverse = DMatrix::zeros(lower.nrows(), lower.nrows());
    invert_lower_triangular(writable(&mut inverse), readable(lower), Par::Seq);
    inverse
}

/// Replaces `B` by the solution of `L L' X = B`.
pub fn solve_cholesky<T: Real + RealField>(lower: DMatrixView<'_, T>, right_side: &mut DMatrix<T>) {
    let panels = Work::multiply_adds(lower.len().saturating_mul(right_side.ncols())).threads();
    threads::map(column_panels(writable(right_side), panels), |mut panel| {
        solve_lower_triangular_in_place(readable(lower), panel.rb_mut(), Par::Seq);
        solve_upper_triangular_in_place(readable(lower).transpose(), panel, Par::Seq);
    });
}
