//! The level above which a vector's entries add up to a given total.

use lowrank_core::Real;
use lowrank_linalg::{fold_lanes, larger};

/// The `t` with `sum of max(size - t, 0) = total`, as an offset from the largest size. That keeps
/// the total exact, however much larger the entries are.
pub(super) struct Level<T> {
    top: T,
    offset: T,
}

impl<T: Real> Level<T> {
    /// Michelot's iteration: the mean excess of the candidates bounds the level from below, which
    /// rules some of them out. It needs no sorting. `scratch` is as long as `entries`.
    #[inline(always)]
    pub fn find(entries: &[T], size: impl Fn(T) -> T, total: T, scratch: &mut [T]) -> Self {
        let top = fold_lanes(entries, size(entries[0]), &size, larger);
        let mut count = 0;
        for &entry in entries {
            // Written and then counted, as a branch here could not be predicted.
            scratch[count] = size(entry) - top;
            count += usize::from(size(entry) - top >= -total);
        }
        loop {
            let sum = fold_lanes(&scratch[..count], T::zero(), |x| x, |a, b| a + b);
            let (offset, mut kept) = ((sum - total) / T::of(count as f64), 0);
            for at in 0..count {
                let candidate = scratch[at];
                scratch[kept] = candidate;
                kept += usize::from(candidate >= offset);
            }
            if kept == count {
                return Self { top, offset };
            }
            count = kept;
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
