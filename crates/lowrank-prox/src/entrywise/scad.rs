use lowrank_core::{Real, check};
use lowrank_linalg::{clip, soft_threshold};

use super::better;
use crate::{Entrywise, Error};

/// The smoothly clipped absolute deviation (Fan and Li, 2001), which leaves large entries
/// unbiased. It is not convex.
///
/// `p` has the slope `weight` up to `|x| = weight`. The slope then falls evenly, and is 0 from
/// `|x| = reach weight` on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scad<T> {
    weight: T,
    reach: T,
}

impl<T: Real> Scad<T> {
    /// `weight` is at least 0, and `reach` is above 2. Its authors suggest 3.7.
    pub fn new(weight: T, reach: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        check::parameter("the reach", reach, "above 2", reach > T::of(2.0))?;
        Ok(Self { weight, reach })
    }
}

impl<T: Real> Entrywise for Scad<T> {
    type Real = T;

    #[inline(always)]
    fn penalty(&self, x: T) -> T {
        let size = x.abs().min(self.reach * self.weight);
        let bend = soft_threshold(size, self.weight);
        self.weight * size - bend * bend / (T::of(2.0) * (self.reach - T::one()))
    }

    #[inline(always)]
    fn shrink(&self, x: T, step: T) -> T {
        let (room, flat) = (self.reach - T::one() - step, self.reach * self.weight);
        if room > T::zero() {
            let slope = (flat - clip(x, flat).abs()) * room.recip();
            return soft_threshold(x, step * clip(slope, self.weight));
        }
        // With so long a step the cost is concave along the bend, so the answer is off it.
        let small = clip(soft_threshold(x, step * self.weight), self.weight);
        better(self, x, step, [small, x.abs().max(flat).copysign(x)])
    }
}
