use lowrank_core::{InputError, Real};

use crate::prox::indicator;
use crate::{Entrywise, Error};

/// The box constraint `lower <= x <= upper`. Its operator clips each entry.
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias("box", "clip", "nonnegative", "nnls"))]
pub struct Bounds<T> {
    lower: T,
    upper: T,
}

impl<T: Real> Bounds<T> {
    /// `lower` may be minus infinity, and `upper` infinity.
    pub fn new(lower: T, upper: T) -> Result<Self, Error> {
        if lower <= upper && lower.as_f64() < f64::INFINITY && upper.as_f64() > f64::NEG_INFINITY {
            return Ok(Self { lower, upper });
        }
        let (name, range) = ("the upper bound", "at least the lower");
        Err(InputError::Parameter { name, range, value: upper.as_f64() }.into())
    }

    /// `x >= 0`.
    pub fn non_negative() -> Self {
        Self { lower: T::zero(), upper: T::of(f64::INFINITY) }
    }
}

impl<T: Real> Entrywise for Bounds<T> {
    type Real = T;
    const IS_CONVEX: bool = true;

    fn penalty(&self, x: T) -> T {
        indicator((x - self.shrink(x, T::one())).abs(), x.abs())
    }

    #[inline(always)]
    fn shrink(&self, x: T, _: T) -> T {
        let below = if x < self.upper { x } else { self.upper };
        if below > self.lower { below } else { self.lower }
    }

    fn conjugate(&self) -> Option<(T, impl Fn(T) -> T)> {
        let support = |y: T| (y * self.lower).max(y * self.upper);
        (self.upper - self.lower).is_finite().then_some((T::of(f64::INFINITY), support))
    }
}
