//! The level above which a vector's entries add up to a given total.

use lowrank_core::Real;
use lowrank_linalg::{fold_lanes, larger};

/// A peak is the largest of the entries at one place in each of this many parts.
const PARTS: usize = 8;

/// The `t` with `sum of max(size - t, 0) = total`, as an offset from the largest size. That keeps
/// the total exact, however much larger the entries are.
pub(super) struct Level<T> {
    top: T,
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
        Self { top, offset: -total }.raised(peaks, |peak| peak, total).raised(entries, size, total)
    }

    /// Michelot's iteration: the mean excess of the entries above a bound is a better bound. A
    /// vectorised pass over all entries is faster than gathering those.
    #[inline(always)]
    fn raised(mut self, entries: &[T], size: impl Fn(T) -> T, total: T) -> Self {
        let mut last_count = T::of(f64::INFINITY);
        loop {
            let Self { top, offset } = self;
            let if_above = |x, term| if size(x) - top >= offset { term } else { T::zero() };
            let count = fold_lanes(entries, T::zero(), |x| if_above(x, T::one()), |a, b| a + b);
            if count >= last_count {
                return self;
            }
            let sum = fold_lanes(entries, T::zero(), |x| if_above(x, size(x) - top), |a, b| a + b);
            (self.offset, last_count) = ((sum - total) / count, count);
        }
    }

    pub fn height(&self) -> T {
        self.top + self.offset
    }

    #[inline(always)]
    pub fn excess(&self, size: T) -> T {
        larger(size - self.top - self.offset, T::zero())
    }
}
