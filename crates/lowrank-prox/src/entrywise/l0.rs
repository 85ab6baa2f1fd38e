use lowrank_core::{Real, check};

use crate::{Entrywise, Error};

/// The count of entries: `p(x) = weight` unless `x` is 0. It is not convex.
///
/// Its operator is hard thresholding: it keeps `x` where `|x| > sqrt(2 step weight)`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias("hard_threshold"))]
pub struct L0Norm<T> {
    weight: T,
}

impl<T: Real> L0Norm<T> {
    /// The count times a `weight` λ of at least 0.
    pub fn new(weight: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        Ok(Self { weight })
    }
}

impl<T: Real> Entrywise for L0Norm<T> {
    type Real = T;

    fn penalty(&self, x: T) -> T {
        if x.is_zero() { T::zero() } else { self.weight }
    }

    #[inline(always)]
    fn shrink(&self, x: T, step: T) -> T {
        // The product under one root is a square, which could leave the range.
        let threshold = step.sqrt() * self.weight.sqrt() * T::of(std::f64::consts::SQRT_2);
        if x.abs() > threshold { x } else { T::zero() }
    }
}
