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
mod clrs;
mod lda;
mod lpp;
mod lrcs;
mod mvda;
mod pca;
mod srrs;
mod views;
mod wccn;

use lowrank_core::Real;
use nalgebra::{DMatrix, DMatrixView};

pub use clrs::Clrs;
pub use lda::Lda;
pub use lowrank_linalg::Projection;
pub use lpp::Lpp;
pub use lrcs::Lrcs;
pub use mvda::Mvda;
pub use pca::Pca;
pub use srrs::{Srrs, SrrsModel};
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
    /// An operator failed.
    #[error(transparent)]
    Prox(#[from] lowrank_prox::Error),
    /// The low-rank representation failed.
    #[error(transparent)]
    Representation(#[from] rpca::Error),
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

fn block_diagonal<T: Real>(blocks: &[DMatrixView<'_, T>]) -> DMatrix<T> {
    let mut whole = DMatrix::zeros(
        blocks.iter().map(|b| b.nrows()).sum(),
        blocks.iter().map(|b| b.ncols()).sum(),
    );
    let mut corner = (0, 0);
    for block in blocks {
        whole.view_mut(corner, block.shape()).copy_from(block);
        corner = (corner.0 + block.nrows(), corner.1 + block.ncols());
    }
    whole
}
