//! Large allocations. Faulting fresh memory in small pages takes several times as long as filling it.

use std::collections::TryReserveError;

use nalgebra::DMatrix;

use crate::{Error, Real};

/// Smaller work is not worth a system call.
const LARGE_BYTES: usize = 64 << 20;

/// Refuses work that is about to hold this many `entries`, if the system will not grant them.
///
/// It reserves the memory and gives it back untouched. That finds a limit on the address space and
/// a size beyond the machine's, but not what other programs are using.
pub fn check<T>(entries: usize) -> Result<(), Error> {
    let bytes = entries.saturating_mul(size_of::<T>());
    if bytes < LARGE_BYTES {
        return Ok(());
    }
    let mut trial = Vec::<u8>::new();
    trial.try_reserve_exact(bytes).map_err(|_| Error::OutOfMemory { bytes })?;
    // The optimiser may otherwise drop an allocation that is never used.
    std::hint::black_box(trial);
    Ok(())
}

/// A matrix of zeros. A large one costs nothing until it is written, by whichever thread does so.
pub fn zeros<T: Real>(rows: usize, columns: usize) -> DMatrix<T> {
    let mut entries = vec![T::zero(); rows * columns];
    prefer_huge_pages(&mut entries);
    DMatrix::from_vec(rows, columns, entries)
}

/// An empty vector that is about to be filled with `count` items.
pub fn room_for<T>(count: usize) -> Result<Vec<T>, TryReserveError> {
    let mut items = Vec::new();
    items.try_reserve_exact(count)?;
    prefer_huge_pages(items.spare_capacity_mut());
    Ok(items)
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}

#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "there is no safe call for this advice")]
fn prefer_huge_pages<T>(entries: &mut [T]) {
    const HUGE: usize = 2 << 20;
    let first = entries.as_mut_ptr().cast::<u8>();
    let skipped = first.addr().next_multiple_of(HUGE) - first.addr();
    let length = size_of_val(entries).saturating_sub(skipped) / HUGE * HUGE;
    if length > 0 {
        let (start, advice) =
            (first.wrapping_add(skipped).cast(), rustix::mm::Advice::LinuxHugepage);
        // SAFETY: the range lies within `entries`, and this advice changes no content. A kernel
        // that declines it only leaves the pages small.
        let _ = unsafe { rustix::mm::madvise(start, length, advice) };
    }
}
