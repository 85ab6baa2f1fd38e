//! Scaling, centring and joining matrices whose columns are samples.

use lowrank_core::{Input, Real, check};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::{Error, column_of, frobenius_norm, zeros};

/// `A diag(factors)`. Columns beyond the last factor stay as they are.
pub fn scale_columns<T: Real>(
    mut matrix: DMatrix<T>,
    factors: impl IntoIterator<Item = T>,
) -> DMatrix<T> {
    for (column, factor) in columns_mut(&mut matrix).zip(factors) {
        column.iter_mut().for_each(|entry| *entry *= factor);
    }
    matrix
}

/// `diag(factors) A`. Rows beyond the last factor stay as they are.
pub fn scale_rows<T: Real>(mut matrix: DMatrix<T>, factors: &[T]) -> DMatrix<T> {
    for column in columns_mut(&mut matrix) {
        column.iter_mut().zip(factors).for_each(|(entry, &factor)| *entry *= factor);
    }
    matrix
}

/// Scales each column to unit norm. A column of zeros stays as it is.
pub fn unit_columns<T: Real>(mut matrix: DMatrix<T>) -> DMatrix<T> {
    for column in columns_mut(&mut matrix) {
        let norm = frobenius_norm(DMatrixView::from_slice(column, column.len(), 1));
        if norm > T::zero() {
            column.iter_mut().for_each(|entry| *entry /= norm);
        }
    }
    matrix
}

/// Subtracts `mean` from each column.
pub fn centred<'a, T: Real>(
    matrix: impl Into<Input<'a, T>>,
    mean: &DVector<T>,
) -> Result<DMatrix<T>, Error> {
    let matrix = matrix.into();
    let matrix = matrix.view();
    check::size("a sample's number of features", mean.len(), matrix.nrows())?;
    let mut out = zeros(matrix.nrows(), matrix.ncols());
    for (at, column) in columns_mut(&mut out).enumerate() {
        let entries = column.iter_mut().zip(column_of(matrix, at)).zip(mean.as_slice());
        entries.for_each(|((out, &entry), &mean)| *out = entry - mean);
    }
    Ok(out)
}

/// The blocks side by side.
pub fn join_columns<T: Real>(blocks: &[DMatrixView<'_, T>]) -> Result<DMatrix<T>, Error> {
    let rows = blocks.first().map_or(0, DMatrixView::nrows);
    let columns = blocks.iter().map(DMatrixView::ncols).sum();
    let mut entries = Vec::with_capacity(rows * columns);
    for block in blocks {
        check::size("a block's row count", rows, block.nrows())?;
        if rows > 0 {
            block.column_iter().for_each(|column| entries.extend_from_slice(column.as_slice()));
        }
    }
    Ok(DMatrix::from_vec(rows, columns, entries))
}

fn columns_mut<T: Real>(matrix: &mut DMatrix<T>) -> impl Iterator<Item = &mut [T]> {
    let rows = matrix.nrows().max(1);
    matrix.as_mut_slice().chunks_exact_mut(rows)
}
