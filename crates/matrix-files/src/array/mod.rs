//! The arrays in npy, npz and MAT files.

mod choice;
mod contents;
mod limits;
mod mat;
mod npy;
mod npy_header;
mod scipy;
mod sparse;

use std::path::Path;

pub use self::choice::choose;
pub use self::contents::{Array, Order, Values, spelled_out};
use crate::error::{Cause, catch_panic};
use crate::file::{extension, read_large};

/// The arrays of a file whose name ends in .mat, .npz or else .npy.
pub fn read_arrays(path: &Path) -> Result<Vec<Array>, Cause> {
    catch_panic(|| match extension(path).as_str() {
        "mat" => mat::parse_mat(read_large(path)?),
        "npz" => npy::read_npz(path),
        _ => Ok(vec![npy::read_npy(path)?]),
    })
}
