//! Coordinate descent over a working set of atoms, which grows until no other atom violates its
//! optimality condition.

use lowrank_core::Real;
use lowrank_linalg::{add_scaled, l2_norm, larger, linf_norm, soft_threshold, vectorised};

use super::descent::Descent;
use super::group::{Group, Solver, accuracy};
use super::lasso::{Lasso, Signs};
use super::rows::{BLOCK, Block, Rows};
use crate::codes::Draft;

/// An atom joins the working set if its violation is this share of the worst one.
const NEARLY_WORST: f64 = 0.6;
/// The working set is solved to this share of the worst violation outside it.
const INNER_SHARE: f64 = 0.2;

pub(super) struct Sweeps<T> {
    settings: Descent,
    set: WorkingSet<T>,
}

impl<T: Real> Solver<T> for Sweeps<T> {
    fn solve(&mut self, group: Group<'_, T>, out: &mut Draft<T>) -> bool {
        vectorised(
            #[inline(always)]
            || {
                if !self.descend(&group) {
                    return false;
                }
                let (WorkingSet { atoms, code, .. }, samples) = (&self.set, group.samples.ncols());
                for sample in 0..samples {
                    let own = code.iter().copied().skip(sample).step_by(samples);
                    out.push(atoms.iter().copied().zip(own));
                }
                true
            },
        )
    }
}

impl<T: Real> Sweeps<T> {
    pub fn new(settings: Descent) -> Self {
        Self { settings, set: WorkingSet::default() }
    }

    /// Says whether every atom has come to meet its condition, by correlations found afresh.
    #[inline(always)]
    fn descend(&mut self, group: &Group<'_, T>) -> bool {
        let (Descent { problem, tolerance, max_sweeps, .. }, set) = (self.settings, &mut self.set);
        let (samples, weight) = (group.samples.ncols(), T::of(problem.weight));
        let mut sweeps = 0..max_sweeps;
        set.clear();
        loop {
            let rounding = group.correlation_error(set.norm(samples));
            let is_reliable = rounding <= weight * accuracy::<T>().max(T::of(tolerance));
            if !is_reliable {
                return false;
            }
            let goal = rounding.max(weight * T::of(tolerance));
            let worst = set.look_outside(group, problem.signs) - weight;
            if worst > goal {
                set.admit(group, weight + worst * T::of(NEARLY_WORST), T::of(problem.ridge));
            }
            let width = set.magnitudes.len();
            gather(&set.correlations, width, &set.atoms, &mut set.member_correlations);
            if worst <= goal && set.members_are_within(goal, &problem, samples) {
                return true;
            }
            let enough = goal.max(worst * T::of(INNER_SHARE));
            loop {
                if sweeps.next().is_none() {
                    return false;
                }
                let violation = match samples {
                    1 => set.sweep_one(&problem),
                    _ => set.sweep(&problem, samples),
                };
                if violation <= enough
                    && (enough > goal || set.members_are_within(goal, &problem, samples))
                {
                    break;
                }
            }
        }
    }
}

#[derive(Default)]
struct WorkingSet<T> {
    atoms: Vec<usize>,
    /// Each member's products with all atoms, and with the members alone.
    products: Vec<Block<T>>,
    gram: Vec<T>,
    /// For each member: a coefficient for each sample, and one over its squared norm plus the ridge.
    code: Vec<T>,
    steps: Vec<T>,
    /// For each sample: its residual's correlations with all atoms, and with the members alone.
    correlations: Vec<Block<T>>,
    member_correlations: Vec<T>,
    /// For each atom outside, the norm of its correlations of an allowed sign.
    magnitudes: Vec<Block<T>>,
    /// One member's least-squares targets, before they shrink.
    targets: Vec<T>,
    scratch: Vec<Block<T>>,
}

impl<T: Real> WorkingSet<T> {
    fn clear(&mut self) {
        self.atoms.clear();
        self.products.clear();
        self.code.clear();
        self.steps.clear();
    }

    /// The code's l2,1 norm.
    #[inline(always)]
    fn norm(&self, samples: usize) -> T {
        self.code.chunks_exact(samples).map(row_norm).sum()
    }

    /// Whether no member violates its optimality condition by more than `goal`.
    #[inline(always)]
    fn members_are_within(&self, goal: T, problem: &Lasso, samples: usize) -> bool {
        let (weight, ridge) = (T::of(problem.weight), T::of(problem.ridge));
        let rows = self.member_correlations.chunks_exact(self.atoms.len().max(1));
        self.code.chunks_exact(samples).enumerate().all(|(at, code)| {
            let norm = row_norm(code);
            let subgradient = |(&value, correlations): (&T, &[T])| match value.is_zero() {
                true => problem.signs.magnitude(correlations[at]),
                false => correlations[at] - ridge * value - weight * (value / norm),
            };
            let squares: T = code.iter().zip(rows.clone()).map(|it| subgradient(it).powi(2)).sum();
            squares.sqrt() <= if norm.is_zero() { weight + goal } else { goal }
        })
    }

