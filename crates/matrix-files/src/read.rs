use std::path::Path;

use lowrank_core::Work;
use lowrank_core::check::all_finite;
use lowrank_core::memory::zeros;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::array::{Array, Order, Values, choose, read_arrays};
use crate::error::{At, Cause, Error, Wanted};
use crate::file::{extension, read_large};
use crate::numbers::{MatrixOptions, dropped_columns, read_numbers};
use crate::table::Table;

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

fn samples_of(mut arrays: Vec<Array>, options: &MatrixOptions) -> Result<DMatrix<f64>, Cause> {
    // Labels and settings are often saved beside the one real matrix.
    let is_matrix = |array: &Array| array.has_numbers() && array.vector_length().is_none();
    let fits = if options.array.is_none() && arrays.iter().any(is_matrix) {
        is_matrix
    } else {
        Array::has_numbers
    };
    let array =
        arrays.swap_remove(choose(&arrays, Wanted::Matrix, options.array.as_deref(), fits, &[])?);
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
        (Values::Numbers(all), Order::ColumnMajor) => {
            free_memory::check(size_of_val(&*all))?;
            from_features(&all, width, count)
        }
        _ => return Err(Cause::NoNumbers),
    };
    let dropped = dropped_columns(&options.drop, width, &[])?;
    let samples = if dropped.is_empty() { samples } else { samples.remove_rows_at(&dropped) };
    if samples.as_slice().par_chunks(Work::entries(1).items_per_task()).all(all_finite) {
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
