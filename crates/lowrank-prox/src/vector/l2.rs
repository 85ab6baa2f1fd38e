use lowrank_core::{Real, check};
use lowrank_linalg::l2_norm;
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::passes::{max_columns, scale_by_norm, sum_columns};
use crate::{Dual, Error, Prox};

/// The length of each column: `f(x) = weight |x|`, not squared.
///
/// Its operator scales a column by `max(1 - step weight / |x|, 0)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct L2Norm<T> {
    weight: T,
}

impl<T: Real> L2Norm<T> {
    /// The length times a `weight` of at least 0.
    pub fn new(weight: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        Ok(Self { weight })
    }
}

/// The factor that takes `threshold` off a `length`.
#[inline(always)]
pub(crate) fn shrinkage<T: Real>(length: T, threshold: T) -> T {
    if length > threshold { T::one() - threshold / length } else { T::zero() }
}

impl<T: Real> Prox<T> for L2Norm<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(self.weight * sum_columns(matrix, l2_norm))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        scale_by_norm(matrix, out, |length| shrinkage(length, step * self.weight))
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(Dual::of_norm(self.weight, max_columns(point, l2_norm)))
    }
}
