//! The choice of ADMM's parameter, which is held as the operators' step `1 / rho`.

use lowrank_core::Real;
use nalgebra::DMatrix;

use super::vectors::Metric;
use crate::Prox;

/// The step changes when one residual is this many times the other.
const IMBALANCE: f64 = 2.0;
/// The most by which it changes at one time.
const LARGEST_CHANGE: f64 = 10.0;
/// Each change lengthens the wait for the next by this factor, unless the step is still far off.
/// So the step settles, which the proof of convergence needs.
const SLOWING: f64 = 1.2;

/// Residual balancing (He, Yang and Wang, 2000). Both residuals are distances between points, so
/// their ratio depends on neither units nor an offset.
pub struct Balance {
    /// The sums of the primal and of the dual residuals since the last decision.
    sums: [f64; 2],
    rounds: f64,
    wait: f64,
    last_factor: f64,
}

impl Balance {
    pub fn new() -> Self {
        Self { sums: [0.0; 2], rounds: 0.0, wait: 2.0, last_factor: 1.0 }
    }

    /// Takes a round's residuals, and says by what to multiply the step.
    pub fn factor(&mut self, primal: f64, dual: f64) -> Option<f64> {
        self.sums = [self.sums[0] + primal, self.sums[1] + dual];
        self.rounds += 1.0;
        if self.rounds < self.wait {
            return None;
        }
        let ratio = self.sums[1] / self.sums[0];
        (self.sums, self.rounds) = ([0.0; 2], 0.0);
        if ratio.is_nan() || (IMBALANCE.recip()..IMBALANCE).contains(&ratio) {
            return None;
        }
        let factor = ratio.sqrt().clamp(LARGEST_CHANGE.recip(), LARGEST_CHANGE);
        let is_far_off = ratio.sqrt() != factor && (factor > 1.0) == (self.last_factor > 1.0);
        if !is_far_off {
            self.wait *= SLOWING;
        }
        self.last_factor = factor;
        Some(factor)
    }
}

/// A step in the problem's own units: the one at which a term's operator moves a point half as far
/// as it ever would. The point is where the other term would have it.
pub fn natural_step<T: Real>(terms: [&dyn Prox<T>; 2], start: &DMatrix<T>) -> f64 {
    let limit = exponent_limit::<T>();
    let search = |term, other| {
        let point = moved(other, start, limit).unwrap_or_else(|| start.clone());
        let distance = |exponent| {
            moved(term, &point, exponent).map_or(0.0, |to| Metric::PLAIN.distance(&to, &point))
        };
        let (half, mut below, mut above) = (distance(limit) / 2.0, -limit, limit);
        // A projection ignores its step.
        if !(half.is_finite() && distance(below) < half) {
            return None;
        }
        while above - below > 1 {
            let middle = below.midpoint(above);
            *(if distance(middle) < half { &mut below } else { &mut above }) = middle;
        }
        // A term that has no minimum moves the point without bound.
        (above < limit - 2).then(|| 2f64.powi(above))
    };
    let steps = [search(terms[0], terms[1]), search(terms[1], terms[0])];
    steps.into_iter().flatten().reduce(f64::min).unwrap_or(1.0)
}

/// How far either term's operator would move `point` with the longest step above `step` that it
/// accepts.
pub fn distance_to_minimisers<T: Real>(
    terms: [&dyn Prox<T>; 2],
    point: &DMatrix<T>,
    step: f64,
) -> f64 {
    let exponents = (step.log2() as i32..=exponent_limit::<T>()).rev().step_by(16);
    let distance = |term| {
        let furthest = exponents.clone().find_map(|exponent| moved(term, point, exponent));
        furthest.map_or(f64::INFINITY, |to| Metric::PLAIN.distance(&to, point))
    };
    distance(terms[0]).max(distance(terms[1]))
}

/// The largest power of two that is tried as a step.
fn exponent_limit<T: Real>() -> i32 {
    -T::MIN_POSITIVE.as_f64().log2() as i32 - 8
}

/// The operator's answer for the step `2^exponent`. It may refuse a step so extreme.
fn moved<T: Real>(term: &dyn Prox<T>, point: &DMatrix<T>, exponent: i32) -> Option<DMatrix<T>> {
    (&term).prox(point, T::of(2f64.powi(exponent))).ok()
}
