//! Proximal operators for low-rank and sparse matrices.
//!
//! The proximal operator of a penalty `f` with step `t` maps `M` to the minimiser of
//! `t f(X) + |X - M|^2 / 2`. Each penalty here is a small value that implements [`Prox`].
//!
//! ```
//! use lowrank_prox::{Nuclear, Prox};
//! use nalgebra::DMatrix;
//!
//! let matrix = DMatrix::from_row_slice(2, 2, &[3.0, 0.0, 0.0, 0.5]);
//! let shrunk = Nuclear::new(1.0)?.prox(&matrix, 1.0)?;
//! assert!((shrunk - DMatrix::from_row_slice(2, 2, &[2.0, 0.0, 0.0, 0.0])).norm() < 1e-12);
//! # Ok::<(), lowrank_prox::Error>(())
//! ```

mod group;
mod l1;
mod nuclear;
mod prox;
mod tracker;

pub use group::{GroupNorm, Groups};
pub use l1::L1Norm;
pub use lowrank_core::{InputError, Real};
pub use nuclear::Nuclear;
pub use prox::{Error, Prox};
pub use tracker::NuclearTracker;
