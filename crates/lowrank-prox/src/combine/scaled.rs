use lowrank_core::{Real, check};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::{Dual, Error, Prox};

/// A multiple of a penalty, `factor f(X)`. Its operator is that of `f` with the step `factor step`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scaled<T, P> {
    factor: T,
    penalty: P,
}

impl<T: Real, P: Prox<T>> Scaled<T, P> {
    /// `factor` is above 0.
    pub fn new(factor: T, penalty: P) -> Result<Self, Error> {
        check::positive("the factor", factor)?;
        Ok(Self { factor, penalty })
    }
}

impl<T: Real, P: Prox<T>> Prox<T> for Scaled<T, P> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(self.factor * self.penalty.evaluate(matrix)?)
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.penalty.prox_into(matrix, self.factor * step, out)
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        let dual = self.penalty.dual((point / self.factor).as_view())?;
        Ok(dual.map(|dual| Dual { value: self.factor * dual.value, ..dual }))
    }
}
