//! Linear projections for recognition. Each method's `fit` gives a [`Projection`].
//!
//! ```
//! use nalgebra::DMatrix;
//! use subspace::Pca;
//!
//! let samples = DMatrix::from_fn(5, 40, |row, column| ((row * column) as f64).sin());
//! let features = Pca { dims: 2 }.fit(&samples)?.transform(&samples)?;
//! assert_eq!(features.shape(), (2, 40));
//! # Ok::<(), subspace::Error>(())
//! ```

mod classes;
mod lda;
mod lpp;
mod pca;
mod wccn;

pub use lda::Lda;
pub use lowrank_linalg::Projection;
pub use lpp::Lpp;
pub use pca::Pca;
pub use wccn::Wccn;

/// Why a projection cannot be fitted or applied.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A matrix or a parameter is unusable.
    #[error(transparent)]
    Input(#[from] lowrank_core::InputError),
    /// A kernel failed.
    #[error(transparent)]
    Kernel(#[from] lowrank_linalg::Error),
    /// This many samples are all alike.
    #[error("the {0} samples do not differ, so there is no direction to project on")]
    NoVariance(usize),
    /// A discriminant needs two classes, and a class with two samples.
    #[error(
        "{samples} samples of {classes} classes do not show what varies within and between them"
    )]
    Classes {
        /// The distinct labels.
        classes: usize,
        /// The samples.
        samples: usize,
    },
    /// No direction separates the classes.
    #[error("all classes have the same mean")]
    SameMeans,
}
