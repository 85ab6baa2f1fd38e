use lowrank_core::{Real, check};
use lowrank_linalg::largest_entry;
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::passes::{mapped, update_entries};
use crate::prox::{check_range, indicator};
use crate::{Error, Prox};

/// The conjugate of a convex penalty: `f*(Y) = the largest <Y, X> - f(X)`.
///
/// Its operator is `M - step prox_f(M / step, 1 / step)`, by Moreau's identity, through one matrix
/// of scratch space. The step must be above 0. Its value needs the penalty's [`Prox::dual`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias("fenchel", "moreau"))]
pub struct Conjugate<P>(pub P);

impl<T: Real, P: Prox<T>> Prox<T> for Conjugate<P> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        let dual = self.0.dual(matrix)?.ok_or(Error::NoConjugate)?;
        Ok(dual.value + indicator(T::one() - dual.scale, T::one()))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        check::positive("a conjugate's step", step)?;
        check::finite("the matrix", matrix)?;
        let largest = largest_entry(matrix).as_f64();
        if largest > 0.0 {
            check_range::<T>("the largest entry over the step", largest / step.as_f64())?;
        }
        check::positive("one over a conjugate's step", step.recip())?;
        let scaled = mapped(matrix, |_, entry| entry / step);
        self.0.apply_complement(scaled.as_view(), step.recip(), out.as_view_mut())?;
        update_entries(out, |_, entry| entry * step);
        Ok(())
    }

    fn is_convex(&self) -> bool {
        true
    }
}
