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

mod pca;
mod projection;

pub use pca::Pca;
pub use projection::Projection;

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
}
