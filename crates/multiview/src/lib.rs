//! Low-rank, sparse and multi-view image recognition.

pub mod cslrjsr;
mod error;

pub use cslrjsr::{Cslrjsr, CslrjsrModel};
pub use error::Error;
pub use lowrank_core::{Progress, Report, Run, Stop, Stopping, unobserved};
