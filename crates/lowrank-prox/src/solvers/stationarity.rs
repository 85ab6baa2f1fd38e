//! The optimality conditions, for a smooth loss that gives no duality gap.

use lowrank_core::Real;
use nalgebra::DMatrix;

use super::driver::exact_fit_level;
use super::vectors::{Metric, combine, ratio};
use crate::passes::{inner_product, mapped};
use crate::prox::is_in_range;
use crate::{Error, Prox, Smooth};

/// The most directions that one search for the least curvature tries.
const DIRECTIONS: usize = 20;
/// The finite differences span this distance, relative to the point.
const PROBE: f64 = 1e-2;
/// Each of these is longer than the last by a quarter of the working digits.
const LONGER_STEPS: usize = 4;

/// The latest step of a proximal gradient method: `point = prox(argument, step)`.
pub struct Step<'a, T: Real> {
    pub loss: &'a dyn Smooth<T>,
    pub penalty: &'a dyn Prox<T>,
    pub argument: &'a DMatrix<T>,
    pub point: &'a DMatrix<T>,
    pub step: T,
}

/// The residual's norm at the last search for the least curvature, and what that found.
#[derive(Clone, Copy)]
pub struct Search {
    residual: f64,
    curvature: f64,
}

impl<T: Real> Step<'_, T> {
    /// Whether the objective is what rounding the point would leave of a loss whose minimum is 0.
    pub fn is_exact_fit(&self, objective: f64) -> Result<bool, Error> {
        let root = Metric::PLAIN.norm(self.point) / self.step.as_f64().sqrt();
        let floor = (exact_fit_level::<T>() * root).powi(2) / 2.0;
        if !(is_in_range::<T>(floor) && objective.abs() <= floor) {
            return Ok(false);
        }
        // That bound takes every entry to be as steep as the steepest, so try such a rounding.
        let rounded = mapped(self.point.as_view(), |(row, column), entry| {
            let sign = if (row ^ column).count_ones() % 2 == 0 { 1.0 } else { -1.0 };
            entry * T::of(1.0 + sign * 4.0 * exact_fit_level::<T>())
        });
        Ok(2.0 * objective.abs() <= self.loss.loss(&rounded)?.as_f64())
    }

    /// The point's error, by the better of two estimates. Neither compares the residual with L or
    /// with an early gradient, which one steep direction would inflate.
    pub fn error(&self, objective: f64, search: &mut Option<Search>) -> Result<f64, Error> {
        let mut gradient = self.point.clone();
        self.loss.gradient_into(self.point, &mut gradient)?;
        let residual = self.residual(&gradient);
        let [norm, point_norm, gradient_norm] =
            [&residual, self.point, &gradient].map(|it| Metric::PLAIN.norm(it));
        if norm == 0.0 {
            return Ok(0.0);
        }
        // The two terms of R must cancel. The objective is at most |R| |X - X*| too high, and as
        // the distance falls with R, half the digits are enough for the bound |R| |X|.
        let by_objective =
            ratio(point_norm, objective.abs() / norm).powi(2).max(norm / gradient_norm);
        if point_norm == 0.0 {
            return Ok(by_objective);
        }
        // The point is about |R| / curvature from the minimiser.
        let Search { curvature, .. } = match search.filter(|it| norm > it.residual / 4.0) {
            Some(recent) => recent,
            None => {
                let curvature =
                    least_curvature(self.loss, self.point, &gradient, &residual, self.step)?;
                *search.insert(Search { residual: norm, curvature })
            }
        };
        Ok(by_objective.min(norm * self.step.as_f64() / point_norm / curvature))
    }

    /// `R`: the loss's gradient plus a subgradient of the penalty. A short step can be lost in the
    /// operator's rounding, so longer ones are tried too, which would all stay at a minimiser.
    fn residual(&self, gradient: &DMatrix<T>) -> DMatrix<T> {
        let mut residual = (self.argument - self.point) / self.step + gradient;
        let (mut step, mut argument) = (self.step, self.point.clone());
        for _ in 0..if self.penalty.is_convex() { LONGER_STEPS } else { 0 } {
            step *= T::EPSILON.sqrt().sqrt().recip();
            combine(&mut argument, [(T::one(), self.point), (-step, gradient)]);
            let Ok(moved) = (&self.penalty).prox(&argument, step) else { break };
            let mapping = (self.point - moved) / step;
            if Metric::PLAIN.norm(&mapping) > Metric::PLAIN.norm(&residual) {
                residual = mapping;
            }
        }
        residual
    }
}

/// The least curvature, over L, that conjugate gradients meet on their way from the `residual`.
/// They remove a few steep directions in as many steps.
fn least_curvature<T: Real>(
    loss: &dyn Smooth<T>,
    point: &DMatrix<T>,
    gradient: &DMatrix<T>,
    residual: &DMatrix<T>,
    step: T,
) -> Result<f64, Error> {
    let distance = PROBE * Metric::PLAIN.norm(point);
    let mut remainder = residual / T::of(Metric::PLAIN.norm(residual));
    let (mut direction, mut least) = (remainder.clone(), 1.0f64);
    let (mut probe, mut probed_gradient) = (point.clone(), point.clone());
    for _ in 0..DIRECTIONS {
        let [norm, remaining] = [&direction, &remainder].map(|it| Metric::PLAIN.norm(it));
        combine(&mut probe, [(T::one(), point), (T::of(distance / norm), &direction)]);
        loss.gradient_into(&probe, &mut probed_gradient)?;
        let image = (&probed_gradient - gradient) * step * T::of(norm / distance);
        let curvature = inner_product(direction.as_view(), image.as_view()) / (norm * norm);
        if curvature.is_nan() || curvature <= T::EPSILON.as_f64() / PROBE {
            return Ok(0.0);
        }
        least = least.min(curvature);
        remainder -= image * T::of((remaining / norm).powi(2) / curvature);
        let left = Metric::PLAIN.norm(&remainder);
        if left < T::EPSILON.as_f64().sqrt() {
            break;
        }
        direction = direction * T::of((left / remaining).powi(2)) + &remainder;
    }
    Ok(least)
}
