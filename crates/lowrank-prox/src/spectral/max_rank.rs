use lowrank_core::Real;
use nalgebra::{DMatrixView, DMatrixViewMut};

use super::values::{replace, singular_values};
use crate::prox::indicator;
use crate::{Error, Prox};

/// The constraint that the rank is at most this. It is not convex.
///
/// Its operator keeps that many terms of the SVD.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(alias("truncated_svd"))]
pub struct MaxRank(pub usize);

impl<T: Real> Prox<T> for MaxRank {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        let values = singular_values(matrix)?;
        Ok(indicator(values.get(self.0).copied().unwrap_or_default(), values[0]))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        _: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        let cut = |at, _, value| if at < self.0 { value } else { T::zero() };
        replace(matrix, out, |values| Ok(values.map_with_location(cut)))
    }
}
