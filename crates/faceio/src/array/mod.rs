//! The arrays in npy, npz and MAT files.

mod mat;
mod npy;

use std::fmt;

pub(crate) use mat::read_mat;
pub(crate) use npy::{read_npy, read_npz, write_npy};

/// Which index runs fastest in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    RowMajor,
    ColumnMajor,
}

pub(crate) enum Values {
    Numbers(Vec<f64>),
    Text(Vec<String>),
}

pub(crate) struct Array {
    pub name: String,
    pub shape: Vec<usize>,
    pub values: Values,
    pub order: Order,
    /// The order in which the program that wrote it flattens an image.
    pub convention: Order,
}

impl Array {
    /// How far apart in memory the neighbours along each axis lie.
    pub fn strides(&self) -> Vec<usize> {
        let stride = |axis: usize| match self.order {
            Order::RowMajor => self.shape[axis + 1..].iter().product::<usize>(),
            Order::ColumnMajor => self.shape[..axis].iter().product(),
        };
        (0..self.shape.len()).map(stride).collect()
    }

    /// Its length, if it has at most one axis longer than 1.
    pub fn vector_length(&self) -> Option<usize> {
        let long_axes = self.shape.iter().filter(|&&length| length != 1).count();
        (long_axes <= 1).then(|| self.shape.iter().product())
    }
}

impl fmt::Display for Array {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides: Vec<String> = self.shape.iter().map(usize::to_string).collect();
        write!(formatter, "{:?} ({})", self.name, sides.join("x"))
    }
}
