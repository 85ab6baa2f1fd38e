use lowrank_core::{Input, Real, check};
use lowrank_linalg::frobenius_norm;
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::passes::{inner_product, mapped, update_entries};
use crate::{Dual, Error, Prox};

/// A centre that is this many times an entry hides its digits.
const FAR: f64 = 64.0;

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
    pub fn new<'a>(centre: impl Into<Input<'a, T>>, penalty: P) -> Result<Self, Error> {
        let centre = centre.into().into_owned();
        check::data("the centre", centre.as_view())?;
        Ok(Self { centre, penalty })
    }

    fn departure(&self, matrix: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        check::shape("the matrix", self.centre.shape(), matrix.shape())?;
        Ok(mapped(matrix, |at, entry| entry - self.centre[at]))
    }
}

impl<T: Real, P: Prox<T>> Prox<T> for Translated<T, P> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        let departure = self.departure(matrix)?;
        let value = self.penalty.value(&departure)?;
        if value.is_finite() {
            return Ok(value);
        }
        // A constraint may be missed only because adding the centre rounded the point.
        let nearest = self.penalty.prox(&departure, T::zero());
        let rounding = T::of(2.0) * T::EPSILON * frobenius_norm(&self.centre);
        match nearest {
            Ok(nearest) if frobenius_norm(&nearest - departure) <= rounding => {
                self.penalty.value(nearest)
            }
            _ => Ok(value),
        }
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        let departure = self.departure(matrix)?;
        self.penalty.apply(departure.as_view(), step, out.as_view_mut())?;
        update_entries(out.as_view_mut(), |at, entry| entry + self.centre[at]);

        // An entry that stays far from its centre has lost its digits in that sum.
        let is_far = |at: (usize, usize), answer: T| {
            self.centre[at].abs() > T::of(FAR) * answer.abs().max(matrix[at].abs())
        };
        let mut positions =
            (0..out.ncols()).flat_map(|at| (0..matrix.nrows()).map(move |row| (row, at)));
        if positions.any(|at| is_far(at, out[at])) {
            let mut taken = departure.clone();
            self.penalty.apply_complement(departure.as_view(), step, taken.as_view_mut())?;
            update_entries(
                out,
                |at, entry| if is_far(at, entry) { matrix[at] - taken[at] } else { entry },
            );
        }
        Ok(())
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        check::shape("the matrix", self.centre.shape(), point.shape())?;
        let tilt = T::of(inner_product(point, self.centre.as_view()));
        Ok(self
            .penalty
            .dual(point)?
            .map(|dual| Dual { value: dual.value + dual.scale * tilt, ..dual }))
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
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.penalty.apply_by_row(self.departure(matrix)?.as_view(), steps, out.as_view_mut())?;
        update_entries(out, |at, entry| entry + self.centre[at]);
        Ok(())
    }
}
