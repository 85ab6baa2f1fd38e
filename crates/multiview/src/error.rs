use lowrank_core::{InputError, Unfinished};

/// Why a method could not be fitted or applied. Views count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum Error {
    #[error(transparent)]
    Numerical(#[from] lowrank_core::Error),
    #[error("there is no method {name:?}: choose from {known}")]
    UnknownMethod { name: String, known: String },
    #[error("there is no setting {name:?}: {known}")]
    UnknownSetting { name: String, known: String },
    #[error("{0}")]
    BadSetting(String),
    #[error("cross-validation could fit none of the values: {0}")]
    NoCandidate(#[source] Box<Error>),
    #[error("{method} needs {need}")]
    Misfit { method: &'static str, need: String },
    #[error("this method needs each image's view, one of {known}{}", match name.as_str() {
        "" => String::new(),
        name => format!(", not {name:?}"),
    })]
    UnknownView { name: String, known: String },
    #[error(
        "this method's gallery holds at most {most} images, not {images}: use fewer, or another method"
    )]
    GalleryTooLarge { images: usize, most: usize },
    #[error("has no class {0:?}")]
    UnknownClass(String),
    #[error("cannot lose {0:?}: a model needs at least 2 classes")]
    LastClasses(String),
    #[error("has no threshold for strangers: train it with calibration, on at least 4 classes")]
    NotCalibrated,
    #[error("{}: {fault}", path.display())]
    Model { path: std::path::PathBuf, fault: ModelFault },
    #[error("no image has the role {0}")]
    MissingRole(&'static str),
    #[error("the probe {probe} is of the class {class:?}, which has no image in the gallery")]
    NotInGallery { probe: String, class: String },
    #[error(transparent)]
    File(#[from] faceio::Error),
}

impl From<InputError> for Error {
    fn from(error: InputError) -> Self {
        Self::Numerical(error.into())
    }
}

impl From<Unfinished> for Error {
    fn from(error: Unfinished) -> Self {
        Self::Numerical(error.into())
    }
}

impl Error {
    /// The position of the view `name` among the `known` ones, in any case of letters.
    pub(crate) fn find_view(known: &[String], name: &str) -> Result<usize, Self> {
        let exact = known.iter().position(|other| other == name);
        let found =
            exact.or_else(|| known.iter().position(|other| other.eq_ignore_ascii_case(name)));
        found.ok_or_else(|| Self::UnknownView { name: name.into(), known: known.join(", ") })
    }
}

/// Why a file cannot be opened as a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum ModelFault {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    OutOfMemory(#[from] lowrank_core::Error),
    #[error("is not a model file: make one with `multiview train`")]
    Foreign,
    #[error("has format version {0}, which is newer than this release: upgrade multiview")]
    Newer(u32),
    #[error("is damaged or cut short: restore a copy, or train again")]
    Damaged,
}
