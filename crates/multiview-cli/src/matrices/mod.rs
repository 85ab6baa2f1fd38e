//! The subcommands for matrix files, in which a sample is a row.

mod cca;
mod frames;
mod rpca;

use std::path::Path;

use anyhow::Result;
use faceio::{Column, CsvOptions, Header};
use nalgebra::DMatrix;

pub use self::cca::Correlate;
pub use self::rpca::Decompose;

#[derive(clap::Args)]
struct Columns {
    /// The first row of a text file names the columns, even if it holds numbers
    #[arg(long)]
    header: bool,
    /// The first row is a sample, whatever it holds
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    /// Leave a column out: its name, its position from 0, or -1 for the last. May be repeated
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    drop_column: Vec<Column>,
}

impl Columns {
    /// The file's rows, as columns.
    fn read(&self, path: &Path) -> Result<DMatrix<f64>> {
        let header = match (self.header, self.no_header) {
            (true, _) => Header::Present,
            (_, true) => Header::Absent,
            _ => Header::Detect,
        };
        Ok(faceio::read_matrix(path, &CsvOptions { header, drop: self.drop_column.clone() })?)
    }
}
