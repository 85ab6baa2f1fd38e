//! Checks of a caller's matrices and parameters. Rows and columns count from 0.

use nalgebra::{DMatrix, DMatrixView};

use crate::Real;

/// A matrix or a parameter that no solver can use.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum InputError {
    /// An entry is NaN or infinite.
    #[error("{name} holds {value} at row {row}, column {column} (counting from 0)")]
    NonFinite { name: &'static str, row: usize, column: usize, value: f64 },
    /// A matrix has no rows or no columns.
    #[error("{name} is empty ({rows}x{columns})")]
    Empty { name: &'static str, rows: usize, columns: usize },
    /// Two sizes that must agree differ.
    #[error("{name} must be {expected}, but is {found}")]
    Size { name: &'static str, expected: usize, found: usize },
    /// A matrix has the wrong rows or columns.
    #[error("{name} must be {}x{}, but is {}x{}", expected.0, expected.1, found.0, found.1)]
    Shape { name: &'static str, expected: (usize, usize), found: (usize, usize) },
    /// A parameter is outside its range.
    #[error("{name} must be {range}, but is {value}")]
    Parameter { name: &'static str, range: &'static str, value: f64 },
}

/// Requires that every entry is finite.
pub fn finite<T: Real>(name: &'static str, matrix: DMatrixView<'_, T>) -> Result<(), InputError> {
    if matrix.is_empty() {
        return Ok(());
    }
    for (column, entries) in matrix.column_iter().enumerate() {
        let entries = entries.as_slice();
        if !all_finite(entries) {
            let row = entries.iter().take_while(|entry| entry.is_finite()).count();
            return Err(InputError::NonFinite { name, row, column, value: entries[row].as_f64() });
        }
    }
    Ok(())
}

/// Whether every entry is finite. It has no early exit, so that it is vectorised.
#[inline(always)]
pub fn all_finite<T: Real>(entries: &[T]) -> bool {
    entries.iter().fold(true, |all, entry| all & entry.is_finite())
}

/// A copy with zeros for the entries that are not `observed`. Requires that the others are finite.
pub fn visible<T: Real>(
    name: &'static str,
    matrix: DMatrixView<'_, T>,
    observed: DMatrixView<'_, bool>,
) -> Result<DMatrix<T>, InputError> {
    shape("the mask", matrix.shape(), observed.shape())?;
    let visible = matrix.zip_map(&observed, |entry, seen| if seen { entry } else { T::zero() });
    finite(name, visible.as_view())?;
    Ok(visible)
}

/// Requires that a matrix has its expected rows and columns.
pub fn shape(
    name: &'static str,
    expected: (usize, usize),
    found: (usize, usize),
) -> Result<(), InputError> {
    if expected == found { Ok(()) } else { Err(InputError::Shape { name, expected, found }) }
}

/// Requires at least one row and one column.
pub fn not_empty<T: Real>(
    name: &'static str,
    matrix: DMatrixView<'_, T>,
) -> Result<(), InputError> {
    let (rows, columns) = matrix.shape();
    if matrix.is_empty() { Err(InputError::Empty { name, rows, columns }) } else { Ok(()) }
}

/// Requires a matrix that can be fitted: not empty, and finite.
pub fn data<T: Real>(name: &'static str, matrix: DMatrixView<'_, T>) -> Result<(), InputError> {
    not_empty(name, matrix)?;
    finite(name, matrix)
}

/// Requires that a size has its expected value.
pub fn size(name: &'static str, expected: usize, found: usize) -> Result<(), InputError> {
    if expected == found { Ok(()) } else { Err(InputError::Size { name, expected, found }) }
}

/// Requires a finite value above 0.
pub fn positive<T: Real>(name: &'static str, value: T) -> Result<(), InputError> {
    parameter(name, value, "finite and above 0", value > T::zero())
}

/// Requires a finite value of at least 0.
pub fn non_negative<T: Real>(name: &'static str, value: T) -> Result<(), InputError> {
    parameter(name, value, "finite and at least 0", value >= T::zero())
}

/// Requires a count of at least 1.
pub fn count(name: &'static str, value: usize) -> Result<(), InputError> {
    parameter(name, value as f64, "at least 1", value >= 1)
}

/// Requires a finite value that is `in_range`. `range` says the same in words.
pub fn parameter<T: Real>(
    name: &'static str,
    value: T,
    range: &'static str,
    in_range: bool,
) -> Result<(), InputError> {
    if in_range && value.is_finite() {
        Ok(())
    } else {
        Err(InputError::Parameter { name, range, value: value.as_f64() })
    }
}
