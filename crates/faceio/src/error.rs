use std::path::{Path, PathBuf};

use crate::Size;

/// A file that could not be read or written, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The file or folder at fault.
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
    #[error("cannot be read as an image: {0}")]
    Image(#[from] image::ImageError),
    #[error("is {found}, but {} is {expected}", other.display())]
    MixedSizes { found: Size, expected: Size, other: PathBuf },
    #[error("is over the limit of {0} {1}")]
    OverLimit(usize, &'static str),
    #[error("holds one array, so its labels must come in an npy file of their own")]
    NoLabels,
    #[error("holds no images")]
    NoImages,
    #[error("holds no folder of images: put each class's images in a folder of its own")]
    NoClasses,
    #[error("is not of a known kind: use {0}")]
    UnknownKind(&'static str),
    #[error("is damaged, or is not {format}: {detail}")]
    Malformed { format: &'static str, detail: String },
    #[error("{0}")]
    Unsupported(String),
    #[error("is not UTF-8 text: save it as \"CSV UTF-8\"")]
    Encoding,
    #[error("has no header row with the columns `path` and `subject`")]
    NoHeader,
    #[error("line {line}: {problem}")]
    Row { line: u64, problem: String },
    #[error("line {line}, column {column}: {found:?} is not a number")]
    NotANumber { line: u64, column: usize, found: String },
    #[error("line {line} counts the columns from 0, so it may be a header or a sample")]
    AmbiguousHeader { line: u64 },
    #[error("has no column {0}")]
    NoSuchColumn(String),
    #[error("holds no numbers")]
    NoNumbers,
    #[error("does not show which array holds the {wanted}. It has {found}")]
    AmbiguousArrays { wanted: &'static str, found: String },
    #[error("holds no {wanted}. It has {found}")]
    NoSuchArray { wanted: &'static str, found: String },
    #[error("line {line}, column {column}: {found:?} marks a missing value")]
    Missing { line: u64, column: usize, found: String },
    #[error("holds images as rows of {0} pixels, and does not show their height and width")]
    UnknownShape(usize),
    #[error("holds {pixels} pixel values, which is not {samples} images of {size}")]
    PixelCount { pixels: usize, samples: usize, size: Size },
}

impl Cause {
    pub(crate) fn malformed(format: &'static str, detail: impl ToString) -> Self {
        Self::Malformed { format, detail: detail.to_string() }
    }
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
