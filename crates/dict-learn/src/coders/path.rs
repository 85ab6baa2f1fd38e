//! The lasso's path of solutions, as its weight falls.
//!
//! Along it, each active atom's correlation with the residual is plus or minus the present weight,
//! and no other atom's is larger.

use lowrank_core::Real;
use lowrank_linalg::{add_scaled, fold_lanes, larger};

use super::active_set::ActiveSet;
use super::atoms::Atoms;
use super::batches::{Group, Solver};
use super::rows::{BLOCK, Block, any_negative, lanes, lanes_where};
use crate::codes::Draft;
use crate::{Lasso, Signs};

/// What ends a straight stretch of the path.
enum Turn {
    Enter { atom: usize },
    Leave { position: usize },
    End,
}

#[derive(Default)]
pub(super) struct Path<T> {
    target: T,
    ridge: T,
    signs: Signs,
    active: ActiveSet<T>,
    /// For each active atom: its sign, its coefficient, and how that grows as the weight falls.
    active_signs: Vec<T>,
    code: Vec<T>,
    rates: Vec<T>,
    /// The same growth along the active set's directions.
    heading: Vec<T>,
    candidates: Vec<Candidates<T>>,
}

/// A block of atoms.
#[derive(Clone, Copy)]
struct Candidates<T> {
    correlations: Block<T>,
    /// How fast each correlation falls with the weight.
    slopes: Block<T>,
    /// Infinity for those that may not enter, and otherwise 0.
    bars: Block<T>,
}

/// A straight part of the path. It is cut short as the turns on it are found.
struct Stretch<T> {
    /// At its start.
    weight: T,
    /// How far the weight falls.
    step: T,
    end: Turn,
    /// The step of the stretch before, which the correlations have yet to take.
    last_step: T,
    signs: Signs,
}

impl<T: Real> Solver<T> for Path<T> {
    #[inline(always)]
    fn solve(&mut self, group: Group<'_, T>, out: &mut Draft<T>) -> bool {
        let mut last = self.start(group.correlations);
        for _ in 0..16 * BLOCK * self.candidates.len() {
            let weight = last.weight - last.step;
            let (step, last_step) = (weight - self.target, last.step);
            let mut next = Stretch { weight, step, end: Turn::End, last_step, signs: self.signs };
            match last.end {
                Turn::Enter { atom } => self.enter(atom, group.atoms, &mut next),
                Turn::Leave { position } => self.leave(position, &mut next),
                Turn::End => {
                    // Rounding must not leave a coefficient on the wrong side of zero.
                    let code = self.code.iter().zip(&self.active_signs);
                    let code = code.map(|(&value, &sign)| larger(value * sign, T::zero()) * sign);
                    out.push(self.active.atoms().iter().copied().zip(code));
                    return true;
                }
            }
            self.travel(&mut next);
            last = next;
        }
        false
    }
}

impl<T: Real> Path<T> {
    pub fn new(problem: &Lasso) -> Self {
        let (target, ridge) = (T::of(problem.weight), T::of(problem.ridge));
        Self { target, ridge, signs: problem.signs, ..Self::default() }
    }

    /// A stretch of no length, at the weight where the first atom enters.
    #[inline(always)]
    fn start(&mut self, correlations: &[Block<T>]) -> Stretch<T> {
        self.active.clear(correlations.len());
        for list in [&mut self.active_signs, &mut self.code, &mut self.heading] {
            list.clear();
        }
        let zeros = Block::default();
        self.candidates.clear();
        for &correlations in correlations {
            self.candidates.push(Candidates { correlations, slopes: zeros, bars: zeros });
        }
        let (signs, correlations) = (self.signs, correlations.as_flattened());
        let weight = fold_lanes(correlations, self.target, |c| signs.pull(c), larger);
        let first = correlations.iter().position(|&c| signs.pull(c) == weight);
        let end = first.map_or(Turn::End, |atom| Turn::Enter { atom });
        Stretch { weight, step: T::zero(), end, last_step: T::zero(), signs }
    }

