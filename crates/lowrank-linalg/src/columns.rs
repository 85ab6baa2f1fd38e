//! Scaling, centring and joining matrices whose columns are samples.

use lowrank_core::{Real, check};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::{Error, add_scaled, frobenius_norm};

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

/// Scales each column to length 1. A column of zeros stays as it is.
pub fn unit_columns<T: Real>(mut matrix: DMatrix<T>) -> DMatrix<T> {
    for column in columns_mut(&mut matrix) {
        let length = frobenius_norm(DMatrixView::from_slice(column, column.len(), 1));
        if length > T::zero() {
            column.iter_mut().for_each(|entry| *entry /= length);
        }
    }
    matrix
}

/// The mean of the columns. A constant row has exactly its value as its mean.
pub fn column_mean<'a, T: Real>(
    matrix: impl Into<DMatrixView<'a, T>>,
) -> Result<DVector<T>, Error> {
    let matrix = matrix.into();
    check::not_empty("the matrix", matrix)?;
    // Summing departures from the first column loses no digits to a large offset.
    let first = matrix.column(0);
    let mut sums = vec![0.0; matrix.nrows()];
    for column in matrix.column_iter() {
        for ((sum, &entry), &origin) in sums.iter_mut().zip(column.as_slice()).zip(first.as_slice())
        {
            *sum += (entry - origin).as_f64();
        }
    }
    let count = matrix.ncols() as f64;
    Ok(DVector::from_fn(matrix.nrows(), |row, _| first[row] + T::of(sums[row] / count)))
}

/// Subtracts `mean` from each column.
pub fn centred<'a, T: Real>(
    matrix: impl Into<DMatrixView<'a, T>>,
    mean: &DVector<T>,
) -> Result<DMatrix<T>, Error> {
    let matrix = matrix.into();
    check::size("the length of a sample", mean.len(), matrix.nrows())?;
    let mut out = join_columns(&[matrix])?;
    for column in columns_mut(&mut out) {
        add_scaled(column, -T::one(), mean.as_slice());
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
