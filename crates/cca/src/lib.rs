#![doc = include_str!("../README.md")]

mod components;
mod error;
mod kernel;
mod model;
mod moments;
mod search;
mod significance;
mod solver;
mod sparse;
mod views;
mod whiten;

pub use error::Error;
pub use kernel::{Kernel, KernelCca, KernelMap};
pub use lowrank_core::{
    InputError, Observer, Progress, Real, Report, Run, Stop, Stopping, Unfinished, unobserved,
};
pub use lowrank_linalg::Projection;
pub use model::CcaModel;
pub use moments::Moments;
pub use nalgebra;
pub use search::{RidgeChoice, RidgeSearch};
pub use significance::Wilks;
pub use solver::Cca;
pub use sparse::SparseCca;
