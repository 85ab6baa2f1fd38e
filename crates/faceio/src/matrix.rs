//! Matrix files. A sample is a row of the file, and a column of the matrix in memory.

use std::io::{self, Write};
use std::path::Path;

use lowrank_core::check::all_finite;
use lowrank_core::memory::zeros;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::array::{Array, Order, Values, choose, read_arrays, read_large, write_npy};
use crate::error::At;
use crate::folder::extension;
use crate::numbers::{dropped_columns, read_numbers};
use crate::table::Table;
use crate::{Cause, Error, MatrixOptions, write_atomically};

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
pub fn read_matrix(path: &Path, options: &MatrixOptions) -> Result<DMatrix<f64>, Error> {
    match extension(path).as_str() {
        "npy" | "npz" | "mat" => read_arrays(path).and_then(|arrays| samples_of(arrays, options)),
        "csv" | "tsv" | "txt" => {
            read_large(path).and_then(|bytes| read_numbers(&Table::new(&bytes)?, options))
        }
        _ => Err(Cause::UnknownKind("a name that ends in .npy, .npz, .mat, .csv, .tsv or .txt")),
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

/// Gathers samples from values that run feature by feature, a few at a time to stay in the cache.
fn from_features(values: &[f64], width: usize, count: usize) -> DMatrix<f64> {
    const BLOCK: usize = 32;
    let mut samples = zeros(width, count);
    samples.as_mut_slice().par_chunks_mut(BLOCK * width).enumerate().for_each(|(block, out)| {
        for (feature, values) in values.chunks_exact(count).enumerate() {
            let places = out[feature..].iter_mut().step_by(width);
            places.zip(&values[block * BLOCK..]).for_each(|(out, &value)| *out = value);
        }
    });
    samples
}

fn write_text(out: &mut dyn Write, samples: &DMatrix<f64>, delimiter: char) -> io::Result<()> {
    for sample in samples.as_slice().chunks_exact(samples.nrows().max(1)) {
        for (position, value) in (1..).zip(sample) {
            write!(out, "{value:?}{}", if position < sample.len() { delimiter } else { '\n' })?;
        }
    }
    Ok(())
}

fn samples_of(mut arrays: Vec<Array>, options: &MatrixOptions) -> Result<DMatrix<f64>, Cause> {
    // Labels and settings are often saved beside the one real matrix.
    let is_matrix = |array: &Array| array.has_numbers() && array.vector_length().is_none();
    let fits = if options.array.is_none() && arrays.iter().any(is_matrix) {
        is_matrix
    } else {
        Array::has_numbers
    };
    let array =
        arrays.swap_remove(choose(&arrays, "real matrix", options.array.as_deref(), fits, &[])?);
    let (count, width) = match array.shape[..] {
        [count] => (count, 1),
        [count, width] => (count, width),
        _ => {
            return Err(Cause::Unsupported(format!(
                "{array} has {} axes, not 2",
                array.shape.len()
            )));
        }
    };
    let samples = match (array.values, array.order) {
        (Values::Numbers(all), Order::RowMajor) => DMatrix::from_vec(width, count, all),
        (Values::Numbers(all), Order::ColumnMajor) => from_features(&all, width, count),
        _ => return Err(Cause::NoNumbers),
    };
    let dropped = dropped_columns(&options.drop, width, &[])?;
    let samples = if dropped.is_empty() { samples } else { samples.remove_rows_at(&dropped) };
    if samples.as_slice().par_chunks(1 << 16).all(all_finite) {
        return Ok(samples);
    }
    let is_bad = |value: &f64| value.is_infinite() || (value.is_nan() && !options.allows_missing);
    match samples.as_slice().iter().position(is_bad) {
        None => Ok(samples),
        Some(at) => {
            let mut kept = (0..width).filter(|column| !dropped.contains(column));
            let (row, column) = (at / samples.nrows(), kept.nth(at % samples.nrows()).unwrap_or(0));
            let place = format!("row {row}, column {column} (counting from 0)");
            Err(Cause::Unsupported(format!("holds {} at {place}", samples[at])))
        }
    }
}
