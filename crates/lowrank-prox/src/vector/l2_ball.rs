use lowrank_core::{Real, check};
use lowrank_linalg::l2_norm;
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::passes::{map_columns, max_columns, sum_columns};
use crate::prox::indicator;
use crate::{Dual, Error, Prox};

/// The constraint that each column's Euclidean norm is at most `radius`.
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
        map_columns(
            matrix,
            out,
            #[inline(always)]
            |_, column, out| {
                let norm = l2_norm(column);
                let factor = if norm > self.radius { self.radius / norm } else { T::one() };
                let entries = out.iter_mut().zip(column);
                if factor >= T::MIN_POSITIVE {
                    entries.for_each(|(out, &x)| *out = x * factor);
                } else {
                    // The factor underflows, though the answer need not.
                    entries.for_each(|(out, &x)| *out = x / norm * self.radius);
                }
            },
        )
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(Dual::finite(sum_columns(self.radius, point, l2_norm)))
    }

    fn is_convex(&self) -> bool {
        true
    }
}
