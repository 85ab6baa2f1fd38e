//! Matrices in MAT, npy, npz and CSV files. A row of the file is a column of the matrix.
//!
//! ```no_run
//! use matrix_files::{MatrixOptions, read_matrix, write_matrix};
//!
//! let samples = read_matrix("table.csv".as_ref(), &MatrixOptions::default())?;
//! write_matrix("table.npy".as_ref(), &samples)?;
//! # Ok::<(), matrix_files::Error>(())
//! ```
//!
//! The modules [`mod@array`] and [`table`] give what a file holds without making a matrix of it.
//! `docs/data.md` describes the formats and their limits.

pub mod array;
mod atomic;
mod error;
mod file;
mod format;
mod numbers;
mod read;
pub mod table;
mod write;

pub use atomic::{write_atomically, write_privately};
pub use error::{Cause, Error, Wanted, catch_panic};
pub use file::extension;
pub use format::MatrixFormat;
pub use nalgebra;
pub use numbers::{Column, Header, MatrixOptions};
pub use read::read_matrix;
pub use write::{is_written_matrix, write_matrix};
