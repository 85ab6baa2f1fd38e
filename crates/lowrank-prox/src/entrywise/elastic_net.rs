use lowrank_core::{Real, check};
use lowrank_linalg::soft_threshold;

use crate::{Entrywise, Error};

/// The elastic net, `p(x) = weight |x| + ridge x^2 / 2`.
///
/// Its operator soft-thresholds at `step weight`, and divides by `1 + step ridge`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ElasticNet<T> {
    weight: T,
    ridge: T,
}

impl<T: Real> ElasticNet<T> {
    /// The `weight` λ₁ and the `ridge` λ₂ are at least 0.
    pub fn new(weight: T, ridge: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        check::non_negative("the ridge", ridge)?;
        Ok(Self { weight, ridge })
    }
}

impl<T: Real> Entrywise for ElasticNet<T> {
    type Real = T;
    const IS_CONVEX: bool = true;

    fn penalty(&self, x: T) -> T {
        self.weight * x.abs() + self.ridge * x * x / T::of(2.0)
    }

    #[inline(always)]
    fn shrink(&self, x: T, step: T) -> T {
        soft_threshold(x, step * self.weight) * (T::one() + step * self.ridge).recip()
    }

    fn conjugate(&self) -> Option<(T, impl Fn(T) -> T)> {
        let Self { weight, ridge } = *self;
        let radius = if ridge.is_zero() { weight } else { T::of(f64::INFINITY) };
        Some((radius, move |y| {
            let excess = soft_threshold(y, weight);
            if ridge.is_zero() { T::zero() } else { excess / ridge * excess / T::of(2.0) }
        }))
    }
}
