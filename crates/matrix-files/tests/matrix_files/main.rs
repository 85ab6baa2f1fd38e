//! Matrices, as people and programs save them.

#![cfg(test)]

mod arrays;
mod layout;
mod names;
mod old_mat;
mod sparse;
mod strays;
mod text;
mod write;
mod writers;

use matrix_files::{Cause, Choice, LabelledTable, MatrixOptions, read_tables};
use nalgebra::DMatrix;

/// The table that a `choice` makes of a file of this `name`.
fn table(
    name: &str,
    bytes: &[u8],
    options: &MatrixOptions,
    choice: Choice,
) -> Result<LabelledTable, matrix_files::Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Ok(read_tables(&folder.path().join(name), options, &[choice])?.remove(0))
}

/// The matrix in a file of this `name`, or the message.
fn read(name: &str, bytes: &[u8], options: &MatrixOptions) -> Result<DMatrix<f64>, String> {
    table(name, bytes, options, Choice::default()).map(|table| table.values).map_err(|error| {
        assert!(!matches!(error.cause, Cause::DecoderFailed), "a reader panicked");
        error.to_string()
    })
}
