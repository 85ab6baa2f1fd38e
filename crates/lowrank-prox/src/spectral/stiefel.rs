use lowrank_core::Real;
use lowrank_linalg::polar;
use nalgebra::{DMatrixView, DMatrixViewMut};

use super::values::singular_values;
use crate::prox::indicator;
use crate::{Error, Prox};

/// The constraint that the columns are orthonormal, or the rows of a wide matrix. It is not convex.
///
/// Its operator is the polar factor `U V'`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(alias("procrustes", "polar"))]
pub struct Stiefel;

impl<T: Real> Prox<T> for Stiefel {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(indicator(singular_values(matrix)?.add_scalar(-T::one()).amax(), T::one()))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        _: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        out.copy_from(&polar(matrix)?);
        Ok(())
    }
}
