use lowrank_core::{Real, check};
use nalgebra::{DMatrixView, DMatrixViewMut};

use super::level::Level;
use crate::passes::{map_columns, max_columns, sum, sum_columns};
use crate::prox::indicator;
use crate::{Dual, Error, Prox};

/// The constraint that each column's entries are at least 0 and add up to `total`.
///
/// Its operator is `max(x - t, 0)`, at the level `t` that gives that total.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Simplex<T> {
    total: T,
}

impl<T: Real> Simplex<T> {
    /// `total` is above 0. For probabilities it is 1.
    pub fn new(total: T) -> Result<Self, Error> {
        check::positive("the total", total)?;
        Ok(Self { total })
    }
}

impl<T: Real> Prox<T> for Simplex<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        let off_total =
            max_columns(matrix, |column| (sum(column.iter().copied()) - self.total).abs());
        Ok(indicator(off_total.max(-matrix.min()), self.total))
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
                let level = Level::find(column, |x| x, self.total, out);
                out.iter_mut().zip(column).for_each(|(out, &x)| *out = level.excess(x));
            },
        )
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        let largest = |column: &[T]| column.iter().copied().fold(column[0], T::max);
        Ok(Dual::finite(sum_columns(self.total, point, largest)))
    }

    fn is_convex(&self) -> bool {
        true
    }
}
