//! Sparse coders.
//!
//! Each has a fast solver, which works from the atoms' Gram matrix in the samples' precision and
//! bounds its own rounding error. A sample whose code it cannot certify goes to `careful`.

mod active_set;
mod atoms;
mod batches;
mod careful;
mod descent;
mod encode;
mod group;
mod lasso;
mod omp;
mod path;
mod pursuit;
mod rows;
mod segment;
mod working_set;

pub use self::descent::Descent;
pub use self::lasso::{Lasso, Signs};
pub use self::omp::{Omp, Selection};
