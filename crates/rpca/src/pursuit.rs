//! ADMM for `f(L) + g(X - Z)` with `L = Z`, where `f` is the penalty and `g` the [`Loss`].
//!
//! The state is the multiplier `Y` and the target `Z + Y / rho`, which is what the step for `L`
//! reads. The threshold is `1 / rho`.

use lowrank_core::Real;
use lowrank_linalg::{add_scaled, column_of, dot, l2_norm, zeros};
use nalgebra::DMatrix;

use crate::ascent::{Ascent, Residuals};
use crate::data::Data;
use crate::loss::Loss;
use crate::pace::{Pace, Stage};
use crate::steps::LowRankStep;
use crate::{Error, Parts};

/// The multiplier is a difference of entries of `L` over the threshold. The threshold stops
/// falling where rounding would leave the multiplier fewer than three digits.
const MULTIPLIER_RESOLUTION: f64 = 1e3;

pub(crate) struct Pursuit<'a, T: Real> {
    pub data: &'a Data<'a, T>,
    pub loss: Loss<T>,
    pub step: &'a mut dyn LowRankStep<T>,
    pub pace: Pace,
    pub residuals: Residuals,
    low_rank: DMatrix<T>,
    multiplier: DMatrix<T>,
    target: DMatrix<T>,
}

impl<'a, T: Real> Pursuit<'a, T> {
    /// Starts from `L = 0` with the step for `Z`, which keeps the largest errors out of the first `L`.
    pub fn new(
        data: &'a Data<'a, T>,
        loss: Loss<T>,
        step: &'a mut dyn LowRankStep<T>,
        pace: Pace,
    ) -> Self {
        let (rows, columns) = data.shape();
        let [low_rank, mut multiplier, mut target] = [(); 3].map(|()| zeros(rows, columns));
        let threshold = T::of(pace.threshold);
        let first = Ascent { loss, threshold, next_threshold: threshold, relaxation: T::one() };
        let residuals = first.apply(data, &low_rank, &mut multiplier, &mut target);
        Self { data, loss, step, pace, residuals, low_rank, multiplier, target }
    }

    /// One round. The step for `L` may err by the share `step_error` of its size.
    pub fn round(&mut self, step_error: f64) -> Result<(), Error> {
        let threshold = T::of(self.pace.threshold);
        self.step.apply(&self.target, threshold, T::of(step_error), &mut self.low_rank)?;

        let next_threshold = T::of(self.next_threshold());
        let relaxation = T::of(self.pace.relaxation(&self.residuals));
        let ascent = Ascent { loss: self.loss, threshold, next_threshold, relaxation };
        self.residuals =
            ascent.apply(self.data, &self.low_rank, &mut self.multiplier, &mut self.target);
        self.pace.threshold = next_threshold.as_f64();
        Ok(())
    }

    fn next_threshold(&mut self) -> f64 {
        let Residuals { primal, multiplier, .. } = self.residuals;
        let norm = self.low_rank_norm();
        let mut next = self.pace.next(&self.residuals, &self.low_rank, &self.multiplier);
        // Far above everything but a few huge outliers, a threshold has nothing to decide.
        if 4.0 * (norm + primal) < next {
            next = next.min(self.pace.skip_to(4.0 * (norm + primal)));
        }
        if self.pace.stage != Stage::Closing {
            let resolved = MULTIPLIER_RESOLUTION * T::EPSILON.as_f64() * norm / multiplier;
            next = next.max(resolved.min(self.pace.threshold));
        }
        next.max(T::MIN_POSITIVE.as_f64())
    }

    /// Goes on more carefully, at a threshold that is higher by this `factor`.
    pub fn raise_threshold(&mut self, factor: f64) {
        let (old, new) = (T::of(self.pace.threshold), T::of(factor * self.pace.threshold));
        add_scaled(self.target.as_mut_slice(), new - old, self.multiplier.as_slice());
        self.pace.threshold = new.as_f64();
        self.pace.enter(self.pace.careful_stage());
    }

    pub fn low_rank_norm(&self) -> f64 {
        l2_norm(&self.step.values()).max(self.step.least_norm())
    }

    /// `f(L) + g(X - L)`.
    pub fn objective(&self) -> f64 {
        let mut residual = vec![T::zero(); self.low_rank.nrows()];
        let loss = (0..self.low_rank.ncols()).map(|at| {
            let x = self.data.column(at);
            residual.copy_from_slice(x.values);
            add_scaled(&mut residual, -T::one(), column_of(self.low_rank.as_view(), at));
            x.hide(&mut residual);
            self.loss.value(&residual)
        });
        self.step.penalty() + loss.sum::<f64>()
    }

    /// The dual objective at the multiplier, once that is scaled to be feasible. No `L` has a lower
    /// objective. A problem that is not convex has no such bound.
    pub fn lower_bound(&self) -> Result<Option<f64>, Error> {
        let nearby = self.step.nearby_multiplier(&self.multiplier);
        let multiplier = nearby.as_ref().unwrap_or(&self.multiplier);
        Ok(self.step.conjugate(multiplier)?.map(|conjugate| {
            let along =
                |at| dot(self.data.column(at).values, column_of(multiplier.as_view(), at)).as_f64();
            let alignment: f64 = (0..self.multiplier.ncols()).map(along).sum();
            // A nearby multiplier is no longer than this.
            let norm = self.residuals.multiplier / conjugate.divisor;
            let noise = self.loss.noise_level.as_f64() * norm * norm / 2.0;
            alignment / conjugate.divisor - noise - conjugate.value
        }))
    }

    /// How many observed entries other than 0 count as free of outliers.
    pub fn inliers(&self) -> usize {
        let in_column = |at| {
            let multiplier = column_of(self.multiplier.as_view(), at);
            let outlying = self.loss.outlying_size(multiplier);
            let pairs = multiplier.iter().zip(self.data.column(at).values);
            pairs.filter(|(y, x)| (y.abs() < outlying) & !x.is_zero()).count()
        };
        (0..self.multiplier.ncols()).map(in_column).sum()
    }

    /// `L` and `S`. Unless it `is_dense`, `S` is zero wherever the multiplier marks no outlier.
    pub fn into_parts(self, is_dense: bool) -> Parts<T> {
        let Self { data, loss, low_rank, multiplier, target: mut sparse, .. } = self;
        for (at, out) in sparse.as_mut_slice().chunks_exact_mut(low_rank.nrows()).enumerate() {
            let [l, y] = [&low_rank, &multiplier].map(|matrix| column_of(matrix.as_view(), at));
            let (x, outlying) =
                (data.column(at), if is_dense { T::zero() } else { loss.outlying_size(y) });
            for (((out, &x), &l), &y) in out.iter_mut().zip(x.values).zip(l).zip(y) {
                *out = if y.abs() >= outlying { x - l - loss.noise_level * y } else { T::zero() };
            }
            x.hide(out);
        }
        Parts { low_rank, sparse }
    }
}
