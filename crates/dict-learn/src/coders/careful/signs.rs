//! The lasso by an active-set method (Osborne, Presnell and Turlach, 2000).
//!
//! The atom that violates its optimality condition most enters. The code then moves towards the
//! minimum for the active atoms' signs, and drops each atom whose coefficient reaches zero on the
//! way.

use lowrank_linalg::{add_scaled, dot, l2_norm, vectorised};
use nalgebra::DMatrix;

use super::basis::Basis;
use super::design::Design;
use super::scaled::Scaled;
use super::{MOST_STEPS, ROUNDOFF};
use crate::coders::{Lasso, Signs};

/// The share of its weight by which an atom's correlation may exceed it.
const TOLERANCE: f64 = 1e-9;

pub(crate) fn search_signs(settings: &Lasso, problem: &Scaled<'_>) -> Option<DMatrix<f64>> {
    let (weights, ridge_roots) = problem.penalties(settings);
    let diagonal = if settings.ridge > 0.0 { ridge_roots } else { Vec::new() };
    let design = Design { atoms: &problem.atoms.directions, diagonal };
    let mut code = DMatrix::zeros(weights.len(), 1);
    for member in Search::run(&design, problem.samples.as_slice(), weights, settings.signs)?.active
    {
        code[member.atom] = member.coefficient;
    }
    Some(code)
}

#[derive(Clone, Copy)]
struct Member {
    atom: usize,
    sign: f64,
    coefficient: f64,
}

pub(super) struct Search<'a> {
    design: &'a Design<'a>,
    sample: Vec<f64>,
    weights: Vec<f64>,
    signs: Signs,
    active: Vec<Member>,
    basis: Basis,
}

impl<'a> Search<'a> {
    /// Finds the optimum for a weight on each atom, unless it does not settle.
    pub fn run(
        design: &'a Design<'a>,
        sample: &[f64],
        weights: Vec<f64>,
        signs: Signs,
    ) -> Option<Self> {
        let (sample, active, basis) = (design.extended(sample), Vec::new(), Basis::default());
        let mut residual = sample.clone();
        let mut search = Self { design, sample, weights, signs, active, basis };
        for _ in 0..=MOST_STEPS * search.weights.len() {
            let Some(violator) = search.worst_violator(&residual) else { return Some(search) };
            search.enter(violator)?;
            residual = search.minimise();
        }
        None
    }

    /// The active atoms, and the factors of their columns.
    pub fn into_support(self) -> (Vec<usize>, Basis) {
        (self.active.iter().map(|member| member.atom).collect(), self.basis)
    }

    /// `None` at the optimum.
    fn worst_violator(&self, residual: &[f64]) -> Option<Member> {
        let (atoms, mut correlations) = (self.design.atoms, Vec::new());
        vectorised(
            #[inline(always)]
            || {
                for atom in atoms.as_slice().chunks_exact(atoms.nrows()) {
                    correlations.push(dot(atom, residual));
                }
            },
        );
        self.active.iter().for_each(|member| correlations[member.atom] = 0.0);
        let (mut worst, mut largest) = (None, ROUNDOFF * l2_norm(&residual[..atoms.nrows()]));
        for (atom, (&correlation, weight)) in correlations.iter().zip(&self.weights).enumerate() {
            let violation = self.signs.magnitude(correlation) - weight * (1.0 + TOLERANCE);
            if violation > largest {
                let member = Member { atom, sign: correlation.signum(), coefficient: 0.0 };
                (worst, largest) = (Some(member), violation);
            }
        }
        worst
    }

    /// Makes an atom active. If it depends on the others, it takes over from them at the same fit
    /// and a lower penalty, until one of them leaves.
    fn enter(&mut self, mut entrant: Member) -> Option<()> {
        let column = self.design.column(entrant.atom);
        loop {
            let parts = self.basis.split(&column);
            if l2_norm(&parts.rest) > ROUNDOFF * l2_norm(&column) {
                self.basis.push(parts);
                self.active.push(entrant);
                return Some(());
            }
            let mut direction = self.basis.solve_upper(&parts.coordinates);
            direction.iter_mut().for_each(|entry| *entry *= -entrant.sign);
            let (position, step) = self.first_zero(&direction)?;
            self.advance(step, &direction);
            self.leave(position);
            entrant.coefficient += step * entrant.sign;
        }
    }

    /// Moves to the minimum over the active atoms that keep their signs. Returns its residual,
    /// which is built from two orthogonal parts, so that it is accurate however small it is.
    fn minimise(&mut self) -> Vec<f64> {
        loop {
            let subgradient = self.active.iter().map(|it| it.sign * self.weights[it.atom]);
            let shrinkage = self.basis.solve_lower(&Vec::from_iter(subgradient));
            let mut parts = self.basis.split(&self.sample);
            add_scaled(&mut parts.coordinates, -1.0, &shrinkage);
            let minimum = self.basis.solve_upper(&parts.coordinates);
            let changes = minimum.iter().zip(&self.active).map(|(to, it)| to - it.coefficient);
            let direction = Vec::from_iter(changes);
            let Some((position, step)) = self.first_zero(&direction).filter(|zero| zero.1 <= 1.0)
            else {
                self.active.iter_mut().zip(minimum).for_each(|(it, value)| it.coefficient = value);
                self.basis.add_to(&mut parts.rest, &shrinkage);
                return parts.rest;
            };
            self.advance(step, &direction);
            self.leave(position);
        }
    }

    /// The position of the first coefficient to reach zero along `direction`, and the step to there.
    fn first_zero(&self, direction: &[f64]) -> Option<(usize, f64)> {
        let members = self.active.iter().zip(direction).enumerate();
        members
            .filter(|(_, (member, slope))| member.sign * **slope < 0.0)
            .map(|(position, (member, slope))| (position, (-member.coefficient / slope).max(0.0)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn advance(&mut self, step: f64, direction: &[f64]) {
        self.active
            .iter_mut()
            .zip(direction)
            .for_each(|(it, slope)| it.coefficient += step * slope);
    }

    fn leave(&mut self, position: usize) {
        self.active.remove(position);
        self.basis.truncate(position);
        for at in position..self.active.len() {
            self.basis.push(self.basis.split(&self.design.column(self.active[at].atom)));
        }
    }
}
