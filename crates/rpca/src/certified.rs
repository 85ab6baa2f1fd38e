//! When a [`Pursuit`] may stop.
//!
//! A small residual is not enough, because a falling threshold makes it small wherever `L` is.
//! There are two ways to end:
//! - Where `L` fits the inliers exactly, the residuals vanish while the multiplier stays optimal.
//! - Elsewhere they fall very slowly. Once the multiplier proves that the objective is near its
//!   minimum, that bound is kept, and the constraint is closed by force.

use lowrank_core::{Iteration, Real, Stopping};

use crate::accuracy::{RELATIVE_GAP, reference_norm, relative};
use crate::ascent::Residuals;
use crate::loss::Loss;
use crate::pace::Stage;
use crate::pursuit::Pursuit;
use crate::{Error, Outliers, Parts};

/// The step for `L` may be off by this share of the last primal residual.
const STEP_ERROR: f64 = 0.02;
/// The largest entry of the dual residual, over that of the multiplier, in a stationary answer. An
/// offset or a huge entry can hide a wrong answer from the gap, but not from this.
const STATIONARY: f64 = 0.05;
/// Below this residual, `L` has settled and the gap is mostly the multiplier's error.
const SETTLED: f64 = 5e-5;
/// The gap that is then enough.
const SETTLED_GAP: f64 = 1e-2;
/// From this round on, a small gap is enough, even if an exact fit might still come.
const PATIENCE: usize = 500;
/// The most rounds between two measurements of the gap, once it is near.
const REVIEW_PERIOD: usize = 8;
/// The rounds for which `L` may stand still without a certificate.
const FROZEN_ROUNDS: usize = 4;
/// The factor by which the threshold is then raised.
const THAW: f64 = 20.0;

pub(crate) struct Certified<'a, T: Real> {
    pursuit: Pursuit<'a, T>,
    stopping: Stopping,
    round: usize,
    next_review: usize,
    frozen_rounds: usize,
    /// The highest so far.
    lower_bound: Option<f64>,
    /// As last measured.
    gap: Option<f64>,
    /// Whether all of `X - L` counts as outliers.
    is_dense: bool,
}

impl<T: Real> Iteration for Certified<'_, T> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        self.round += 1;
        self.pursuit.round(self.step_error())?;
        let tolerance = self.stopping.tolerance;
        let residual = self.residual(tolerance);
        if residual < tolerance && self.is_certified()? {
            return Ok(residual);
        }
        self.thaw_if_frozen(residual);
        if self.is_near_enough()? {
            self.close();
        } else if self.round == self.stopping.max_rounds {
            self.measure_gap()?;
        }
        Ok(if self.is_dense { 0.0 } else { residual.max(tolerance) })
    }

    fn objective(&self) -> Result<f64, Error> {
        Ok(self.pursuit.objective() * self.pursuit.data.unit.as_f64())
    }

    fn gap(&self) -> Option<f64> {
        self.gap
    }
}

impl<'a, T: Real> Certified<'a, T> {
    pub fn new(pursuit: Pursuit<'a, T>, stopping: Stopping) -> Self {
        Self {
            pursuit,
            stopping,
            round: 0,
            next_review: 0,
            frozen_rounds: 0,
            lower_bound: None,
            gap: None,
            is_dense: false,
        }
    }

    pub fn into_parts(self) -> Parts<T> {
        self.pursuit.into_parts(self.is_dense)
    }

    fn is_closing(&self) -> bool {
        self.pursuit.pace.stage == Stage::Closing
    }

    /// The norm that the residuals are relative to, where they are held against this `level`.
    /// Declared noise counts, since `L` may be 0.
    fn reference(&self, level: f64) -> f64 {
        let Pursuit { step, loss, residuals, .. } = &self.pursuit;
        let noise = loss.noise_level.as_f64() * residuals.multiplier;
        reference_norm::<T>(&step.values(), level).max(noise).max(step.least_norm())
    }

    fn step_error(&self) -> f64 {
        let tolerance = self.stopping.tolerance;
        let least = 5.0 * tolerance.min(SETTLED) * self.reference(tolerance);
        let share = self.pursuit.residuals.primal.max(least) / self.pursuit.low_rank_norm();
        STEP_ERROR * share.min(1.0)
    }

