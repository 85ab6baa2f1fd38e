//! The inexact augmented Lagrangian iteration for `f(L) + g(E)` with `L + E = X`.
//!
//! With penalty `mu`, the threshold is `1 / mu`. The multiplier `Y` is not stored: it is kept in
//! the target `M = X - E + Y / mu`, which is what the step for `L` reads.

use lowrank_core::{Iteration, Real, Stopping};
use lowrank_linalg::{column_of, frobenius_norm, l1_norm, l2_norm, vectorised, zeros};
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::remainder::{Data, Rule, Squares, Update};
use crate::steps::LowRankStep;
use crate::{Error, Outliers, Parts};

/// The step for `L` may be off by this share of the last residual.
const STEP_ERROR: f64 = 0.02;
/// An `L` below this share of `X` no longer tightens the stopping test.
const SMALLEST_REFERENCE: f64 = 1e-3;
/// ADMM converges for any share below 0.618.
const OVERSHOOT: f64 = 0.3;
/// The growth while hidden entries move by more than the gap. A faster one would freeze them.
const WAITING_GROWTH: f64 = 1.02;
/// Entries that one thread updates at a time. Fewer take less time than waking it.
const TASK: usize = 1 << 16;

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Schedule<T> {
    pub outliers: Outliers,
    pub weight: T,
    /// Noise `N` costs `|N|^2` over twice this.
    pub noise_level: T,
    /// In the first round.
    pub threshold: T,
    /// `Y / mu` starts as this multiple of `X`.
    pub first_multiplier: T,
    pub growth: T,
    pub stopping: Stopping,
}

impl<T: Real> Schedule<T> {
    fn rule(&self, threshold: T) -> Rule<T> {
        let scale = threshold / (threshold + self.noise_level);
        Rule { outliers: self.outliers, scale, bound: self.weight * threshold }
    }

    /// The rule that keeps the noise of a remainder.
    fn noise_rule(&self) -> Rule<T> {
        Rule { outliers: self.outliers, scale: T::one(), bound: self.weight * self.noise_level }
    }
}

pub(crate) struct Pursuit<'a, T: Real, Step> {
    data: &'a Data<'a, T>,
    data_norm: T,
    low_rank: DMatrix<T>,
    remainder: DMatrix<T>,
    target: DMatrix<T>,
    step: Step,
    schedule: Schedule<T>,
    threshold: T,
    /// With noise, the optimum is reached at a fixed penalty, and a higher one only slows it.
    least_threshold: T,
    is_drifting: bool,
    residual: f64,
}

impl<T: Real, Step: LowRankStep<T>> Iteration for Pursuit<'_, T, Step> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let allowed = STEP_ERROR * self.residual.max(5.0 * self.schedule.stopping.tolerance);
        self.step.apply(&self.target, self.threshold, T::of(allowed), &mut self.low_rank)?;

        let Squares { gap, low_rank, drift } = self.update_remainder_and_multiplier();
        self.is_drifting = drift > 0.5 * gap;
        // The gap cannot fall below the rounding of X, however small L is.
        let smallest = 8.0 * T::EPSILON.as_f64() / self.schedule.stopping.tolerance;
        let reference = low_rank.sqrt().max(smallest).clamp(SMALLEST_REFERENCE, 1.0);
        self.residual = (gap + drift).sqrt() / reference;
        Ok(self.residual)
    }

    fn objective(&self) -> Result<f64, Error> {
        let Schedule { outliers, weight, noise_level, .. } = self.schedule;
        let cost = |(at, remainder): (usize, &[T])| {
            let (mut gross, mut noise) = (remainder.to_vec(), remainder.to_vec());
            self.schedule.noise_rule().remove(&mut gross, self.data.observed(at));
            self.schedule.noise_rule().apply(&mut noise, self.data.observed(at));
            let size =
                if outliers == Outliers::Columns { l2_norm(&gross) } else { l1_norm(&gross) };
            let noise = l2_norm(&noise);
            (weight * size + noise / noise_level.max(T::MIN_POSITIVE) * noise / T::of(2.0)).as_f64()
        };
        let columns = self.remainder.as_slice().chunks_exact(self.remainder.nrows());
        Ok(self.step.penalty() + columns.enumerate().map(cost).sum::<f64>())
    }
}

