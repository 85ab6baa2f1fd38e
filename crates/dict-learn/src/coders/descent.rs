use std::collections::BTreeMap;

use lowrank_core::{Real, check};
use lowrank_linalg::{add_scaled, l2_norm, larger, linf_norm, soft_threshold};
use nalgebra::DMatrixView;

use super::batches::{Group, Solver, code_all};
use super::rows::{BLOCK, Block, Rows};
use crate::codes::Draft;
use crate::{Coder, Codes, Error, Lasso, Signs};

/// An atom joins the working set if it breaks its condition by this share of the worst one's.
const NEARLY_WORST: f64 = 0.6;
/// The working set is solved to this share of what the atoms outside it break theirs by.
const INNER_SHARE: f64 = 0.2;

/// The [`Lasso`]'s problem by coordinate descent, and its joint form.
///
/// With groups, the l1 norm becomes the sum of the lengths of the rows of each group's codes (the
/// l2,1 norm), so that the samples of a group share their atoms. The sweeps run over a working set
/// of `s` atoms, at `s^2` operations each. Prefer [`Lasso`] where atoms are nearly dependent.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Descent {
    /// The weight, the ridge and the signs.
    pub problem: Lasso,
    /// How many consecutive samples share their atoms.
    pub group_size: usize,
    /// How far a code may miss its optimality conditions, as a share of the weight.
    pub tolerance: f64,
    /// After this many sweeps for one code, it gives up with an error.
    pub max_sweeps: usize,
}

impl Descent {
    /// Codes each sample alone.
    pub fn new(problem: Lasso) -> Self {
        Self { problem, group_size: 1, tolerance: 1e-6, max_sweeps: 1_000_000 }
    }

    /// Joint l2,1 codes for each `group_size` consecutive samples.
    pub fn joint(weight: f64, group_size: usize) -> Self {
        Self { group_size, ..Self::new(Lasso::new(weight)) }
    }
}

impl<T: Real> Coder<T> for Descent {
    fn encode(
        &self,
        dictionary: DMatrixView<'_, T>,
        samples: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Codes<T>, Error> {
        self.problem.check::<T>()?;
        check::positive("the tolerance", self.tolerance)?;
        let solver = || (*self, WorkingSet::default());
        code_all(dictionary, samples, observed, self.group_size, solver)
    }

    fn penalty(&self, codes: &Codes<T>) -> f64 {
        let mut squares = BTreeMap::new();
        for (atom, sample, value) in codes.0.triplet_iter() {
            let row = (sample / self.group_size.max(1), atom);
            *squares.entry(row).or_insert(0.0) += value.as_f64().powi(2);
        }
        self.problem.with_norm(squares.into_values().map(f64::sqrt).sum(), codes)
    }

    fn group_size(&self) -> usize {
        self.group_size
    }
}

#[derive(Default)]
struct WorkingSet<T> {
    atoms: Vec<usize>,
    /// Each member's products with all atoms, and with the members alone.
    products: Vec<Block<T>>,
    gram: Vec<T>,
    /// For each member: a coefficient for each sample, and one over its curvature.
    code: Vec<T>,
    steps: Vec<T>,
    /// For each sample: its residual's correlations with all atoms, and with the members alone.
    correlations: Vec<Block<T>>,
    inner: Vec<T>,
    /// For each atom outside, the length of its correlations.
    pulls: Vec<Block<T>>,
    update: Vec<T>,
    scratch: Vec<Block<T>>,
}

impl<T: Real> Solver<T> for (Descent, WorkingSet<T>) {
    #[inline(always)]
    fn solve(&mut self, group: Group<'_, T>, out: &mut Draft<T>) -> bool {
        let (Descent { problem, tolerance, max_sweeps, .. }, set) = (self.0, &mut self.1);
        let (samples, weight) = (group.samples.ncols(), T::of(problem.weight));
        set.atoms.clear();
        set.products.clear();
        set.code.clear();
        set.steps.clear();
        let (mut goal, mut sweeps, mut miss) = (weight * T::of(tolerance), 0, T::zero());
        loop {
            let worst = set.look_outside(&group, problem.signs) - weight;
            goal = goal.max((worst + weight) * T::EPSILON * T::of(16.0));
            if worst > goal {
                set.admit(&group, weight + worst * T::of(NEARLY_WORST), T::of(problem.ridge));
            } else if miss <= goal {
                break;
            }
            set.gather(samples);
            let enough = goal.max(worst * T::of(INNER_SHARE));
            loop {
                miss = if samples == 1 {
                    set.sweep_one(&problem)
                } else {
                    set.sweep(&problem, samples)
                };
                sweeps += 1;
                if sweeps > max_sweeps {
                    return false;
                } else if miss <= enough {
                    break;
                }
            }
        }
        for sample in 0..samples {
            out.push(
                set.atoms
                    .iter()
                    .copied()
                    .zip(set.code.iter().copied().skip(sample).step_by(samples)),
            );
        }
        true
    }
}

impl<T: Real> WorkingSet<T> {
    /// Finds every atom's correlations afresh. Returns the strongest pull from outside the set.
    #[inline(always)]
    fn look_outside(&mut self, group: &Group<'_, T>, signs: Signs) -> T {
        let (blocks, samples) = (group.atoms.squares.len(), group.samples.ncols());
        self.correlations.clear();
        self.correlations.extend_from_slice(group.correlations);
        self.pulls.clear();
        self.pulls.resize(blocks, [T::zero(); BLOCK]);
        let pulls = self.pulls.as_flattened_mut();
        for (sample, row) in self.correlations.chunks_exact_mut(blocks).enumerate() {
            let products = Rows { blocks: &self.products, length: blocks };
            for (at, block) in row.iter_mut().enumerate() {
                let terms = self.code.chunks_exact(samples).map(|code| code[sample]).enumerate();
                *block = products.subtracted_from(*block, at, terms);
            }
            for (sum, &correlation) in pulls.iter_mut().zip(row.as_flattened()) {
                let pull = signs.pull(correlation);
                *sum += if samples == 1 { pull } else { pull * pull };
            }
        }
        if samples > 1 {
            pulls.iter_mut().for_each(|squares| *squares = squares.sqrt());
        }
        self.atoms.iter().for_each(|&atom| pulls[atom] = T::zero());
        linf_norm(pulls)
    }