    /// The larger of the primal residual and a third of how far `Z` has moved.
    fn residual(&self, level: f64) -> f64 {
        let Residuals { primal, dual, multiplier, threshold, .. } = self.pursuit.residuals;
        let rounding = 4.0 * T::EPSILON.as_f64() * threshold * multiplier;
        let moved = if self.is_closing() { 0.0 } else { (dual - rounding) / 3.0 };
        relative(primal.max(moved), self.reference(level))
    }

    /// Whether the present answer is proven, given that it meets the constraint.
    fn is_certified(&mut self) -> Result<bool, Error> {
        if !self.is_closing() && !self.is_stationary() {
            return Ok(false);
        }
        let limit = if self.is_closing() { SETTLED_GAP } else { RELATIVE_GAP };
        Ok(self.measure_gap()?.is_none_or(|gap| gap <= limit))
    }

    /// Whether the dual residual is small in every entry. A tiny outlier that has only just been
    /// found is excused: it shows in its own entry, whereas a drift of `L` shows in whole rows.
    fn is_stationary(&self) -> bool {
        let Residuals { dual, largest_dual, largest_multiplier, threshold, .. } =
            self.pursuit.residuals;
        let is_late_outlier =
            self.pursuit.loss.outliers == Outliers::Entries && dual < 2.0 * largest_dual;
        let allowed = if is_late_outlier { 1.0 } else { STATIONARY };
        largest_dual <= allowed * threshold * largest_multiplier
    }

    fn thaw_if_frozen(&mut self, residual: f64) {
        let still = self.stopping.tolerance.min((16.0 * T::EPSILON.as_f64()).max(1e-7));
        self.frozen_rounds = if residual < still { self.frozen_rounds + 1 } else { 0 };
        if self.frozen_rounds == FROZEN_ROUNDS {
            self.frozen_rounds = 0;
            self.pursuit.raise_threshold(THAW);
        }
    }

    /// Whether the objective is proven near its minimum, and no exact fit is worth waiting for.
    fn is_near_enough(&mut self) -> Result<bool, Error> {
        let Residuals { dual, multiplier, threshold, .. } = self.pursuit.residuals;
        let is_patient = self.round < PATIENCE;
        // The gap is seldom below the dual residual, unless the multiplier is not unique.
        let promising = if is_patient { SETTLED_GAP } else { STATIONARY };
        let is_due = match self.pursuit.pace.stage {
            Stage::Balancing => dual < promising * threshold * multiplier,
            Stage::Cautious => true,
            Stage::Growing | Stage::Closing => false,
        };
        if !is_due || self.residual(SETTLED) > SETTLED || self.round < self.next_review {
            return Ok(false);
        }
        self.next_review = self.round + REVIEW_PERIOD;
        if is_patient && self.may_fit_exactly() {
            return Ok(false);
        }
        let excess = self.measure_gap()?.map_or(0.0, |gap| gap / SETTLED_GAP);
        // The gap seldom falls by more than a sixth in a round, and measuring it is not free.
        self.next_review = self.round + REVIEW_PERIOD.min((6.0 * excess.ln()) as usize);
        Ok(excess <= 1.0)
    }

    /// Sets about meeting the constraint. Where `S` is not sparse anyway, `S = X - L` does that at
    /// once, and leaves the rank of `L` as it is.
    fn close(&mut self) {
        let Loss { outliers, noise_level, .. } = self.pursuit.loss;
        let takes_all = outliers == Outliers::Entries && noise_level.is_zero();
        self.is_dense = takes_all && !self.may_fit_exactly();
        self.pursuit.pace.enter(Stage::Closing);
    }

    fn measure_gap(&mut self) -> Result<Option<f64>, Error> {
        // Closing ruins the multiplier.
        if !self.is_closing() {
            let bounds = self.lower_bound.into_iter().chain(self.pursuit.lower_bound()?);
            self.lower_bound = bounds.reduce(f64::max);
        }
        self.gap = self.lower_bound.map(|bound| {
            let objective = self.pursuit.objective();
            relative(objective - bound, objective)
        });
        Ok(self.gap)
    }

    /// Whether `L` fits more entries than chance would explain.
    fn may_fit_exactly(&self) -> bool {
        self.pursuit.inliers() as f64
            > self.pursuit.step.fitted_by_chance(self.pursuit.data.shape())
    }
}
