use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// A file that could not be read or written, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The file at fault.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a file. Lines and columns of text count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum Cause {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    OutOfMemory(#[from] lowrank_core::Error),
    #[error("is over the limit of {0} {1}")]
    OverLimit(usize, &'static str),
    #[error("is not of a known kind: use {0}")]
    UnknownKind(&'static str),
    #[error("is damaged, or is not {format}: {detail}")]
    Malformed { format: &'static str, detail: String },
    #[error("is damaged, or uses a feature that its decoder lacks: save it in another form")]
    DecoderFailed,
    #[error("{0}")]
    Unsupported(String),
    #[error("is not UTF-8 text: save it as \"CSV UTF-8\"")]
    Encoding,
    #[error("line {line}: {problem}")]
    Row { line: u64, problem: String },
    #[error("line {line}, column {column} ({name}): {found:?} is not a number")]
    NotANumber { line: u64, column: usize, name: String, found: String },
    #[error("line {line}, column {column} ({name}): {found:?} marks a missing value")]
    Missing { line: u64, column: usize, name: String, found: String },
    #[error("holds {value} at row {row}, column {column} (counting from 0)")]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error("line {line} is unlike the rows below it, so it may be a header or a sample")]
    AmbiguousHeader { line: u64 },
    #[error("{column} may name the rows, or may be data")]
    AmbiguousId { column: String },
    #[error("is not a list of a row, a column and a value: {0}")]
    NotTriplets(String),
    #[error("has no column {0}")]
    NoSuchColumn(String),
    #[error("holds no numbers")]
    NoNumbers,
    #[error("does not show which array holds the {wanted}. It has {found}")]
    AmbiguousArrays { wanted: Wanted, found: String },
    #[error("holds no {wanted}. It has {found}")]
    NoSuchArray { wanted: Wanted, found: String },
}

/// What an array is sought for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Wanted {
    Matrix,
    Images,
    Labels,
}

impl std::fmt::Display for Wanted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Matrix => "real matrix",
            Self::Images => "images",
            Self::Labels => "labels",
        })
    }
}

impl Cause {
    /// The file does not follow the rules of this `format`.
    pub fn malformed(format: &'static str, detail: impl ToString) -> Self {
        Self::Malformed { format, detail: detail.to_string() }
    }
}

/// Runs a decoder, and turns a panic inside it into [`Cause::DecoderFailed`]. The program's panic
/// hook still runs.
pub fn catch_panic<T, E: From<Cause>>(decode: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(Cause::DecoderFailed.into()))
}

/// Names the file in an error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Into<Cause>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error { path: path.into(), cause: cause.into() })
    }
}
