//! Rows with an entry for each atom, padded with zeros to whole blocks that fit the registers.

use lowrank_core::Real;

pub(super) const BLOCK: usize = 16;

pub(super) type Block<T> = [T; BLOCK];

pub(super) fn blocks_for(atoms: usize) -> usize {
    atoms.div_ceil(BLOCK).next_multiple_of(2)
}

pub(super) fn zero_row<T: Real>(blocks: usize) -> Vec<Block<T>> {
    vec![[T::zero(); BLOCK]; blocks]
}

/// `out = (out - the sum of weight * row) * scale`, over `terms` of a row's index and its weight.
#[inline(always)]
pub(super) fn subtract_rows<T: Real>(
    out: &mut [Block<T>],
    rows: &[Block<T>],
    terms: impl Iterator<Item = (usize, T)> + Clone,
    scale: T,
) {
    let (pairs, rows) = (out.len() / 2, rows.as_chunks::<2>().0);
    // Two blocks at a time keep enough sums under way to hide an addition's latency.
    for (at, out) in out.as_chunks_mut::<2>().0.iter_mut().enumerate() {
        let [mut low, mut high] = *out;
        for (row, weight) in terms.clone() {
            let [row_low, row_high] = &rows[row * pairs + at];
            for lane in 0..BLOCK {
                low[lane] -= weight * row_low[lane];
            }
            for lane in 0..BLOCK {
                high[lane] -= weight * row_high[lane];
            }
        }
        for lane in 0..BLOCK {
            out[0][lane] = low[lane] * scale;
        }
        for lane in 0..BLOCK {
            out[1][lane] = high[lane] * scale;
        }
    }
}

/// The index and the value of the first largest entry, if that is above zero.
#[inline(always)]
pub(super) fn highest<T: Real>(row: &[Block<T>]) -> Option<(usize, T)> {
    let row = row.as_flattened();
    let top = lowrank_linalg::fold_lanes(row, T::zero(), |x| x, lowrank_linalg::larger);
    if top <= T::zero() {
        return None;
    }
    let holds_top = |block: &Block<T>| block.iter().fold(false, |any, &x| any | (x == top));
    let first = row.as_chunks().0.iter().position(holds_top)? * BLOCK;
    Some((first + row[first..].iter().position(|&x| x == top)?, top))
}

/// A bit for each lane of a block that passes `test`.
#[inline(always)]
pub(super) fn lanes_where(test: impl Fn(usize) -> bool) -> u32 {
    (0..BLOCK).fold(0, |bits, lane| bits | u32::from(test(lane)) << lane)
}

/// Takes the first lane out of those bits.
#[inline(always)]
pub(super) fn next_lane(lanes: &mut u32) -> Option<usize> {
    let lane = (*lanes != 0).then_some(lanes.trailing_zeros() as usize % BLOCK)?;
    *lanes &= *lanes - 1;
    Some(lane)
}
