use lowrank_core::{Real, check};
use lowrank_linalg::{clip, soft_threshold};

use crate::{Entrywise, Error};

/// The minimax concave penalty (Zhang, 2010): `p(x) = weight |x| - x^2 / (2 gamma)` up to
/// `|x| = gamma weight`, and constant beyond. It is not convex.
///
/// Its operator is firm thresholding, or hard thresholding once the step is `gamma` or more.
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias("firm_threshold"))]
pub struct Mcp<T> {
    weight: T,
    gamma: T,
}

impl<T: Real> Mcp<T> {
    /// The `weight` λ is at least 0. The concavity γ is above 0, and is usually 3.
    pub fn new(weight: T, gamma: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        check::positive("gamma", gamma)?;
        Ok(Self { weight, gamma })
    }
}

impl<T: Real> Entrywise for Mcp<T> {
    type Real = T;

    #[inline(always)]
    fn penalty(&self, x: T) -> T {
        let size = x.abs().min(self.gamma * self.weight);
        size * (self.weight - size / (T::of(2.0) * self.gamma))
    }

    #[inline(always)]
    fn shrink(&self, x: T, step: T) -> T {
        if step < self.gamma {
            let stretch = self.gamma / (self.gamma - step);
            return clip(soft_threshold(x, step * self.weight) * stretch, x.abs());
        }
        if x.abs() > self.weight * step.sqrt() * self.gamma.sqrt() { x } else { T::zero() }
    }
}