    /// Adds the atoms whose pull reaches `level`.
    #[inline(always)]
    fn admit(&mut self, group: &Group<'_, T>, level: T, ridge: T) {
        for (atom, &pull) in self.pulls.as_flattened().iter().enumerate() {
            if pull >= level {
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
    }

    /// Copies out what concerns the members, so that a sweep reads nothing else.
    #[inline(always)]
    fn gather(&mut self, samples: usize) {
        let width = self.pulls.len() * BLOCK;
        for (all, members) in
            [(&self.products, &mut self.gram), (&self.correlations, &mut self.inner)]
        {
            members.clear();
            for row in all.as_flattened().chunks_exact(width) {
                members.extend(self.atoms.iter().map(|&atom| row[atom]));
            }
        }
        self.update.resize(samples, T::zero());
    }

    /// Minimises over each member in turn. Returns the most that one missed its condition by.
    #[inline(always)]
    fn sweep_one(&mut self, problem: &Lasso) -> T {
        let (weight, mut miss) = (T::of(problem.weight), T::zero());
        let rows = self.gram.chunks_exact(self.atoms.len());
        for (at, ((row, old), &step)) in rows.zip(&mut self.code).zip(&self.steps).enumerate() {
            let target = self.inner[at] + row[at] * *old;
            let new = soft_threshold(problem.signs.pull(target).copysign(target), weight) * step;
            if new != *old {
                add_scaled(&mut self.inner, *old - new, row);
                (miss, *old) = (larger((*old - new).abs() * row[at], miss), new);
            }
        }
        miss
    }

    /// The same for a group, in which a member's coefficients shrink as one vector.
    #[inline(always)]
    fn sweep(&mut self, problem: &Lasso, samples: usize) -> T {
        let (count, mut miss) = (self.atoms.len(), T::zero());
        let members = self.gram.chunks_exact(count).zip(self.code.chunks_exact_mut(samples));
        for (at, (row, old)) in members.enumerate() {
            for (sample, update) in self.update.iter_mut().enumerate() {
                let target = self.inner[sample * count + at] + row[at] * old[sample];
                *update = problem.signs.pull(target).copysign(target);
            }
            let kept = larger(T::one() - T::of(problem.weight) / l2_norm(&self.update), T::zero());
            for ((inner, old), &update) in
                self.inner.chunks_exact_mut(count).zip(old).zip(&self.update)
            {
                let new = update * kept * self.steps[at];
                if new != *old {
                    add_scaled(inner, *old - new, row);
                    (miss, *old) = (larger((*old - new).abs() * row[at], miss), new);
                }
            }
        }
        miss
    }
}
