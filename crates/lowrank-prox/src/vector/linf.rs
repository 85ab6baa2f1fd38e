use lowrank_core::{Real, check};
use lowrank_linalg::{clip, l1_norm, linf_norm};
use nalgebra::{DMatrixView, DMatrixViewMut};

use super::level::Level;
use crate::passes::{map_columns, max_columns, sum_columns};
use crate::{Dual, Error, Prox};

/// The l-infinity norm of each column: `f(x) = weight max |x_i|`.
///
/// Its operator clips the entries at the level that takes `step weight` off them in all.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LInfNorm<T> {
    weight: T,
}

impl<T: Real> LInfNorm<T> {
    /// The norm times a `weight` λ of at least 0.
    pub fn new(weight: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        Ok(Self { weight })
    }
}

impl<T: Real> Prox<T> for LInfNorm<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(sum_columns(self.weight, matrix, linf_norm))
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
                let level = Level::find(column, |x: T| x.abs(), step * self.weight, out);
                let bound = level.height().max(T::zero());
                out.iter_mut().zip(column).for_each(|(out, &x)| *out = clip(x, bound));
            },
        )
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(Dual::of_norm(self.weight, max_columns(point, l1_norm)))
    }

    fn is_convex(&self) -> bool {
        true
    }
}
