//! What a file may claim before anything is allocated for it.

use std::io;

use free_memory::LARGE_BYTES;
use lowrank_core::memory::room_for;

use crate::Cause;

/// Deflate cannot shrink data by more than this.
pub(super) const MAX_COMPRESSION: u64 = 1032;
/// The entries of all of a file's arrays: 8 GB, once they are read.
const MAX_ENTRIES: usize = 1_000_000_000;

/// Makes room for an array of this `shape`, and adds it to the file's `total` of entries.
pub(super) fn room(total: &mut usize, shape: &[usize]) -> Result<Vec<f64>, Cause> {
    // An empty array's other sides count too, so that no product of sides can overflow.
    let counted = shape.iter().fold(1, |count, &side| side.max(1).saturating_mul(count));
    let earlier = std::mem::replace(total, total.saturating_add(counted));
    if *total > MAX_ENTRIES {
        return Err(Cause::OverLimit(MAX_ENTRIES, "entries"));
    }
    // Small arrays add up, so the memory is checked whenever the total passes another step.
    let (count, step) = (shape.iter().product::<usize>(), LARGE_BYTES / size_of::<f64>());
    if *total / step > earlier / step {
        free_memory::check(count.max(step).saturating_mul(size_of::<f64>()))?;
    }
    Ok(room_for(count).map_err(io::Error::from)?)
}
