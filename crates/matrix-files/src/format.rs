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

/// How a file is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// As NumPy's or MATLAB's arrays, which have no names for rows or columns.
    Arrays,
    /// As text or a workbook, whichever it holds.
    Cells,
}

impl Source {
    /// By the extension of `path`. Standard input and pipes have none, and hold cells.
    pub fn of(path: &Path) -> Result<Self, Cause> {
        match extension(path).as_str() {
            "npy" | "npz" | "mat" => Ok(Self::Arrays),
            "csv" | "tsv" | "txt" | "tab" | "dat" | "mtx" | "xlsx" | "" => Ok(Self::Cells),
            _ => Err(Cause::UnknownKind(
                "a name that ends in .csv, .tsv, .txt, .xlsx, .mtx, .npy, .npz or .mat",
            )),
        }
    }
}

/// Whether `path` is `-`, or has an extension that is read as a table.
pub fn is_table(path: &Path) -> bool {
    path == "-" || (path.extension().is_some() && Source::of(path).is_ok())
}
