//! The inexact augmented Lagrangian iteration for `f(L) + weight |S|_1` with `L + S = X`.
//!
//! With penalty `mu`, the threshold is `1 / mu`. The multiplier `Y` is not stored: it is kept in
//! the target `M = X - S + Y / mu`, which is what the step for `L` reads.

use lowrank_core::{Iteration, Real, Stopping};
use lowrank_linalg::{dot, frobenius_norm, join_columns, vectorised};
use nalgebra::{DMatrix, DMatrixView};
use rayon::prelude::*;

use crate::steps::LowRankStep;
use crate::{Error, Parts};

/// The step for `L` may be off by this share of the last residual.
const STEP_ERROR: f64 = 0.02;
/// An `L` below this share of `X` no longer tightens the stopping test.
const SMALLEST_REFERENCE: f64 = 1e-3;
/// ADMM converges for any share below 0.618.
const OVERSHOOT: f64 = 0.3;
/// Entries that one thread updates at a time.
const TASK: usize = 1 << 15;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Schedule<T> {
    pub weight: T,
    /// In the first round.
    pub threshold: T,
    /// `Y / mu` starts as this multiple of `X`.
    pub first_multiplier: T,
    pub growth: T,
    pub stopping: Stopping,
}

pub(crate) struct Pursuit<'a, T: Real, Step> {
    data: DMatrixView<'a, T>,
    data_norm: T,
    parts: Parts<T>,
    target: DMatrix<T>,
    step: Step,
    schedule: Schedule<T>,
    threshold: T,
    residual: f64,
}

impl<T: Real, Step: LowRankStep<T>> Iteration for Pursuit<'_, T, Step> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let allowed = STEP_ERROR * self.residual.max(5.0 * self.schedule.stopping.tolerance);
        self.step.apply(&self.target, self.threshold, T::of(allowed), &mut self.parts.low_rank)?;
        let (gap, low_rank_norm) = self.update_sparse_part_and_multiplier();
        // The gap cannot fall below the rounding of X, however small L is.
        let smallest = 8.0 * T::EPSILON.as_f64() / self.schedule.stopping.tolerance;
        self.residual = gap / low_rank_norm.max(smallest).clamp(SMALLEST_REFERENCE, 1.0);
        Ok(self.residual)
    }

    fn objective(&self) -> Result<f64, Error> {
        let l1_norm: f64 = self.parts.sparse.as_slice().iter().map(|s| s.abs().as_f64()).sum();
        Ok(self.step.penalty() + self.schedule.weight.as_f64() * l1_norm)
    }
}

impl<'a, T: Real, Step: LowRankStep<T>> Pursuit<'a, T, Step> {
    /// Starts with the step for `S`, which keeps the largest errors out of the first `L`.
    pub fn new(data: DMatrixView<'a, T>, step: Step, schedule: Schedule<T>) -> Result<Self, Error> {
        let Schedule { weight, threshold, first_multiplier, .. } = schedule;
        let mut target = join_columns(&[data])?;
        let mut sparse = DMatrix::zeros(data.nrows(), data.ncols());
        for (target, sparse) in target.as_mut_slice().iter_mut().zip(sparse.as_mut_slice()) {
            let shifted = *target + *target * first_multiplier;
            *target = clip(shifted, weight * threshold);
            *sparse = shifted - *target;
        }
        let parts = Parts { low_rank: DMatrix::zeros(data.nrows(), data.ncols()), sparse };
        let data_norm = frobenius_norm(data).max(T::MIN_POSITIVE);
        Ok(Self { data, data_norm, parts, target, step, schedule, threshold, residual: 1.0 })
    }

    pub fn finish(self) -> (Parts<T>, Step) {
        (self.parts, self.step)
    }

    /// By what share the multiplier overshoots its step. At a high rank nothing is recovered
    /// exactly, and a longer step ends nearer the optimum.
    fn overshoot(&self) -> T {
        let is_high = 6 * self.step.rank() > self.data.nrows().min(self.data.ncols());
        if is_high { T::of(OVERSHOOT) } else { T::zero() }
    }

    /// In one pass: `S = soft(X - L + Y / mu, weight / mu)`, `Y += mu (X - L - S)`, the growth of
    /// `mu`, and the next target. Returns `|X - L - S|` and `|L|`, relative to `|X|`.
    fn update_sparse_part_and_multiplier(&mut self) -> (f64, f64) {
        let (bound, overshoot) = (self.schedule.weight * self.threshold, self.overshoot());
        let decay = self.schedule.growth.recip();
        self.threshold *= decay;
        let (data, rows, unit) = (self.data, self.data.nrows(), self.data_norm.recip());
        let Parts { low_rank, sparse } = &mut self.parts;
        let task = TASK.div_ceil(rows) * rows;
        let tasks = (self.target.as_mut_slice().par_chunks_mut(task))
            .zip(sparse.as_mut_slice().par_chunks_mut(task))
            .zip(low_rank.as_slice().par_chunks(task));
        let sums = tasks.enumerate().map(|(index, ((targets, sparse), low_rank))| {
            let (mut gaps, mut lows) = (vec![T::zero(); rows], vec![T::zero(); rows]);
            let columns = targets.chunks_exact_mut(rows).zip(sparse.chunks_exact_mut(rows));
            let mut sums = (0.0, 0.0);
            for (at, ((m, s), l)) in columns.zip(low_rank.chunks_exact(rows)).enumerate() {
                let x = data.column(index * task / rows + at);
                let x = &x.as_slice()[..rows];
                vectorised(
                    #[inline(always)]
                    || {
                        let (m, s, l) = (&mut m[..rows], &mut s[..rows], &l[..rows]);
                        let (gaps, lows) = (&mut gaps[..rows], &mut lows[..rows]);
                        for i in 0..rows {
                            let shifted = m[i] - l[i] + s[i];
                            let multiplier = clip(shifted, bound);
                            s[i] = shifted - multiplier;
                            let gap = x[i] - s[i] - l[i];
                            m[i] = x[i] - s[i] + (multiplier + overshoot * gap) * decay;
                            (gaps[i], lows[i]) = (gap * unit, l[i] * unit);
                        }
                        sums.0 += dot(gaps, gaps).as_f64();
                        sums.1 += dot(lows, lows).as_f64();
                    },
                );
            }
            sums
        });
        // Added in order, so that the threads' timing cannot change the rounding.
        let (gaps, lows): (Vec<f64>, Vec<f64>) = sums.unzip();
        (gaps.iter().sum::<f64>().sqrt(), lows.iter().sum::<f64>().sqrt())
    }
}

/// Soft thresholding is `value - clip(value, bound)`.
#[inline(always)]
fn clip<T: Real>(value: T, bound: T) -> T {
    let below = if value < bound { value } else { bound };
    if below > -bound { below } else { -bound }
}
