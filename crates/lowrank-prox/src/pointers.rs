//! References and boxes, as operators and losses.
//!
//! One implementation for every `&P` would overlap with that for every [`Entrywise`], so the types
//! are listed.

use lowrank_core::Real;
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::*;

impl<P: Entrywise> Entrywise for &P {
    type Real = P::Real;
    const IS_CONVEX: bool = P::IS_CONVEX;

    fn penalty(&self, x: P::Real) -> P::Real {
        P::penalty(self, x)
    }

    #[inline(always)]
    fn shrink(&self, x: P::Real, step: P::Real) -> P::Real {
        P::shrink(self, x, step)
    }

    fn complement(&self, x: P::Real, step: P::Real) -> P::Real {
        P::complement(self, x, step)
    }

    fn conjugate(&self) -> Option<(P::Real, impl Fn(P::Real) -> P::Real)> {
        P::conjugate(self)
    }
}

macro_rules! forward_prox {
    ($($pointer:ty $(where $inner:ident)?),+ $(,)?) => {$(
        impl<T: Real $(, $inner: Prox<T>)?> Prox<T> for $pointer {
            fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
                (**self).evaluate(matrix)
            }

            fn apply(
                &self,
                matrix: DMatrixView<'_, T>,
                step: T,
                out: DMatrixViewMut<'_, T>,
            ) -> Result<(), Error> {
                (**self).apply(matrix, step, out)
            }

            fn apply_complement(
                &self,
                matrix: DMatrixView<'_, T>,
                step: T,
                out: DMatrixViewMut<'_, T>,
            ) -> Result<(), Error> {
                (**self).apply_complement(matrix, step, out)
            }

            fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
                (**self).dual(point)
            }

            fn is_convex(&self) -> bool {
                Prox::<T>::is_convex(&**self)
            }

            fn tie_rows(&self, scales: &mut [f64]) {
                Prox::<T>::tie_rows(&**self, scales);
            }

            fn apply_by_row(
                &self,
                matrix: DMatrixView<'_, T>,
                steps: &[T],
                out: DMatrixViewMut<'_, T>,
            ) -> Result<(), Error> {
                (**self).apply_by_row(matrix, steps, out)
            }

            fn as_least_squares(&self) -> Option<&LeastSquares<'_, T>> {
                Prox::as_least_squares(&**self)
            }
        }
    )+};
}

forward_prox!(
    &(dyn Prox<T> + '_),
    Box<dyn Prox<T> + '_>,
    &Box<dyn Prox<T> + '_>,
    &Conjugate<P> where P,
    &GroupNorm<T>,
    &L1Ball<T>,
    &L2Ball<T>,
    &L2Norm<T>,
    &LInfNorm<T>,
    &LeastSquares<'_, T>,
    &MaxRank,
    &Nuclear<T>,
    &OnSingularValues<P> where P,
    &PsdCone,
    &Scaled<T, P> where P,
    &SeparableSum<'_, T>,
    &Simplex<T>,
    &SparseGroupNorm<T>,
    &Stiefel,
    &TotalVariation<T>,
    &Translated<T, P> where P,
    &WeightedL1<T>,
    &WeightedNuclear<T>,
);

macro_rules! forward_smooth {
    ($($pointer:ty),+) => {$(
        impl<T: Real, Loss: Smooth<T> + ?Sized> Smooth<T> for $pointer {
            fn loss(&self, point: &DMatrix<T>) -> Result<T, Error> {
                Loss::loss(self, point)
            }

            fn gradient_into(&self, point: &DMatrix<T>, out: &mut DMatrix<T>) -> Result<(), Error> {
                Loss::gradient_into(self, point, out)
            }

            fn lipschitz_constant(&self) -> Result<T, Error> {
                Loss::lipschitz_constant(self)
            }

            fn lower_bound(
                &self,
                point: &DMatrix<T>,
                penalty: &dyn Prox<T>,
            ) -> Result<Option<T>, Error> {
                Loss::lower_bound(self, point, penalty)
            }

            fn as_least_squares(&self) -> Option<&LeastSquares<'_, T>> {
                Loss::as_least_squares(self)
            }
        }
    )+};
}

forward_smooth!(&Loss, Box<Loss>);
