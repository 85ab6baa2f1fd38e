use std::sync::OnceLock;

use lowrank_core::{Input, Real, check};
use lowrank_linalg::{
    Svd, add_product, add_scaled, column_of, estimate_spectral_norm, leading_svd, product,
    product_into, scale_rows, transposed, vectorised,
};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};
use rayon::prelude::*;

use crate::{Dual, Error, Prox, Smooth};

/// A point with fewer than one entry in this many is multiplied entry by entry.
const SPARSE: usize = 5;
/// The entries of the design, over all targets, that are worth a thread.
const TASK: usize = 1 << 21;

/// The loss `|A X - B|^2 / 2`, for a design `A` and targets `B`.
///
/// It is [`Smooth`], and also a [`Prox`]. For the operator it decomposes `A` once, after which any
/// step costs a few products.
#[derive(Debug, Clone)]
pub struct LeastSquares<'a, T: Real> {
    design: Input<'a, T>,
    targets: Input<'a, T>,
    /// `A = U S V'`, and `S U'B`.
    #[allow(clippy::type_complexity, reason = "a pair, used once")]
    factors: OnceLock<Result<(Svd<T>, DMatrix<T>), Error>>,
}

impl<'a, T: Real> LeastSquares<'a, T> {
    /// Both matrices have a row for each equation.
    pub fn new(
        design: impl Into<Input<'a, T>>,
        targets: impl Into<Input<'a, T>>,
    ) -> Result<Self, Error> {
        let (design, targets) = (design.into(), targets.into());
        check::data("the design", design.view())?;
        check::data("the targets", targets.view())?;
        check::size("the targets' row count", design.view().nrows(), targets.view().nrows())?;
        Ok(Self { design, targets, factors: OnceLock::new() })
    }

    /// Zeros in the shape of `X`: the usual start.
    pub fn origin(&self) -> DMatrix<T> {
        DMatrix::zeros(self.design.view().ncols(), self.targets.view().ncols())
    }

    fn check(&self, point: DMatrixView<'_, T>) -> Result<(), Error> {
        Ok(check::shape(
            "the point",
            (self.design.view().ncols(), self.targets.view().ncols()),
            point.shape(),
        )?)
    }

    /// `A X - B`.
    fn misfit(&self, point: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        self.check(point)?;
        let in_use = |at| column_of(point, at).iter().filter(|entry| !entry.is_zero()).count();
        if (0..point.ncols()).map(in_use).sum::<usize>() * SPARSE > point.len() {
            return Ok(product(self.design.view(), point)? - self.targets.view());
        }
        let mut misfit = -self.targets.view();
        let columns = misfit.as_mut_slice().par_chunks_exact_mut(self.design.view().nrows());
        columns.with_min_len(TASK / self.design.view().len() + 1).enumerate().for_each(
            |(at, out)| {
                vectorised(
                    #[inline(always)]
                    || {
                        for (used, &weight) in column_of(point, at).iter().enumerate() {
                            if !weight.is_zero() {
                                add_scaled(out, weight, column_of(self.design.view(), used));
                            }
                        }
                    },
                );
            },
        );
        Ok(misfit)
    }

    fn decompose(&self) -> Result<(Svd<T>, DMatrix<T>), Error> {
        let factors = leading_svd(self.design.view(), usize::MAX)?;
        let pull = product(transposed(&factors.left), self.targets.view())?;
        let pull = scale_rows(pull, factors.values.as_slice());
        Ok((factors, pull))
    }
}

impl<T: Real> Smooth<T> for LeastSquares<'_, T> {
    fn loss(&self, point: &DMatrix<T>) -> Result<T, Error> {
        self.evaluate(point.as_view())
    }

    fn gradient_into(&self, point: &DMatrix<T>, out: &mut DMatrix<T>) -> Result<(), Error> {
        Ok(product_into(out, transposed(self.design.view()), &self.misfit(point.as_view())?)?)
    }

    fn curvature(&self) -> Result<T, Error> {
        Ok((estimate_spectral_norm(self.design.view())? * T::of(1.02)).powi(2))
    }

    /// The dual objective at the residual, scaled to be feasible.
    fn lower_bound(&self, point: &DMatrix<T>, penalty: &dyn Prox<T>) -> Result<Option<T>, Error> {
        let residual = -self.misfit(point.as_view())?;
        let dual = penalty.dual(product(transposed(self.design.view()), &residual)?.as_view())?;
        Ok(dual.map(|Dual { scale, value }| {
            scale
                * (residual.dot(&self.targets.view())
                    - scale * residual.norm_squared() / T::of(2.0))
                - value
        }))
    }
}

impl<T: Real> Prox<T> for LeastSquares<'_, T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(self.misfit(matrix)?.norm_squared() / T::of(2.0))
    }

    /// `M + V step / (1 + step S^2) (S U'B - S^2 V'M)`.
    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.check(matrix)?;
        check::finite("the matrix", matrix)?;
        let (Svd { values, right, .. }, pull) =
            self.factors.get_or_init(|| self.decompose()).as_ref().map_err(Clone::clone)?;
        let squares = values.map(|value| value * value);
        let downhill = pull - scale_rows(product(transposed(right), matrix)?, squares.as_slice());
        let damping = squares.map(|square| step / (T::one() + step * square));
        out.copy_from(&matrix);
        Ok(add_product(out, T::one(), right, &scale_rows(downhill, damping.as_slice()))?)
    }
}
