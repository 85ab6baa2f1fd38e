#![doc = include_str!("../README.md")]

mod by_moments;
mod by_samples;
mod components;
mod kernel;
mod model;
mod moments;
mod nystrom;
mod search;
mod significance;
mod solver;
mod sparse;
mod summary;
mod views;

pub use kernel::{KernelCca, KernelMap};
pub use lowrank_core::contract::*;
pub use lowrank_linalg::Projection;
pub use model::CcaModel;
pub use moments::Moments;
pub use nystrom::Kernel;
pub use search::{RidgeChoice, RidgeSearch};
pub use significance::Wilks;
pub use solver::Cca;
pub use sparse::SparseCca;
