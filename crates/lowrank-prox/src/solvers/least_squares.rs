use std::borrow::Cow;
use std::sync::OnceLock;

use lowrank_core::{Input, Real, Work, check, threads};
use lowrank_linalg::{
    add_scaled, column_of, estimate_spectral_norm, frobenius_norm, l2_norm, product, product_into,
    scaled_copy, transposed, vectorised,
};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use super::factorised::Factorised;
use crate::passes::{columns, inner_product};
use crate::prox::is_in_range;
use crate::{Dual, Error, Prox, Smooth};

/// A point with fewer than one entry in this many is multiplied entry by entry.
const SPARSE: usize = 5;
/// Columns whose norms differ by more than this factor are evened out for the solvers.
const UNEVEN: f64 = 4.0;

/// The loss `|A X - B|^2 / 2`, for a design `A` and targets `B`.
///
/// It is [`Smooth`], and also a [`Prox`]. For the operator it decomposes `A` once, in `f64`, after
/// which any step costs two products.
#[derive(Debug, Clone)]
pub struct LeastSquares<'a, T: Real> {
    design: Input<'a, T>,
    targets: Input<'a, T>,
    /// The Frobenius norms of the two.
    norms: [f64; 2],
    factorised: OnceLock<Factorised>,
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
        let norms = [&design, &targets].map(|matrix| frobenius_norm(matrix.view()).as_f64());
        Ok(Self { design, targets, norms, factorised: OnceLock::new() })
    }

    /// Zeros in the shape of `X`: the usual start.
    pub fn origin(&self) -> DMatrix<T> {
        DMatrix::zeros(self.design.view().ncols(), self.targets.view().ncols())
    }

    pub(super) fn check(&self, point: DMatrixView<'_, T>) -> Result<(), Error> {
        let shape = (self.design.view().ncols(), self.targets.view().ncols());
        Ok(check::shape("the point", shape, point.shape())?)
    }

    /// Whether the loss and its gradient can be computed in `T` down to rounding level.
    pub(super) fn has_squares_in_range(&self) -> bool {
        let fits = |norm: f64| is_in_range::<T>(norm * norm);
        self.norms.iter().all(|&norm| norm == 0.0 || fits(norm) && fits(norm * T::EPSILON.as_f64()))
    }

    pub(super) fn is_tall(&self) -> bool {
        self.design.view().nrows() >= self.design.view().ncols()
    }

    /// About how many gradients take as long as the factorisation.
    pub(super) fn rounds_per_factorisation(&self) -> usize {
        let (rows, columns) = self.design.view().shape();
        // A product with few targets is bound by memory, and takes as long as one with more.
        4 * rows.min(columns) / self.targets.view().ncols().max(8)
    }

    /// The factorisation for a solver, with the columns as even as `penalty` allows.
    pub(super) fn factorised_for(
        &self,
        penalty: &dyn Prox<T>,
    ) -> Result<Cow<'_, Factorised>, Error> {
        // A few steep directions slow ADMM far less than a few flat ones. So coupled rows take
        // the scale of their smallest column.
        let inverse = |norm: f64| if norm > 0.0 { norm.recip() } else { 0.0 };
        let norms = columns(self.design.view()).map(|column| l2_norm(column).as_f64());
        let mut scales = Vec::from_iter(norms.map(inverse));
        penalty.tie_rows(&mut scales);
        scales.iter_mut().for_each(|scale| *scale = inverse(*scale));
        let largest = scales.iter().copied().fold(0.0, f64::max);
        // A row's step is divided by its scale's square, and has to stay within the range.
        let least = T::MIN_POSITIVE.as_f64().sqrt().sqrt();
        for scale in &mut scales {
            *scale = if *scale == 0.0 { 1.0 } else { least.max(*scale / largest) };
        }
        if scales.iter().all(|scale| scale * UNEVEN >= 1.0) {
            return self.factorised().map(Cow::Borrowed);
        }
        Factorised::new(self.design.view(), self.targets.view(), Some(scales)).map(Cow::Owned)
    }

    /// The work is done outside the lock, where a thread that waits for it could deadlock the
    /// pool. Threads that come together may each do it.
    fn factorised(&self) -> Result<&Factorised, Error> {
        if let Some(known) = self.factorised.get() {
            return Ok(known);
        }
        let fresh = Factorised::new(self.design.view(), self.targets.view(), None)?;
        Ok(self.factorised.get_or_init(|| fresh))
    }

    /// `A X - B`.
    fn residual(&self, point: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        self.check(point)?;
        let design = self.design.view();
        let mut residual = scaled_copy(self.targets.view(), -T::one());
        let in_use = |column: &[T]| column.iter().filter(|entry| !entry.is_zero()).count();
        let used: usize = columns(point).map(in_use).sum();
        if used * SPARSE > point.len() {
            return Ok(product(design, point)? + residual);
        }
        let work = Work::multiply_adds(used * SPARSE * design.nrows());
        let share = point.ncols().div_ceil(work.threads());
        let shares = residual.as_mut_slice().chunks_mut(share * design.nrows());
        threads::map(shares.zip((0..).step_by(share)), |(own, first)| {
            vectorised(
                #[inline(always)]
                || {
                    for (out, at) in own.chunks_mut(design.nrows()).zip(first..) {
                        for (atom, &weight) in column_of(point, at).iter().enumerate() {
                            if !weight.is_zero() {
                                add_scaled(out, weight, column_of(design, atom));
                            }
                        }
                    }
                },
            );
        });
        Ok(residual)
    }
}

impl<T: Real> Smooth<T> for LeastSquares<'_, T> {
    fn loss(&self, point: &DMatrix<T>) -> Result<T, Error> {
        self.evaluate(point.as_view())
    }

    fn gradient_into(&self, point: &DMatrix<T>, out: &mut DMatrix<T>) -> Result<(), Error> {
        product_into(out, transposed(self.design.view()), &self.residual(point.as_view())?)
    }

    fn lipschitz_constant(&self) -> Result<T, Error> {
        Ok((estimate_spectral_norm(self.design.view())? * T::of(1.02)).powi(2))
    }

    /// The dual objective at the residual, scaled to be feasible.
    fn lower_bound(&self, point: &DMatrix<T>, penalty: &dyn Prox<T>) -> Result<Option<T>, Error> {
        let multiplier = -self.residual(point.as_view())?;
        let correlations = product(transposed(self.design.view()), &multiplier)?;
        Ok(penalty.dual(correlations.as_view())?.map(|Dual { scale, value }| {
            let (scale, multiplier) = (scale.as_f64(), multiplier.as_view());
            let [linear, square] =
                [self.targets.view(), multiplier].map(|it| inner_product(multiplier, it));
            T::of(scale * (linear - scale * square / 2.0) - value.as_f64())
        }))
    }

    fn as_least_squares(&self) -> Option<&LeastSquares<'_, T>> {
        Some(self)
    }
}

impl<T: Real> Prox<T> for LeastSquares<'_, T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        let norm = frobenius_norm(self.residual(matrix)?);
        Ok(norm / T::of(2.0) * norm)
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.check(matrix)?;
        check::finite("the matrix", matrix)?;
        self.factorised()?.apply(matrix, step.as_f64(), out)
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn as_least_squares(&self) -> Option<&LeastSquares<'_, T>> {
        Some(self)
    }
}