impl<'a, T: Real, Step: LowRankStep<T>> Pursuit<'a, T, Step> {
    /// Starts with the step for `E`, which keeps the largest errors out of the first `L`.
    pub fn new(data: &'a Data<'a, T>, step: Step, schedule: Schedule<T>) -> Self {
        let (values, (rows, columns)) = (data.values(), data.values().shape());
        let least_threshold = schedule.noise_level * T::of(1.0 / data.share_observed);
        let threshold = schedule.threshold.max(least_threshold);
        let (mut target, mut remainder) = (zeros(rows, columns), zeros(rows, columns));
        let pairs = target
            .as_mut_slice()
            .chunks_exact_mut(rows)
            .zip(remainder.as_mut_slice().chunks_exact_mut(rows));
        for (at, (target, remainder)) in pairs.enumerate() {
            for (shifted, &x) in remainder.iter_mut().zip(column_of(values, at)) {
                *shifted = x + x * schedule.first_multiplier;
            }
            target.copy_from_slice(remainder);
            schedule.rule(threshold).apply(target, data.observed(at));
            lowrank_linalg::add_scaled(remainder, -T::one(), target);
        }
        Self {
            data,
            data_norm: frobenius_norm(values).max(T::MIN_POSITIVE),
            low_rank: zeros(rows, columns),
            remainder,
            target,
            step,
            schedule,
            threshold,
            least_threshold,
            is_drifting: false,
            residual: 1.0,
        }
    }

    pub fn finish(mut self) -> (Parts<T>, Step) {
        let rows = self.remainder.nrows();
        for (at, column) in self.remainder.as_mut_slice().chunks_exact_mut(rows).enumerate() {
            self.schedule.noise_rule().remove(column, self.data.observed(at));
        }
        (Parts { low_rank: self.low_rank, sparse: self.remainder }, self.step)
    }

    /// By what share the multiplier overshoots its step. At a high rank nothing is recovered
    /// exactly, and a longer step ends nearer the optimum.
    fn overshoot(&self) -> T {
        let is_high = 6 * self.step.rank() > self.target.nrows().min(self.target.ncols());
        let is_exact = self.schedule.noise_level.is_zero() && self.data.observed(0).is_empty();
        if is_high && is_exact { T::of(OVERSHOOT) } else { T::zero() }
    }

    /// One threaded pass over the columns, which also raises the penalty.
    fn update_remainder_and_multiplier(&mut self) -> Squares {
        let growth = if self.is_drifting { T::of(WAITING_GROWTH) } else { self.schedule.growth };
        let next = (self.threshold / growth).max(self.least_threshold).max(T::MIN_POSITIVE);
        let update = Update {
            rule: self.schedule.rule(self.threshold),
            overshoot: self.overshoot(),
            decay: next / self.threshold,
            unit: self.data_norm.recip(),
        };
        self.threshold = next;
        let (data, rows) = (self.data, self.target.nrows());
        let task = TASK.div_ceil(rows) * rows;
        let tasks = (self.target.as_mut_slice().par_chunks_mut(task))
            .zip(self.remainder.as_mut_slice().par_chunks_mut(task))
            .zip(self.low_rank.as_slice().par_chunks(task));
        let sums =
            tasks.enumerate().with_min_len(2).map(|(index, ((targets, remainders), low_rank))| {
                let (mut scratch, mut other) = (vec![T::zero(); rows], vec![T::zero(); rows]);
                let columns = targets.chunks_exact_mut(rows).zip(remainders.chunks_exact_mut(rows));
                let columns = (index * task / rows..).zip(columns.zip(low_rank.chunks_exact(rows)));
                let sums = columns.map(|(at, ((m, e), l))| {
                    let x = (column_of(data.values(), at), data.observed(at));
                    vectorised(
                        #[inline(always)]
                        || update.apply(x, l, [m, e, &mut scratch, &mut other]),
                    )
                });
                sums.sum()
            });
        // Added in order, so that the threads' timing cannot change the rounding.
        sums.collect::<Vec<Squares>>().into_iter().sum()
    }
}
