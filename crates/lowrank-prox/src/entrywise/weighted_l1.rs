use lowrank_core::{Input, Real, check};
use lowrank_linalg::{clip, soft_threshold};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::passes::{columns, map_columns, map_entries, sum};
use crate::{Dual, Error, Prox};

/// The l1 norm with a weight for each entry: `f(X) = sum of W_ij |X_ij|`.
///
/// Its operator soft-thresholds each entry at `step W_ij`.
#[derive(Debug, Clone, PartialEq)]
pub struct WeightedL1<T: Real> {
    weights: DMatrix<T>,
}

impl<T: Real> WeightedL1<T> {
    /// The `weights` are at least 0, and have the shape of the matrices to come.
    pub fn new<'a>(weights: impl Into<Input<'a, T>>) -> Result<Self, Error> {
        let weights = weights.into().into_owned();
        check::data("the weights", weights.as_view())?;
        check::non_negative("each weight", weights.min())?;
        Ok(Self { weights })
    }

    fn check(&self, matrix: DMatrixView<'_, T>) -> Result<(), Error> {
        Ok(check::shape("the matrix", self.weights.shape(), matrix.shape())?)
    }
}

impl<T: Real> Prox<T> for WeightedL1<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        self.check(matrix)?;
        Ok(sum(columns(matrix).flatten().zip(self.weights.as_slice()).map(|(x, &w)| w * x.abs())))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.check(matrix)?;
        map_columns(
            matrix,
            out,
            #[inline(always)]
            |at, column, out| {
                let weights = &self.weights.as_slice()[at * column.len()..];
                for ((out, &x), &weight) in out.iter_mut().zip(column).zip(weights) {
                    *out = soft_threshold(x, step * weight);
                }
            },
        )
    }

    fn apply_complement(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.check(matrix)?;
        map_entries(matrix, out, |at, x| clip(x, step * self.weights[at]))
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        self.check(point)?;
        let ratios = columns(point)
            .flatten()
            .zip(self.weights.as_slice())
            .map(|(y, &weight)| y.abs() / weight);
        let norm = ratios.fold(T::zero(), T::max);
        Ok(Dual::of_norm(T::one(), norm).filter(|_| self.weights.min() > T::zero()))
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn tie_rows(&self, _: &mut [f64]) {}

    fn apply_by_row(
        &self,
        matrix: DMatrixView<'_, T>,
        steps: &[T],
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.check(matrix)?;
        map_entries(matrix, out, |at, x| soft_threshold(x, steps[at.0] * self.weights[at]))
    }
}
