#![doc = include_str!("../README.md")]

mod coders;
mod codes;
mod learners;

pub use coders::{Coder, Descent, Lasso, Omp, Selection, Signs};
pub use codes::Codes;
pub use learners::{Alternating, Learned, Online, Stream, Update, update_atoms};
pub use lowrank_core::contract::*;
pub use nalgebra_sparse;
