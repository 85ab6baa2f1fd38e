use std::path::Path;

use crate::error::{At, Cause, Error};
use crate::file::extension;

/// The formats in which a matrix can be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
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
