use lowrank_core::{Real, check};
use lowrank_linalg::clip;

use crate::{Entrywise, Error};

/// Huber's loss: `p(x) = x^2 / (2 width)` up to `|x| = width`, and `|x| - width / 2` beyond.
///
/// Its operator takes `x step / (step + width)` from `x`, but never more than `step`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Huber<T> {
    width: T,
}

impl<T: Real> Huber<T> {
    /// The loss that is quadratic within a `width` δ above 0.
    pub fn new(width: T) -> Result<Self, Error> {
        check::positive("the width", width)?;
        Ok(Self { width })
    }
}

impl<T: Real> Entrywise for Huber<T> {
    type Real = T;
    const IS_CONVEX: bool = true;

    fn penalty(&self, x: T) -> T {
        let inner = x.abs().min(self.width);
        x.abs() - inner + inner / self.width * inner / T::of(2.0)
    }

    #[inline(always)]
    fn shrink(&self, x: T, step: T) -> T {
        x - self.complement(x, step)
    }

    #[inline(always)]
    fn complement(&self, x: T, step: T) -> T {
        clip(x * (step / (step + self.width)), step)
    }

    fn conjugate(&self) -> Option<(T, impl Fn(T) -> T)> {
        Some((T::one(), |y| self.width * y * y / T::of(2.0)))
    }
}
