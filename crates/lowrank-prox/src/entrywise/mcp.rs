use lowrank_core::{Real, check};
use lowrank_linalg::{clip, soft_threshold};

use super::better;
use crate::{Entrywise, Error};

/// The minimax concave penalty (Zhang, 2010): `p(x) = weight |x| - x^2 / (2 reach)` up to
/// `|x| = reach weight`, and constant beyond. It is not convex.
///
/// Its operator is firm thresholding, or hard thresholding once the step is `reach` or more.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mcp<T> {
    weight: T,
    reach: T,
}

impl<T: Real> Mcp<T> {
    /// `weight` is at least 0, and `reach` is above 0. A usual reach is 3.
    pub fn new(weight: T, reach: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        check::positive("the reach", reach)?;
        Ok(Self { weight, reach })
    }
}

impl<T: Real> Entrywise for Mcp<T> {
    type Real = T;

    #[inline(always)]
    fn penalty(&self, x: T) -> T {
        let size = x.abs().min(self.reach * self.weight);
        size * (self.weight - size / (T::of(2.0) * self.reach))
    }

    #[inline(always)]
    fn shrink(&self, x: T, step: T) -> T {
        if step < self.reach {
            let stretch = self.reach / (self.reach - step);
            return clip(soft_threshold(x, step * self.weight) * stretch, x.abs());
        }
        better(self, x, step, [T::zero(), x])
    }
}
