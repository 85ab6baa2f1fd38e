//! One straight segment of the lasso's path, and the search for the atom that ends it by entering.

use lowrank_core::Real;
use lowrank_linalg::larger;

use super::lasso::Signs;
use super::rows::{BLOCK, Block, any_negative, lanes, lanes_where};

/// What ends a segment.
#[derive(Clone, Copy)]
pub(super) enum Event {
    /// This atom's correlation reaches the weight.
    Enter { atom: usize },
    /// The coefficient at this position of the active set reaches zero.
    Leave { position: usize },
    /// The weight reaches its target.
    Arrive,
}

/// A block of atoms.
#[derive(Clone, Copy)]
pub(super) struct Candidates<T> {
    /// With the residual, at the start of the last segment that has scanned them.
    pub correlations: Block<T>,
    /// How fast each correlation falls with the weight.
    pub slopes: Block<T>,
    /// Infinity for those that may not enter, and otherwise 0.
    pub bars: Block<T>,
}

/// It first reaches to the target, and is cut short as earlier events are found.
pub(super) struct Segment<T> {
    /// At its start.
    pub weight: T,
    /// How far the weight falls.
    pub step: T,
    pub end: Event,
    /// The step of the segment before. The correlations take it during the scan, to save a pass.
    pub previous_step: T,
    pub signs: Signs,
}

impl<T: Real> Segment<T> {
    /// The segment from this one's end to the `target` weight.
    #[inline(always)]
    pub fn next(&self, target: T) -> Self {
        let (weight, signs) = (self.weight - self.step, self.signs);
        Self { weight, step: weight - target, end: Event::Arrive, previous_step: self.step, signs }
    }

    /// Ends the segment at `event` if a `distance` that shrinks at this `rate` closes within it.
    #[inline(always)]
    pub fn cut(&mut self, distance: T, rate: T, event: Event) {
        if distance < self.step * rate {
            (self.step, self.end) = (larger(distance / rate, T::zero()), event);
        }
    }

    /// Brings a block to the start of this segment, with its new `slopes`. The segment then ends
    /// where the first of its correlations reaches the weight, if any does.
    #[inline(always)]
    pub fn scan(&mut self, at: usize, block: &mut Candidates<T>, slopes: Block<T>) {
        let correlations =
            lanes(|lane| block.correlations[lane] - self.previous_step * block.slopes[lane]);
        (block.correlations, block.slopes) = (correlations, slopes);
        if any_negative(self.slack(block)) {
            self.cut_at_entries(at, block);
        }
    }

    /// The correlations' magnitudes at the segment's end.
    #[inline(always)]
    pub fn final_magnitudes(&self, block: &Candidates<T>) -> Block<T> {
        let Candidates { correlations, slopes, .. } = block;
        lanes(|lane| self.signs.magnitude(correlations[lane] - self.step * slopes[lane]))
    }

    /// How far those stay below the weight. It is infinite for a barred atom.
    #[inline(always)]
    fn slack(&self, block: &Candidates<T>) -> Block<T> {
        let magnitudes = self.final_magnitudes(block);
        lanes(|lane| self.weight - self.step + block.bars[lane] - magnitudes[lane])
    }

    /// Few blocks come here. Inlined, it would spoil the vector code of the whole pass.
    #[inline(never)]
    fn cut_at_entries(&mut self, at: usize, block: &Candidates<T>) {
        let (whole, slack) = (self.step, self.slack(block));
        for lane in lanes_where(|lane| slack[lane].is_sign_negative()) {
            let (correlation, slope) = (block.correlations[lane], block.slopes[lane]);
            let sign = T::one().copysign(correlation - whole * slope);
            let (distance, rate) = (self.weight - sign * correlation, T::one() - sign * slope);
            if rate > T::EPSILON * T::of(64.0) {
                self.cut(distance, rate, Event::Enter { atom: at * BLOCK + lane });
            }
        }
    }
}
