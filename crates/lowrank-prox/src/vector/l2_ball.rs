use lowrank_core::{Real, check};
use lowrank_linalg::l2_norm;
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::passes::{max_columns, scale_by_norm, sum_columns};
use crate::prox::indicator;
use crate::{Dual, Error, Prox};

/// The constraint that each column's length is at most `radius`.
///
/// Its operator scales a column by `min(radius / |x|, 1)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct L2Ball<T> {
    radius: T,
}

impl<T: Real> L2Ball<T> {
    /// `radius` is at least 0.
    pub fn new(radius: T) -> Result<Self, Error> {
        check::non_negative("the radius", radius)?;
        Ok(Self { radius })
    }
}

impl<T: Real> Prox<T> for L2Ball<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(indicator(max_columns(matrix, l2_norm) - self.radius, self.radius))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        _: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        scale_by_norm(matrix, out, |length| {
            if length > self.radius { self.radius / length } else { T::one() }
        })
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(Dual::finite(self.radius * sum_columns(point, l2_norm)))
    }
}
