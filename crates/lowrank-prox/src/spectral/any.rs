use lowrank_core::Real;
use nalgebra::{DMatrixView, DMatrixViewMut};

use super::values::{replace, singular_values};
use crate::{Dual, Error, Prox};

/// Any penalty, applied to the column of singular values: `f(U S V') = g(diagonal of S)`.
///
/// Its operator is `U prox_g(S) V'`. `g` must ignore the order and the signs of the entries, as
/// [`Scad`](crate::Scad), [`Huber`](crate::Huber) and [`LInfNorm`](crate::LInfNorm) do.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OnSingularValues<P>(pub P);

impl<T: Real, P: Prox<T>> Prox<T> for OnSingularValues<P> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        self.0.value(&singular_values(matrix)?)
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        replace(matrix, out, |values| self.0.prox(values, step))
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        self.0.dual(singular_values(point)?.as_view())
    }

    fn is_convex(&self) -> bool {
        self.0.is_convex()
    }
}
