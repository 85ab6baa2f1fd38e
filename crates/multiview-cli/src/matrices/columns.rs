use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use matrix_files::{Column, Header, MatrixFormat, MatrixOptions, extension};
use nalgebra::DMatrix;

/// How to read the matrix files.
#[derive(clap::Args)]
pub struct Columns {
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
    /// Refuses a flag that applies to none of the `inputs`.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<()> {
        let files = || inputs.iter().filter(|input| !input.is_dir());
        let has_text =
            files().any(|file| matches!(MatrixFormat::of(file), Ok(MatrixFormat::Text(_))));
        let has_arrays = files().any(|file| ["mat", "npz"].contains(&&*extension(file)));
        ensure!(
            has_text || !(self.header || self.no_header),
            "--header and --no-header apply only to text files"
        );
        ensure!(has_arrays || self.array.is_empty(), "--array applies only to MAT and npz files");
        ensure!(
            files().count() > 0 || self.drop_column.is_empty(),
            "--drop-column applies only to matrix files"
        );
        let (named, count) = (self.array.len(), inputs.len());
        ensure!(
            named <= 1 || named == count,
            "--array is given {named} times: give it once, or once for each input"
        );
        Ok(())
    }

    /// The rows of the file that is this `place` among the inputs, as columns.
    pub fn read(&self, path: &Path, place: usize, allows_missing: bool) -> Result<DMatrix<f64>> {
        let header = match (self.header, self.no_header) {
            (true, _) => Header::Present,
            (_, true) => Header::Absent,
            _ => Header::Detect,
        };
        let (drop, array) =
            (self.drop_column.clone(), self.array.get(place).or(self.array.last()).cloned());
        Ok(matrix_files::read_matrix(path, &MatrixOptions { header, drop, array, allows_missing })?)
    }
}
