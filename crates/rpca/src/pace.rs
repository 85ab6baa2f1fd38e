//! How the threshold `1 / rho` changes from round to round.
//!
//! A falling threshold finds the outliers quickly, but one that falls too fast freezes `L` short
//! of the optimum. The dual residual shows when that begins.

use lowrank_core::Real;
use nalgebra::DMatrix;

use crate::ascent::Residuals;

/// The usual growth of rho in a round.
pub(crate) const GROWTH: f64 = 1.5;
/// Rounds between two changes of a balanced threshold.
const PERIOD: usize = 10;
/// The most by which one change multiplies or divides it.
const LARGEST_CHANGE: f64 = 4.0;
/// ADMM converges for any relaxation below 2.
const RELAXATION: f64 = 1.5;
/// A dual residual below this share of the multiplier never stops the growth.
const HARMLESS: f64 = 0.03;
/// The growth of rho in a problem that is hard and not convex.
const CAUTIOUS_GROWTH: f64 = 1.1;
/// There, a dual residual of this many times the primal one shows that `L` is still drifting.
const DRIFT: f64 = 1.5;
/// The factor by which rho then falls.
const CAUTIOUS_RETREAT: f64 = 1.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// rho grows in every round, as in Lin, Chen and Ma. Easy problems end here.
    Growing,
    /// rho grows slowly, and falls while `L` drifts. This serves a problem that is not convex.
    Cautious,
    /// rho follows the ratio of the dual to the primal progress, and the steps are over-relaxed.
    Balancing,
    /// The objective is near enough to the optimum, and rho grows again to meet the constraint.
    Closing,
}

pub(crate) struct Pace {
    pub stage: Stage,
    pub threshold: f64,
    /// The threshold at which the growth began.
    first: f64,
    /// Where the growth ends. It is above 0 with noise.
    least: f64,
    growth: f64,
    is_convex: bool,
    /// For how long the noise or the precision has kept the threshold from falling.
    rounds_held: usize,
    window: Option<Window>,
}

/// What has happened since a balanced threshold last changed.
struct Window {
    rounds: usize,
    /// The sum of the dual residuals, less the sum of the primal ones.
    dual_excess: f64,
    low_rank: Sketch,
    multiplier: Sketch,
}

impl Pace {
    pub fn new<T: Real>(
        stage: Stage,
        first: f64,
        least: f64,
        growth: f64,
        is_convex: bool,
    ) -> Self {
        let threshold = first.max(least).max(T::MIN_POSITIVE.as_f64());
        Self {
            stage,
            threshold,
            first: threshold,
            least,
            growth,
            is_convex,
            rounds_held: 0,
            window: None,
        }
    }

    /// Over-relaxation speeds a hard problem up, but slows an easy one down.
    pub fn relaxation(&self, last: &Residuals) -> f64 {
        let is_turning_hard = self.stage == Stage::Growing && self.is_convex && !self.is_easy(last);
        if self.stage == Stage::Balancing || is_turning_hard { RELAXATION } else { 1.0 }
    }

    pub fn enter(&mut self, stage: Stage) {
        (self.stage, self.window) = (stage, None);
    }

    /// The stage for a problem on which steady growth has failed.
    pub fn careful_stage(&self) -> Stage {
        if self.is_convex { Stage::Balancing } else { Stage::Cautious }
    }

    /// The next threshold, given the `last` round's residuals and the present state.
    pub fn next<T: Real>(
        &mut self,
        last: &Residuals,
        low_rank: &DMatrix<T>,
        multiplier: &DMatrix<T>,
    ) -> f64 {
        self.rounds_held = if self.threshold < last.threshold { 0 } else { self.rounds_held + 1 };
        let can_grow = self.is_safe_to_grow(last) && self.rounds_held <= PERIOD;
        if self.stage == Stage::Growing && !can_grow {
            self.enter(self.careful_stage());
        }
        let grown = |growth: f64| (self.threshold / growth).max(self.least);
        match self.stage {
            Stage::Growing => grown(self.growth),
            Stage::Cautious if self.threshold <= self.least => self.least,
            Stage::Cautious if last.dual > DRIFT * last.primal => self.threshold * CAUTIOUS_RETREAT,
            Stage::Cautious => grown(CAUTIOUS_GROWTH.min(self.growth)),
            Stage::Balancing => self.threshold * self.balance(last, low_rank, multiplier),
            Stage::Closing => self.threshold / GROWTH,
        }
    }

    /// Skips to a far lower threshold, and lets the growth begin there.
    pub fn skip_to(&mut self, threshold: f64) -> f64 {
        self.first = threshold.max(self.least);
        self.first
    }

    fn is_safe_to_grow(&self, last: &Residuals) -> bool {
        last.dual <= last.primal || self.is_easy(last)
    }

    /// Whether the dual residual falls nearly as fast as the threshold.
    fn is_easy(&self, last: &Residuals) -> bool {
        let allowed = (last.threshold / self.first).powf(0.7).max(HARMLESS);
        last.dual <= allowed * last.threshold * last.multiplier
    }

    /// The factor that moves the threshold halfway, in its logarithm, to the distance that `L` has
    /// covered over the distance that the multiplier has (Applegate and others, 2021).
    fn balance<T: Real>(
        &mut self,
        last: &Residuals,
        low_rank: &DMatrix<T>,
        multiplier: &DMatrix<T>,
    ) -> f64 {
        if let Some(window) = &mut self.window {
            window.rounds += 1;
            window.dual_excess += last.dual - last.primal;
            if window.rounds < PERIOD {
                return 1.0;
            }
        }
        let (low_rank, multiplier) = (Sketch::of(low_rank), Sketch::of(multiplier));
        let factor = self.window.take().map_or(1.0, |start| {
            let ideal = low_rank.distance(&start.low_rank) / multiplier.distance(&start.multiplier);
            let least = if start.dual_excess > 0.0 { 1.0 } else { LARGEST_CHANGE.recip() };
            (ideal / self.threshold).sqrt().max(least).min(LARGEST_CHANGE)
        });
        self.window = Some(Window { rounds: 0, dual_excess: 0.0, low_rank, multiplier });
        factor
    }
}

/// A count sketch of a matrix. It keeps distances roughly, and saves keeping a copy.
struct Sketch(Vec<f64>);

impl Sketch {
    /// A prime, so that it does not line up with the columns.
    const RUN: usize = 1021;
    const BUCKETS: usize = 8;

    fn of<T: Real>(matrix: &DMatrix<T>) -> Self {
        let mut sums = vec![0.0; matrix.len().min(Self::RUN * Self::BUCKETS)];
        for (at, run) in matrix.as_slice().chunks(Self::RUN).enumerate() {
            let hash = (at as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let sign = if hash.count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
            let bucket = &mut sums[at % Self::BUCKETS * Self::RUN..];
            bucket.iter_mut().zip(run).for_each(|(sum, entry)| *sum += sign * entry.as_f64());
        }
        Self(sums)
    }

    fn distance(&self, other: &Self) -> f64 {
        lowrank_linalg::l2_norm(&Vec::from_iter(self.0.iter().zip(&other.0).map(|(a, b)| a - b)))
    }
}
