use lowrank_core::{Real, check};
use lowrank_linalg::{clip, soft_threshold};

use crate::{Entrywise, Error};

/// The l1 norm, `p(x) = weight |x|`, which favours few entries.
///
/// Its operator is soft thresholding: `sign(x) max(|x| - step weight, 0)`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias("soft_threshold", "shrinkage", "lasso", "lambda"))]
pub struct L1Norm<T> {
    weight: T,
}

impl<T: Real> L1Norm<T> {
    /// The l1 norm times a `weight` λ of at least 0.
    pub fn new(weight: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        Ok(Self { weight })
    }
}

impl<T: Real> Entrywise for L1Norm<T> {
    type Real = T;
    const IS_CONVEX: bool = true;

    fn penalty(&self, x: T) -> T {
        self.weight * x.abs()
    }

    #[inline(always)]
    fn shrink(&self, x: T, step: T) -> T {
        soft_threshold(x, step * self.weight)
    }

    fn complement(&self, x: T, step: T) -> T {
        clip(x, step * self.weight)
    }

    fn conjugate(&self) -> Option<(T, impl Fn(T) -> T)> {
        Some((self.weight, |_| T::zero()))
    }
}