    /// Finds every atom's correlations afresh. Returns the largest magnitude outside the set.
    #[inline(always)]
    fn look_outside(&mut self, group: &Group<'_, T>, signs: Signs) -> T {
        let (blocks, samples) = (group.atoms.squares.len(), group.samples.ncols());
        self.correlations.clear();
        self.correlations.extend_from_slice(group.correlations);
        self.magnitudes.clear();
        self.magnitudes.resize(blocks, [T::zero(); BLOCK]);
        let magnitudes = self.magnitudes.as_flattened_mut();
        for (sample, row) in self.correlations.chunks_exact_mut(blocks).enumerate() {
            let products = Rows { blocks: &self.products, width: blocks };
            for (at, block) in row.iter_mut().enumerate() {
                let terms = self.code.chunks_exact(samples).map(|code| code[sample]).enumerate();
                *block = products.subtracted_from(*block, at, terms);
            }
            for (sum, &correlation) in magnitudes.iter_mut().zip(row.as_flattened()) {
                let magnitude = signs.magnitude(correlation);
                *sum += if samples == 1 { magnitude } else { magnitude * magnitude };
            }
        }
        if samples > 1 {
            magnitudes.iter_mut().for_each(|squares| *squares = squares.sqrt());
        }
        self.atoms.iter().for_each(|&atom| magnitudes[atom] = T::zero());
        linf_norm(magnitudes)
    }

    /// Adds the atoms whose magnitude reaches `level`.
    #[inline(always)]
    fn admit(&mut self, group: &Group<'_, T>, level: T, ridge: T) {
        for (atom, &magnitude) in self.magnitudes.as_flattened().iter().enumerate() {
            if magnitude >= level {
                self.atoms.push(atom);
                self.products.extend_from_slice(group.atoms.products(
                    atom,
                    T::zero(),
                    &mut self.scratch,
                ));
                self.steps.push((group.atoms.squares.as_flattened()[atom] + ridge).recip());
            }
        }
        self.code.resize(self.atoms.len() * group.samples.ncols(), T::zero());
        self.targets.resize(group.samples.ncols(), T::zero());
        gather(&self.products, self.magnitudes.len(), &self.atoms, &mut self.gram);
    }

    /// Minimises over each member in turn. Returns the most that one violated its condition by.
    #[inline(always)]
    fn sweep_one(&mut self, problem: &Lasso) -> T {
        let (weight, mut violation) = (T::of(problem.weight), T::zero());
        let rows = self.gram.chunks_exact(self.atoms.len());
        for (at, ((row, old), &step)) in rows.zip(&mut self.code).zip(&self.steps).enumerate() {
            let target = self.member_correlations[at] + row[at] * *old;
            let new =
                soft_threshold(problem.signs.magnitude(target).copysign(target), weight) * step;
            if new != *old {
                add_scaled(&mut self.member_correlations, *old - new, row);
                (violation, *old) = (larger((*old - new).abs() * row[at], violation), new);
            }
        }
        violation
    }

    /// The same for a group, in which a member's coefficients shrink as one vector.
    #[inline(always)]
    fn sweep(&mut self, problem: &Lasso, samples: usize) -> T {
        let (count, mut violation) = (self.atoms.len(), T::zero());
        let members = self.gram.chunks_exact(count).zip(self.code.chunks_exact_mut(samples));
        for (at, (row, old)) in members.enumerate() {
            for (sample, allowed) in self.targets.iter_mut().enumerate() {
                let target = self.member_correlations[sample * count + at] + row[at] * old[sample];
                *allowed = problem.signs.magnitude(target).copysign(target);
            }
            // Targets are correlations, whose squares are known to be in range.
            let norm = self.targets.iter().fold(T::zero(), |sum, &it| sum + it * it).sqrt();
            let kept = larger(T::one() - T::of(problem.weight) / norm, T::zero());
            for ((correlations, old), &target) in
                self.member_correlations.chunks_exact_mut(count).zip(old).zip(&self.targets)
            {
                let new = target * kept * self.steps[at];
                if new != *old {
                    add_scaled(correlations, *old - new, row);
                    (violation, *old) = (larger((*old - new).abs() * row[at], violation), new);
                }
            }
        }
        violation
    }
}

/// Copies the `members`' entries out of rows of `width` blocks, so that a sweep reads nothing else.
#[inline(always)]
fn gather<T: Real>(rows: &[Block<T>], width: usize, members: &[usize], out: &mut Vec<T>) {
    out.clear();
    for row in rows.as_flattened().chunks_exact(width * BLOCK) {
        out.extend(members.iter().map(|&atom| row[atom]));
    }
}

#[inline(always)]
fn row_norm<T: Real>(row: &[T]) -> T {
    if let [only] = row { only.abs() } else { l2_norm(row) }
}
