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

use nalgebra::{DMatrix, DMatrixView};

pub use clrs::Clrs;
pub use lda::Lda;
pub use lowrank_core::RhoSchedule;
pub use lowrank_core::contract::*;
pub use lowrank_linalg::Projection;
pub use lpp::Lpp;
pub use lrcs::Lrcs;
pub use mvda::Mvda;
pub use pca::Pca;
pub use srrs::{Srrs, SrrsModel};
pub use wccn::Wccn;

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
