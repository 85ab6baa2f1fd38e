//! Rows with an entry for each atom, padded with zeros to whole blocks that fit the registers.

use lowrank_core::Real;

pub(super) const BLOCK: usize = 16;

pub(super) type Block<T> = [T; BLOCK];

pub(super) fn zero_row<T: Real>(blocks: usize) -> Vec<Block<T>> {
    vec![[T::zero(); BLOCK]; blocks]
}

/// The block whose entry in each lane is `entry(lane)`. Unlike `array::from_fn`, it is always
/// inlined, and so vectorised.
#[inline(always)]
pub(super) fn lanes<T: Real>(entry: impl Fn(usize) -> T) -> Block<T> {
    let mut block = [T::zero(); BLOCK];
    for (lane, out) in block.iter_mut().enumerate() {
        *out = entry(lane);
    }
    block
}

/// Rows of `width` blocks each, end to end.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a, T> {
    pub blocks: &'a [Block<T>],
    pub width: usize,
}

impl<T: Real> Rows<'_, T> {
    /// `start` less a sum of the rows' blocks `at`, over `terms` of a row and its weight.
    #[inline(always)]
    pub fn subtracted_from(
        self,
        mut start: Block<T>,
        at: usize,
        terms: impl Iterator<Item = (usize, T)>,
    ) -> Block<T> {
        for (row, weight) in terms {
            let block = &self.blocks[row * self.width + at];
            start = lanes(|lane| start[lane] - weight * block[lane]);
        }
        start
    }
}

/// By the sign bits, which takes only a few instructions.
#[inline(always)]
pub(super) fn any_negative<T: Real>(block: Block<T>) -> bool {
    block.iter().fold(false, |any, entry| any | entry.is_sign_negative())
}

/// The lanes that pass `test`, found without a branch for each.
#[inline(always)]
pub(super) fn lanes_where(test: impl Fn(usize) -> bool) -> impl Iterator<Item = usize> {
    let mut bits = (0..BLOCK).fold(0, |bits, lane| bits | u32::from(test(lane)) << lane);
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % BLOCK)?;
        bits &= bits - 1;
        Some(lane)
    })
}
