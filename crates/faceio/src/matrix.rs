//! Matrix files. A sample is a row of the file, and a column of the matrix in memory.

use std::io::{self, Write};
use std::path::Path;

use nalgebra::DMatrix;

use crate::array::{Array, Order, Values, read_npy, write_npy};
use crate::error::At;
use crate::folder::extension;
use crate::numbers::{dropped_columns, read_numbers};
use crate::table::Table;
use crate::{Cause, CsvOptions, Error, write_atomically};

/// The formats of a matrix file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MatrixFormat {
    /// NumPy's.
    Npy,
    /// Text, with this delimiter when it is written.
    Text(char),
}

impl MatrixFormat {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self, Error> {
        match extension(path).as_str() {
            "npy" => Ok(Self::Npy),
            "csv" => Ok(Self::Text(',')),
            "tsv" | "txt" => Ok(Self::Text('\t')),
            _ => Err(Cause::UnknownKind("a name that ends in .npy, .csv, .tsv or .txt")).at(path),
        }
    }
}

/// Reads a matrix. Each row of the file becomes a column.
pub fn read_matrix(path: &Path, options: &CsvOptions) -> Result<DMatrix<f64>, Error> {
    match MatrixFormat::of(path)? {
        MatrixFormat::Npy => read_npy(path).and_then(|array| samples_of(array, options)),
        MatrixFormat::Text(_) => Table::read(path).and_then(|table| read_numbers(&table, options)),
    }
    .at(path)
}

/// Writes each column of `samples` as a row, with every digit.
pub fn write_matrix(path: &Path, samples: &DMatrix<f64>) -> Result<(), Error> {
    let format = MatrixFormat::of(path)?;
    write_atomically(path, |out| match format {
        MatrixFormat::Npy => write_npy(out, samples),
        MatrixFormat::Text(delimiter) => write_text(out, samples, delimiter),
    })
}

fn write_text(out: &mut dyn Write, samples: &DMatrix<f64>, delimiter: char) -> io::Result<()> {
    for sample in samples.as_slice().chunks_exact(samples.nrows().max(1)) {
        for (position, value) in (1..).zip(sample) {
            write!(out, "{value:?}{}", if position < sample.len() { delimiter } else { '\n' })?;
        }
    }
    Ok(())
}

fn samples_of(array: Array, options: &CsvOptions) -> Result<DMatrix<f64>, Cause> {
    let (count, width) = match array.shape[..] {
        [count] => (count, 1),
        [count, width] => (count, width),
        _ => return Err(Cause::Unsupported(format!("has {} axes, not 2", array.shape.len()))),
    };
    let samples = match (array.values, array.order) {
        (Values::Numbers(all), _) if all.is_empty() => return Err(Cause::NoNumbers),
        (Values::Numbers(all), Order::RowMajor) => DMatrix::from_vec(width, count, all),
        (Values::Numbers(all), Order::ColumnMajor) => DMatrix::from_row_slice(width, count, &all),
        (Values::Text(_), _) => return Err(Cause::NoNumbers),
    };
    let dropped = dropped_columns(&options.drop, width, &[])?;
    let samples = if dropped.is_empty() { samples } else { samples.remove_rows_at(&dropped) };
    match samples.as_slice().iter().position(|value| !value.is_finite()) {
        None => Ok(samples),
        Some(at) => {
            let mut kept = (0..width).filter(|column| !dropped.contains(column));
            let (row, column) = (at / samples.nrows(), kept.nth(at % samples.nrows()).unwrap_or(0));
            let place = format!("row {row}, column {column} (counting from 0)");
            Err(Cause::Unsupported(format!("holds {} at {place}", samples[at])))
        }
    }
}
