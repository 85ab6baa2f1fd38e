//! Robust PCA: splits a matrix into a part of low rank and a sparse part of gross errors.
//!
//! ```
//! use nalgebra::DMatrix;
//! use rpca::Pcp;
//!
//! let background = DMatrix::from_fn(60, 40, |pixel, _| 2.0 + (pixel as f64).sin());
//! let mut frames = background.clone();
//! frames[(7, 3)] += 50.0;
//!
//! let parts = Pcp::default().fit(&frames)?;
//! assert_eq!(parts.rank(), 1);
//! assert!((parts.low_rank() - background).norm() < 1e-4);
//! # Ok::<(), rpca::Error>(())
//! ```

mod lrr;
mod parts;
mod pcp;
mod pursuit;
mod steps;

pub use lowrank_core::{
    InputError, Penalty, Progress, Report, Run, Stop, Stopping, Unfinished, unobserved,
};
pub use lowrank_linalg::Svd;
pub use lrr::{Lrr, Representation};
pub use parts::{Decomposition, Parts};
pub use pcp::Pcp;

/// Why a matrix could not be split.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The matrix or a parameter is unusable.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The solver stopped before it converged.
    #[error(transparent)]
    Unfinished(#[from] Unfinished),
    /// A kernel failed.
    #[error(transparent)]
    Kernel(#[from] lowrank_linalg::Error),
    /// An operator failed.
    #[error(transparent)]
    Prox(#[from] lowrank_prox::Error),
}
