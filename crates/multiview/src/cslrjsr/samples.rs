use lowrank_core::{Error, Real};
use lowrank_linalg::{Operand, converted, lower_triangle, qr_triangle};
use nalgebra::DMatrix;

use super::Matrix;

/// One view's samples `X`.
///
/// If they outnumber their features, `X = T Q'` and only the square triangle `T` is kept. The codes
/// stay in the row space of `Q'`, and no norm in the objective sees that rotation. So the answer
/// is the same, and a round's cost does not grow with the samples.
pub(super) struct Samples<T: Real> {
    matrix: DMatrix<T>,
    is_triangle: bool,
}

impl Samples<f64> {
    pub fn new(samples: &Matrix) -> Result<Self, Error> {
        let is_triangle = samples.ncols() >= samples.nrows();
        let matrix = if is_triangle {
            qr_triangle(samples.transpose())?.transpose()
        } else {
            samples.clone()
        };
        Ok(Self { matrix, is_triangle })
    }

    pub fn single(&self) -> Samples<f32> {
        Samples { matrix: converted(&self.matrix), is_triangle: self.is_triangle }
    }
}

impl<T: Real> Samples<T> {
    pub fn factor(&self) -> Operand<'_, T> {
        if self.is_triangle { lower_triangle(&self.matrix) } else { (&self.matrix).into() }
    }

    pub fn count(&self) -> usize {
        self.matrix.ncols()
    }
}
