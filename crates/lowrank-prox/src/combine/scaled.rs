use lowrank_core::{Real, check};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::passes::mapped;
use crate::prox::check_range;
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

    fn scaled(&self, step: T) -> Result<T, Error> {
        if !step.is_zero() {
            check_range::<T>("the factor times the step", self.factor.as_f64() * step.as_f64())?;
        }
        Ok(self.factor * step)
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
        self.penalty.prox_into(matrix, self.scaled(step)?, out)
    }

    fn apply_complement(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.penalty.apply_complement(matrix, self.scaled(step)?, out)
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        let dual = self.penalty.dual(mapped(point, |_, entry| entry / self.factor).as_view())?;
        Ok(dual.map(|dual| Dual { value: self.factor * dual.value, ..dual }))
    }

    fn is_convex(&self) -> bool {
        self.penalty.is_convex()
    }

    fn tie_rows(&self, scales: &mut [f64]) {
        self.penalty.tie_rows(scales);
    }

    fn apply_by_row(
        &self,
        matrix: DMatrixView<'_, T>,
        steps: &[T],
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        let steps: Result<Vec<T>, _> = steps.iter().map(|&step| self.scaled(step)).collect();
        self.penalty.apply_by_row(matrix, &steps?, out)
    }
}
