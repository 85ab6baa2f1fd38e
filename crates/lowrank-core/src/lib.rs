//! The contract that every numerical crate keeps: its input, its error, its report and its observer.
//!
//! Samples are columns throughout the workspace.

pub mod check;
mod error;
mod input;
mod iteration;
pub mod memory;
mod real;
mod report;
mod rho;
pub mod threads;
mod work;

pub use contract::*;
pub use error::view_name;
pub use iteration::Iteration;
pub use rho::RhoSchedule;
pub use work::Work;

/// The types in the numerical crates' public signatures. Each crate re-exports them all.
pub mod contract {
    pub use nalgebra;

    pub use crate::check::InputError;
    pub use crate::error::{Error, Place};
    pub use crate::input::{Input, Output, row_major};
    pub use crate::iteration::{Observer, Progress, Stopping, unobserved};
    pub use crate::real::Real;
    pub use crate::report::{Report, Run, Stop, Unfinished};
}
