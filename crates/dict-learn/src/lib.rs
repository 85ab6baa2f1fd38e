#![doc = include_str!("../README.md")]

mod coders;
mod codes;
mod error;
mod learners;

pub use coders::{Coder, Descent, Lasso, Omp, Selection, Signs};
pub use codes::Codes;
pub use error::Error;
pub use learners::{Alternating, Learned, Online, Stream, Update, update_atoms};
pub use lowrank_core::{
    InputError, Observer, Progress, Real, Report, Run, Stop, Unfinished, unobserved,
};
pub use {nalgebra, nalgebra_sparse};
