use lowrank_core::{Real, check};
use lowrank_linalg::{clip, soft_threshold};

use crate::{Entrywise, Error};

/// The smoothly clipped absolute deviation (Fan and Li, 2001), which leaves large entries
/// unbiased. It is not convex.
///
/// `p` has the slope `weight` up to `|x| = weight`. The slope then falls evenly, and is 0 from
/// `|x| = gamma weight` on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scad<T> {
    weight: T,
    gamma: T,
}

impl<T: Real> Scad<T> {
    /// The `weight` λ is at least 0. The concavity γ is above 2: its authors call it a, and
    /// suggest 3.7.
    pub fn new(weight: T, gamma: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        check::parameter("gamma", gamma, "above 2", gamma > T::of(2.0))?;
        Ok(Self { weight, gamma })
    }
}

impl<T: Real> Entrywise for Scad<T> {
    type Real = T;

    #[inline(always)]
    fn penalty(&self, x: T) -> T {
        let size = x.abs().min(self.gamma * self.weight);
        let bend = soft_threshold(size, self.weight);
        let mean_slope = self.weight - bend / (T::of(2.0) * (self.gamma - T::one()));
        self.weight * (size - bend) + mean_slope * bend
    }

    #[inline(always)]
    fn shrink(&self, x: T, step: T) -> T {
        let (room, flat) = (self.gamma - T::one() - step, self.gamma * self.weight);
        if room > T::zero() {
            let slope = (flat - clip(x, flat).abs()) * room.recip();
            return soft_threshold(x, step * clip(slope, self.weight));
        }
        // With so long a step the cost is concave along the bend, so the answer is off it.
        let small = clip(soft_threshold(x, step * self.weight), self.weight);
        // The costs are in units of the weight's square, which could leave the range.
        let (size, shrunk) = (x.abs() / self.weight, small.abs() / self.weight);
        let cost_below = T::of(2.0) * step * shrunk + (size - shrunk).powi(2);
        let cost_above =
            step * (self.gamma + T::one()) + (self.gamma - size).max(T::zero()).powi(2);
        if cost_below <= cost_above { small } else { x.abs().max(flat).copysign(x) }
    }
}
