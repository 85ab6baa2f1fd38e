use lowrank_core::{Real, check};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::prox::check_call;
use crate::{Error, Prox};

/// The l1 norm, `f(X) = weight * (sum of the entries' sizes)`, which favours few entries.
///
/// Its operator is soft thresholding: `sign(x) max(|x| - step weight, 0)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct L1Norm<T> {
    weight: T,
}

impl<T: Real> L1Norm<T> {
    /// The l1 norm times a `weight` of at least 0.
    pub fn new(weight: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        Ok(Self { weight })
    }
}

impl<T: Real> Prox<T> for L1Norm<T> {
    fn value<'a>(&self, matrix: impl Into<DMatrixView<'a, T>>) -> Result<T, Error> {
        let matrix = matrix.into();
        check::data("the matrix", matrix)?;
        Ok(self.weight * T::of(matrix.iter().map(|entry| entry.abs().as_f64()).sum()))
    }

    fn prox_into<'a, 'o>(
        &self,
        matrix: impl Into<DMatrixView<'a, T>>,
        step: T,
        out: impl Into<DMatrixViewMut<'o, T>>,
    ) -> Result<(), Error> {
        let (matrix, mut out) = (matrix.into(), out.into());
        check_call(matrix, step, &out)?;
        check::finite("the matrix", matrix)?;
        let threshold = step * self.weight;
        for (mut out, column) in out.column_iter_mut().zip(matrix.column_iter()) {
            for (out, &entry) in out.as_mut_slice().iter_mut().zip(column.as_slice()) {
                *out = entry - entry.min(threshold).max(-threshold);
            }
        }
        Ok(())
    }
}
