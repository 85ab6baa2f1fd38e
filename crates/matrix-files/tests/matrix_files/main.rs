//! Matrices, as people and programs save them.

#![cfg(test)]

mod arrays;
mod old_mat;
mod sparse;
mod strays;
mod text;
mod write;

use matrix_files::{Cause, MatrixOptions, read_matrix};
use nalgebra::DMatrix;

/// The matrix in a file of this `name`, or the message.
fn read(name: &str, bytes: &[u8], options: &MatrixOptions) -> Result<DMatrix<f64>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read_matrix(&folder.path().join(name), options).map_err(|error| {
        assert!(!matches!(error.cause, Cause::DecoderFailed), "a reader panicked");
        error.to_string()
    })
}
