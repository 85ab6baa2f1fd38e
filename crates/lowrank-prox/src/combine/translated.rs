use lowrank_core::{Real, check};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::{Dual, Error, Prox};

/// A penalty on the departure from a centre, `f(X - C)`.
///
/// Its operator is `C + prox_f(M - C)`, through one matrix of scratch space.
#[derive(Debug, Clone, PartialEq)]
pub struct Translated<T: Real, P> {
    centre: DMatrix<T>,
    penalty: P,
}

impl<T: Real, P: Prox<T>> Translated<T, P> {
    /// The `centre` has the shape of the matrices to come.
    pub fn new(centre: DMatrix<T>, penalty: P) -> Result<Self, Error> {
        check::data("the centre", centre.as_view())?;
        Ok(Self { centre, penalty })
    }

    fn departure(&self, matrix: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        check::shape("the matrix", self.centre.shape(), matrix.shape())?;
        Ok(matrix - &self.centre)
    }
}

impl<T: Real, P: Prox<T>> Prox<T> for Translated<T, P> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        self.penalty.value(&self.departure(matrix)?)
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.penalty.prox_into(&self.departure(matrix)?, step, &mut out)?;
        out += &self.centre;
        Ok(())
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        check::shape("the matrix", self.centre.shape(), point.shape())?;
        let tilt = point.dot(&self.centre);
        Ok(self
            .penalty
            .dual(point)?
            .map(|dual| Dual { value: dual.value + dual.scale * tilt, ..dual }))
    }
}
