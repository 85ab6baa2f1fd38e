//! What every solver shares: the scalar trait, input checks, the report and the observer.
//!
//! Samples are columns throughout the workspace.

pub mod check;
mod iteration;
pub mod memory;
mod real;
mod report;

pub use check::InputError;
pub use iteration::{Iteration, Observer, Penalty, Progress, Stopping, unobserved};
pub use real::Real;
pub use report::{Report, Run, Stop, Unfinished};
