use lowrank_core::{Real, check};
use lowrank_linalg::{eigh_leading, frobenius_norm, gram, scale_columns, transposed};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::prox::indicator;
use crate::{Error, Prox};

/// The constraint that a square matrix is symmetric and positive semidefinite.
///
/// Its operator takes the symmetric part, and sets its negative eigenvalues to 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PsdCone;

impl<T: Real> Prox<T> for PsdCone {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        let distance = frobenius_norm(&(self.prox(matrix, T::one())? - matrix));
        Ok(indicator(distance, frobenius_norm(matrix)))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        _: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        check::finite("the matrix", matrix)?;
        check::shape("the matrix", (matrix.nrows(), matrix.nrows()), matrix.shape())?;
        let positive = |values: &[T]| values.partition_point(|&value| value > T::zero());
        let eigen = eigh_leading(&((matrix.transpose() + matrix) / T::of(2.0)), positive)?;
        let half = scale_columns(eigen.vectors, eigen.values.iter().map(|value| value.sqrt()));
        out.copy_from(&gram(transposed(&half)));
        Ok(())
    }

    fn is_convex(&self) -> bool {
        true
    }
}