    /// Moves the coefficients along the stretch, which ends early if one of them reaches zero.
    #[inline(always)]
    fn travel(&mut self, stretch: &mut Stretch<T>) {
        self.rates.clone_from(&self.heading);
        self.active.back_substitute(&mut self.rates);
        for (position, &sign) in self.active_signs.iter().enumerate() {
            let (size, fall) = (self.code[position] * sign, -self.rates[position] * sign);
            if fall > T::zero() && size < stretch.step * fall {
                stretch.step = larger(size / fall, T::zero());
                stretch.end = Turn::Leave { position };
            }
        }
        add_scaled(&mut self.code, stretch.step, &self.rates);
    }

    #[inline(always)]
    fn enter(&mut self, atom: usize, atoms: &Atoms<'_, T>, next: &mut Stretch<T>) {
        let (active, candidates) = (&mut self.active, &mut self.candidates[..]);
        let (own, lane) = (&mut candidates[atom / BLOCK], atom % BLOCK);
        own.bars[lane] = T::of(f64::INFINITY);
        let Some(inverse) = active.push(atom, atoms, self.ridge) else {
            for (at, block) in candidates.iter_mut().enumerate() {
                next.meet(at, block, block.slopes);
            }
            return;
        };
        let sign = T::one().copysign(own.correlations[lane] - next.last_step * own.slopes[lane]);
        let along = (sign - own.slopes[lane]) * inverse;
        active.add_direction(
            atoms,
            self.ridge,
            #[inline(always)]
            |at, direction| {
                let block = &mut candidates[at];
                next.meet(at, block, lanes(|lane| block.slopes[lane] + along * direction[lane]));
            },
        );
        self.heading.push(along);
        self.active_signs.push(sign);
        self.code.push(T::zero());
    }

    #[inline(always)]
    fn leave(&mut self, position: usize, next: &mut Stretch<T>) {
        self.active.remove(position);
        self.active_signs.remove(position);
        self.code.remove(position);
        self.heading.clone_from(&self.active_signs);
        self.active.forward_substitute(&mut self.heading);
        // An atom that depended on the larger set may be independent of this one.
        self.candidates.iter_mut().for_each(|block| block.bars = Block::default());
        for &atom in self.active.atoms() {
            self.candidates[atom / BLOCK].bars[atom % BLOCK] = T::of(f64::INFINITY);
        }
        for (at, block) in self.candidates.iter_mut().enumerate() {
            let terms = self.heading.iter().map(|&along| -along).enumerate();
            next.meet(
                at,
                block,
                self.active.directions().subtracted_from(Block::default(), at, terms),
            );
        }
    }
}

impl<T: Real> Stretch<T> {
    /// Brings a block to the start of this stretch, with its new `slopes`. The stretch then ends
    /// where the first of its correlations reaches the weight, if any does.
    #[inline(always)]
    fn meet(&mut self, at: usize, block: &mut Candidates<T>, slopes: Block<T>) {
        let correlations =
            lanes(|lane| block.correlations[lane] - self.last_step * block.slopes[lane]);
        (block.correlations, block.slopes) = (correlations, slopes);
        if any_negative(self.slack(block)) {
            self.shorten(at, block);
        }
    }

    /// How far each correlation stays below the weight, at the end of the stretch.
    #[inline(always)]
    fn slack(&self, Candidates { correlations, slopes, bars }: &Candidates<T>) -> Block<T> {
        let pulls = lanes(|lane| self.signs.pull(correlations[lane] - self.step * slopes[lane]));
        lanes(|lane| self.weight - self.step + bars[lane] - pulls[lane])
    }

    /// Few blocks come here. Inlined, it would spoil the vector code of the whole pass.
    #[inline(never)]
    fn shorten(&mut self, at: usize, block: &Candidates<T>) {
        let (whole, slack) = (self.step, self.slack(block));
        for lane in lanes_where(|lane| slack[lane].is_sign_negative()) {
            let (correlation, slope) = (block.correlations[lane], block.slopes[lane]);
            let side = T::one().copysign(correlation - whole * slope);
            let (gap, closing) = (self.weight - side * correlation, T::one() - side * slope);
            if closing > T::EPSILON * T::of(64.0) && gap < self.step * closing {
                self.step = larger(gap / closing, T::zero());
                self.end = Turn::Enter { atom: at * BLOCK + lane };
            }
        }
    }
}
