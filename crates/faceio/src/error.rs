use std::path::{Path, PathBuf};

pub(crate) use matrix_files::Cause as FileCause;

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

/// What is wrong with a file or a folder of images.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum Cause {
    /// A fault that any file can have, or one in an array or a table.
    #[error(transparent)]
    File(#[from] FileCause),
    #[error("cannot be read as an image: {0}")]
    Image(#[from] image::ImageError),
    #[error("is {found}, but {} is {expected}", other.display())]
    MixedSizes { found: Size, expected: Size, other: PathBuf },
    #[error("holds one array, so its labels must come in an npy file of their own")]
    NoLabels,
    #[error("holds no images")]
    NoImages,
    #[error("holds no folder of images: put each class's images in a folder of its own")]
    NoClasses,
    #[error(
        "lies beside folders for training and testing, but is neither: move it away, or list the \
         images in a manifest"
    )]
    BesideSplits,
    #[error(
        "holds no folder of images, and {0:?} and {1:?} may show one class or two: put each \
         class's images in a folder of its own"
    )]
    NumberedFiles(String, String),
    #[error("holds no arrays, so an array's name or shape does not apply")]
    NoArrays,
    #[error(
        "has no header row with the columns `path` and `subject`, and is no list of `path;label`"
    )]
    NoHeader,
    #[error("would get the same label as a folder whose name is not UTF-8: rename one of them")]
    AmbiguousName,
    #[error("holds images as rows of {0} pixels, and does not show their height and width")]
    UnknownShape(usize),
    #[error("holds images of {found}, so the shape {asked} does not apply")]
    OtherShape { found: Size, asked: Size },
    #[error("holds {pixels} pixel values, which is not {samples} images of {size}")]
    PixelCount { pixels: usize, samples: usize, size: Size },
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        Self::File(error.into())
    }
}

impl From<free_memory::Error> for Cause {
    fn from(error: free_memory::Error) -> Self {
        Self::File(error.into())
    }
}

impl From<matrix_files::Error> for Error {
    fn from(matrix_files::Error { path, cause }: matrix_files::Error) -> Self {
        Self { path, cause: cause.into() }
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
