//! The loss `g(X - L)`: the cost of outliers and of noise. Hidden entries cost nothing.
//!
//! Its conjugate is `noise_level |Y|^2 / 2`, for a multiplier `Y` in the ball of the dual norm
//! with the radius `weight`. So the kinds of outlier differ only in the projection on that ball.

use lowrank_core::Real;
use lowrank_linalg::{clip, l2_norm, sum_of};

/// Where gross errors may be.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Outliers {
    /// In scattered entries. The penalty is the l1 norm.
    #[default]
    Entries,
    /// In whole columns: outlier pursuit (Xu, Caramanis and Sanghavi, 2010). The penalty is the
    /// sum of the columns' Euclidean norms.
    Columns,
    /// Nowhere. With a mask, this is matrix completion.
    None,
}

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Loss<T> {
    pub outliers: Outliers,
    pub weight: T,
    /// Noise `N` costs `|N|^2` over twice this.
    pub noise_level: T,
}

impl<T: Real> Loss<T> {
    /// The same loss for data that were divided by `unit`.
    pub fn in_units_of(self, unit: T) -> Self {
        Self { noise_level: self.noise_level / unit, ..self }
    }

    /// Writes the nearest allowed column of multipliers to `trial`.
    #[inline(always)]
    pub fn project(self, trial: &[T], out: &mut [T]) {
        let bound = match self.outliers {
            Outliers::Entries => self.weight,
            // It only keeps an overflow out of the norm.
            Outliers::Columns => T::EPSILON / T::MIN_POSITIVE,
            Outliers::None => T::of(f64::INFINITY),
        };
        out.iter_mut().zip(trial).for_each(|(out, &trial)| *out = clip(trial, bound));
        if self.outliers == Outliers::Columns {
            let factor = (self.weight / l2_norm(out)).min(T::one());
            out.iter_mut().for_each(|entry| *entry *= factor);
        }
    }

    /// For a column of multipliers, the size from which one marks an outlier. Those are the
    /// multipliers on the edge of the ball.
    pub fn outlying_size(self, multiplier: &[T]) -> T {
        let edge = self.weight * (T::one() - T::of(16.0) * T::EPSILON);
        match self.outliers {
            Outliers::Entries => self.weight,
            Outliers::Columns if l2_norm(multiplier) >= edge => T::zero(),
            Outliers::Columns | Outliers::None => T::of(f64::INFINITY),
        }
    }

    /// The loss of a column's residual `x - l`. A constraint counts as 0, even if it is not met.
    pub fn value(self, residual: &[T]) -> f64 {
        let Self { weight, noise_level, .. } = self;
        let huber = |size: T, knee: T| {
            let noise = size.min(knee);
            (size - noise) * weight + noise / noise_level.max(T::MIN_POSITIVE) * noise * T::of(0.5)
        };
        let knee = weight * noise_level;
        match self.outliers {
            Outliers::Entries if noise_level.is_zero() => weight * sum_of(residual, |r: T| r.abs()),
            Outliers::Entries => sum_of(residual, |entry: T| huber(entry.abs(), knee)),
            Outliers::Columns => huber(l2_norm(residual), knee),
            Outliers::None if noise_level.is_zero() => T::zero(),
            Outliers::None => huber(l2_norm(residual), T::of(f64::INFINITY)),
        }
        .as_f64()
    }
}
