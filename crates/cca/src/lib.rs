//! Canonical correlation analysis, by a direct solver.
//!
//! Two views describe the same samples, which are their columns. CCA finds pairs of directions,
//! one in each view, along which the views correlate most.
//!
//! ```
//! use cca::Cca;
//! use nalgebra::DMatrix;
//!
//! let wave = |rate: f64, sample: usize| (rate * sample as f64).sin();
//! let x = DMatrix::from_fn(2, 500, |row, sample| wave([0.3, 1.1][row], sample));
//! let y = DMatrix::from_fn(2, 500, |row, sample| wave([0.7, 0.3][row], sample));
//!
//! let model = Cca::default().fit(&x, &y)?;
//! assert!(model.correlations()[0] > 0.999 && model.correlations()[1] < 0.1);
//! assert_eq!(model.x().transform(&x)?.shape(), (2, 500));
//! # Ok::<(), cca::Error>(())
//! ```

mod covariance;
mod error;
mod model;
mod solver;
mod whiten;

pub use error::Error;
pub use lowrank_core::InputError;
pub use lowrank_linalg::Projection;
pub use model::CcaModel;
pub use solver::Cca;
