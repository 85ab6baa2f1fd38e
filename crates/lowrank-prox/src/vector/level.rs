//! The level above which a vector's entries add up to a given total.

use lowrank_core::Real;
use lowrank_linalg::{fold_lanes, larger, sum_of};

/// A peak is the largest of the entries at one place in each of this many parts.
const PARTS: usize = 8;
/// The level is refined once rounding could change the total by this many units in the last place.
const LOST_UNITS: f64 = 64.0;

/// The `t` with `sum of max(size - t, 0) = total`, as an offset from an anchor near it. That keeps
/// the total exact, however much larger the entries are.
pub(super) struct Level<T> {
    anchor: T,
    offset: T,
}

impl<T: Real> Level<T> {
    /// It needs no sorting. `scratch` is as long as `entries`.
    #[inline(always)]
    pub fn find(entries: &[T], size: impl Fn(T) -> T, total: T, scratch: &mut [T]) -> Self {
        // The level of any subset is a bound from below, and that of the peaks is a close one.
        let peaks = &mut scratch[..entries.len().div_ceil(PARTS)];
        peaks.fill(T::of(f64::NEG_INFINITY));
        for part in entries.chunks(peaks.len()) {
            peaks.iter_mut().zip(part).for_each(|(peak, &x)| *peak = larger(size(x), *peak));
        }
        let top = fold_lanes(peaks, peaks[0], |peak| peak, larger);
        let (level, _) = Self { anchor: top, offset: -total }.raised(peaks, |peak| peak, total);
        let (level, count) = level.raised(entries, &size, total);
        if -level.offset * count > T::of(LOST_UNITS) * total {
            return level.refined(entries, size, total);
        }
        level
    }

    /// Michelot's iteration: the mean excess of the entries above a bound is a better bound. A
    /// vectorised pass over all entries is faster than gathering those. Also returns their count.
    #[inline(always)]
    fn raised(mut self, entries: &[T], size: impl Fn(T) -> T, total: T) -> (Self, T) {
        let mut last_count = T::of(f64::INFINITY);
        loop {
            let Self { anchor, offset } = self;
            let if_above = |x, term| if size(x) - anchor >= offset { term } else { T::zero() };
            let count = sum_of(entries, |x| if_above(x, T::one()));
            if count >= last_count {
                return (self, count);
            }
            let sum = sum_of(entries, |x| if_above(x, size(x) - anchor));
            (self.offset, last_count) = ((sum - total) / count, count);
        }
    }

    /// The search again, anchored at the level. Many entries just above it and far below the
    /// largest would otherwise each lose their digits.
    #[cold]
    fn refined(self, entries: &[T], size: impl Fn(T) -> T, total: T) -> Self {
        let anchor = self.height();
        let below = T::of(4.0) * (self.offset - anchor.abs()) * T::EPSILON.sqrt();
        Self { anchor, offset: below }.raised(entries, size, total).0
    }

    pub fn height(&self) -> T {
        self.anchor + self.offset
    }

    #[inline(always)]
    pub fn excess(&self, size: T) -> T {
        larger(size - self.anchor - self.offset, T::zero())
    }
}
