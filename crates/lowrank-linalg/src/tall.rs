//! QR and the SVD of a tall matrix, by blocks of rows (Demmel, Grigori, Hoemmen and Langou, 2012).
//!
//! Each block has a QR decomposition of its own, and the blocks' triangles, stacked, have another.
//! No sum then runs along the whole long side, so the rounding error does not grow with it. The
//! blocks also stay in the cache, and run side by side.

use lowrank_core::{Real, Work, threads};
use nalgebra::{DMatrix, DMatrixView};

use crate::backend::routines;
use crate::sums::scaled_copy;
use crate::{Error, Qr, Svd, product, product_into, zeros};

/// The most rows in a block, unless the matrix is too wide for that.
pub(crate) const BLOCK_ROWS: usize = 2048;

/// The QR decomposition of `factor * matrix`.
pub(crate) fn qr<T: Real>(matrix: DMatrixView<'_, T>, factor: T) -> Result<Qr<T>, Error> {
    let (rows, columns) = matrix.shape();
    if block_count(matrix) == 1 {
        return (routines().qr)(scaled_copy(matrix, factor)).ok_or(failure(matrix));
    }
    let blocks = of_each_block(matrix, factor, routines().qr)?;
    let joint = qr(stacked(blocks.iter().map(|block| &block.r)).as_view(), T::one())?;
    let (mut q, mut first) = (zeros(rows, columns), 0);
    for (at, block) in blocks.into_iter().enumerate() {
        let out = q.rows_mut(first, block.q.nrows());
        product_into(out, &block.q, joint.q.rows(at * columns, columns))?;
        first += block.q.nrows();
    }
    Ok(Qr { q, ..joint })
}

/// The `R` of [`qr`].
pub(crate) fn qr_triangle<T: Real>(
    matrix: DMatrixView<'_, T>,
    factor: T,
) -> Result<DMatrix<T>, Error> {
    if block_count(matrix) == 1 {
        return (routines().qr_triangle)(scaled_copy(matrix, factor)).ok_or(failure(matrix));
    }
    let triangles = of_each_block(matrix, factor, routines().qr_triangle)?;
    qr_triangle(stacked(triangles.iter()).as_view(), T::one())
}

/// The thin SVD of `factor * matrix`: that of its triangle, unless it is nearly square.
pub(crate) fn svd<T: Real>(matrix: DMatrixView<'_, T>, factor: T) -> Result<Svd<T>, Error> {
    if 2 * matrix.nrows() <= 3 * matrix.ncols() {
        return (routines().svd)(scaled_copy(matrix, factor)).ok_or(failure(matrix));
    }
    let Qr { q, r } = qr(matrix, factor)?;
    let small = (routines().svd)(r).ok_or(failure(matrix))?;
    Ok(Svd { left: product(&q, &small.left)?, ..small })
}

/// A block has at least four times as many rows as columns, so that the stack is much shorter.
fn block_count<T>(matrix: DMatrixView<'_, T>) -> usize {
    matrix.nrows().div_ceil(BLOCK_ROWS.max(8 * matrix.ncols()))
}

fn of_each_block<T: Real, Parts: Send>(
    matrix: DMatrixView<'_, T>,
    factor: T,
    decompose: fn(DMatrix<T>) -> Option<Parts>,
) -> Result<Vec<Parts>, Error> {
    let (rows, count) = (matrix.nrows(), block_count(matrix));
    let of_block = |at: usize| {
        let block = matrix.rows_range(rows * at / count..rows * (at + 1) / count);
        decompose(scaled_copy(block, factor)).ok_or(failure(matrix))
    };
    if Work::entries(matrix.len()).is_worth_splitting() {
        threads::map(0..count, of_block).into_iter().collect()
    } else {
        (0..count).map(of_block).collect()
    }
}

/// Square matrices of one order, one above the other.
fn stacked<'a, T: Real>(squares: impl Iterator<Item = &'a DMatrix<T>>) -> DMatrix<T> {
    let squares = Vec::from_iter(squares);
    let order = squares[0].ncols();
    DMatrix::from_fn(squares.len() * order, order, |row, at| {
        squares[row / order][(row % order, at)]
    })
}

pub(crate) fn failure<T>(matrix: DMatrixView<'_, T>) -> Error {
    Error::NoConvergence(matrix.nrows(), matrix.ncols())
}
