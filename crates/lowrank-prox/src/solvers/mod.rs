//! Solvers for the sum of two terms.

mod admm;
mod driver;
mod factorised;
mod fista;
mod least_squares;
mod rho;
mod smooth;
mod stationarity;
mod vectors;

use lowrank_core::{Real, Report, Stopping};
use nalgebra::DMatrix;

pub use self::admm::Admm;
pub use self::fista::Fista;
pub use self::least_squares::LeastSquares;
pub use self::smooth::Smooth;

const STOPPING: Stopping = Stopping { tolerance: 1e-8, max_rounds: 20_000 };

/// What a solver found.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Solution<T: Real> {
    /// The minimiser.
    pub point: DMatrix<T>,
    /// A proven bound on how far the objective is above its minimum, where there is one.
    /// The report's `gap` is this over the objective.
    pub duality_gap: Option<T>,
    /// The rounds, the stop reason, the residual and the objective.
    pub report: Report,
}
