//! Tables and matrices in CSV, xlsx, Matrix Market, MAT, npy and npz files. A row of the file is a
//! sample, and so a column of the matrix.
//!
//! ```no_run
//! use matrix_files::{MatrixOptions, match_rows, read_table, write_table};
//!
//! let read = |name: &str| read_table(name.as_ref(), &MatrixOptions::default());
//! let mut views = [read("genes.csv")?, read("lipids.xlsx")?];
//! println!("{}", views[0].account);
//! match_rows(&mut views)?;
//! write_table("lipids-in-order.csv".as_ref(), &views[1])?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`read_matrix`] and [`write_matrix`] do without the names. The modules [`mod@array`] and
//! [`table`] give what a file holds without making a matrix of it. `docs/tables.md` has the rules
//! by which a header and row names are found.

mod account;
mod archive;
pub mod array;
mod atomic;
mod cell;
mod columns;
mod cursor;
mod error;
mod file;
mod format;
mod grid;
mod labelled;
mod layout;
mod market;
mod matching;
mod options;
mod parse;
mod read;
mod sheet;
pub mod table;
mod workbook;
mod write;

pub use account::{Account, listed};
pub use archive::{is_written_archive, write_archive};
pub use atomic::{write_atomically, write_privately};
pub use cell::spreadsheet_text;
pub use columns::Columns;
pub use error::{Cause, Error, Wanted, catch_panic};
pub use file::extension;
pub use format::{MatrixFormat, Source, is_table};
pub use labelled::{LabelledTable, TextColumn};
pub use matching::{Matching, Mismatch, match_rows};
pub use nalgebra;
pub use options::{Choice, Header, Id, MatrixOptions};
pub use read::{read_matrix, read_table, read_tables};
pub use write::{is_written_matrix, write_matrix, write_table};
