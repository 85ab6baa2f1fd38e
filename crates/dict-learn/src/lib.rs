#![doc = include_str!("../README.md")]

mod coder;
mod coders;
mod codes;
mod compiled;
mod learners;

pub use coder::Coder;
pub use coders::{Descent, Lasso, Omp, Selection, Signs};
pub use codes::Codes;
pub use learners::{Alternating, Learned, Online, Stream, Update, update_atoms};
pub use lowrank_core::contract::*;
pub use nalgebra_sparse;
