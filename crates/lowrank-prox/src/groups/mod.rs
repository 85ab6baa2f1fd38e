//! Penalties that make entries vanish together.

mod norm;
mod sparse;

pub use self::norm::{GroupNorm, Groups};
pub use self::sparse::SparseGroupNorm;
