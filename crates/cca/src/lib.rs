#![doc = include_str!("../README.md")]

mod components;
mod kernel;
mod model;
mod moments;
mod search;
mod significance;
mod solver;
mod sparse;
mod views;
mod whiten;

pub use kernel::{Kernel, KernelCca, KernelMap};
pub use lowrank_core::contract::*;
pub use lowrank_linalg::Projection;
pub use model::CcaModel;
pub use moments::Moments;
pub use search::{RidgeChoice, RidgeSearch};
pub use significance::Wilks;
pub use solver::Cca;
pub use sparse::SparseCca;
