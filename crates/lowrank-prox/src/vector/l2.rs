use lowrank_core::{Real, check};
use lowrank_linalg::l2_norm;
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::passes::{map_columns, max_columns, sum_columns};
use crate::{Dual, Error, L2Ball, Prox};

/// The Euclidean norm of each column: `f(x) = weight |x|`, not squared.
///
/// Its operator scales a column by `max(1 - step weight / |x|, 0)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct L2Norm<T> {
    weight: T,
}

impl<T: Real> L2Norm<T> {
    /// The norm times a `weight` λ of at least 0.
    pub fn new(weight: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        Ok(Self { weight })
    }
}

/// The factor that takes `threshold` off a `norm`.
#[inline(always)]
pub(crate) fn shrinkage<T: Real>(norm: T, threshold: T) -> T {
    if norm > threshold { T::one() - threshold / norm } else { T::zero() }
}

impl<T: Real> Prox<T> for L2Norm<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(sum_columns(self.weight, matrix, l2_norm))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        map_columns(
            matrix,
            out,
            #[inline(always)]
            |_, column, out| {
                let factor = shrinkage(l2_norm(column), step * self.weight);
                out.iter_mut().zip(column).for_each(|(out, &x)| *out = x * factor);
            },
        )
    }

    fn apply_complement(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        L2Ball::new((step * self.weight).min(T::MIN_POSITIVE.recip()))?.apply(matrix, step, out)
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(Dual::of_norm(self.weight, max_columns(point, l2_norm)))
    }

    fn is_convex(&self) -> bool {
        true
    }
}
