//! Linear projections for recognition. Each method's `fit` gives a [`Projection`].
//!
//! ```
//! use nalgebra::DMatrix;
//! use subspace::{Pca, row_major};
//!
//! let samples = DMatrix::from_fn(5, 40, |row, column| ((row * column) as f64).sin());
//! let projection = Pca { dims: 2 }.fit(&samples)?;
//! assert_eq!(projection.transform(&samples)?.shape(), (2, 40));
//!
//! // Samples are columns. These three are stored feature by feature, as C and NumPy store rows.
//! let entries = [0.5; 15];
//! assert_eq!(projection.transform(row_major(&entries, 5, 3)?)?.shape(), (2, 3));
//! # Ok::<(), subspace::Error>(())
//! ```

mod axes;
mod classes;
mod closed_form;
mod clrs;
mod factored;
mod lda;
mod lpp;
mod lrcs;
mod mvda;
mod pca;
mod residual;
mod srrs;
mod thresholder;
mod views;
mod wccn;
mod weights;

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
