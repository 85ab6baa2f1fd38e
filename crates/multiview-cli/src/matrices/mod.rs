//! The subcommands for matrix files, in which a sample is a row.

mod cca;
mod frames;
mod rpca;

use std::path::Path;

use anyhow::Result;
use faceio::{Column, Header, MatrixOptions};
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
    /// The array of a MAT or npz file, such as `X` or `data.views{2}`. Give one for all inputs, or one each
    #[arg(long, value_name = "NAME")]
    array: Vec<String>,
}

impl Columns {
    /// The rows of the file that is this `place` among the inputs, as columns.
    fn read(&self, path: &Path, place: usize, allows_missing: bool) -> Result<DMatrix<f64>> {
        let header = match (self.header, self.no_header) {
            (true, _) => Header::Present,
            (_, true) => Header::Absent,
            _ => Header::Detect,
        };
        let (drop, array) =
            (self.drop_column.clone(), self.array.get(place).or(self.array.last()).cloned());
        Ok(faceio::read_matrix(path, &MatrixOptions { header, drop, array, allows_missing })?)
    }
}
