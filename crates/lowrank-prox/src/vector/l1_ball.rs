use lowrank_core::{Real, check};
use lowrank_linalg::{l1_norm, linf_norm};
use nalgebra::{DMatrixView, DMatrixViewMut};

use super::level::Level;
use crate::passes::{map_columns, max_columns, sum_columns};
use crate::prox::indicator;
use crate::{Dual, Error, Prox};

/// The constraint that each column's l1 norm is at most `radius`.
///
/// Its operator leaves a column inside alone, and soft-thresholds any other onto the surface.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct L1Ball<T> {
    radius: T,
}

impl<T: Real> L1Ball<T> {
    /// `radius` is at least 0.
    pub fn new(radius: T) -> Result<Self, Error> {
        check::non_negative("the radius", radius)?;
        Ok(Self { radius })
    }
}

impl<T: Real> Prox<T> for L1Ball<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(indicator(max_columns(matrix, l1_norm) - self.radius, self.radius))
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
                if l1_norm(column) <= self.radius {
                    return out.copy_from_slice(column);
                }
                let level = Level::find(column, |x: T| x.abs(), self.radius, out);
                for (out, &x) in out.iter_mut().zip(column) {
                    *out = level.excess(x.abs()).copysign(x);
                }
            },
        )
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(Dual::finite(sum_columns(self.radius, point, linf_norm)))
    }

    fn is_convex(&self) -> bool {
        true
    }
}
