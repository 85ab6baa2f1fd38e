//! Joint l2,1 codes, by Newton's method on the norms of their rows.
//!
//! A row's norm `|a|` is the minimum over `eta > 0` of `(|a|^2 / eta + eta) / 2`. For given `eta`
//! the codes are therefore a ridge regression, whose cost is smooth and convex in `eta`. That is
//! minimised over an active set of rows, which a row leaves when its `eta` reaches zero.

use std::ops::Range;

use lowrank_linalg::{column_of, dot, frobenius_norm, gram, l2_norm, row_norms, solve_shifted};
use nalgebra::DMatrix;

use super::basis::Basis;
use super::design::Design;
use super::scaled::Scaled;
use super::signs::Search;
use super::{MOST_STEPS, ROUNDOFF};
use crate::coders::group::accuracy;
use crate::coders::{Descent, Signs};

const MOST_HALVINGS: i32 = 30;

pub(crate) fn fit_row_norms(settings: &Descent, problem: &Scaled<'_>) -> Option<DMatrix<f64>> {
    let (weights, ridge_roots) = problem.penalties(&settings.problem);
    let joint = Joint { problem, weights, ridge_roots, signs: settings.problem.signs };
    let tolerance = settings.tolerance.max(accuracy());
    let mut fit = joint.fit(Vec::new())?;
    for _ in 0..MOST_STEPS * joint.weights.len() {
        let inside = fit.violation();
        fit = match joint.worst_violator(&fit, tolerance) {
            None if inside <= tolerance => return Some(fit.all_codes(joint.weights.len())),
            Some((atom, outside)) if inside <= tolerance.max(outside / 2.0) => {
                joint.enter(&fit, atom)?
            }
            _ => joint.newton_step(joint.reweight(&fit)?)?,
        };
    }
    None
}

struct Joint<'a> {
    problem: &'a Scaled<'a>,
    weights: Vec<f64>,
    ridge_roots: Vec<f64>,
    signs: Signs,
}

#[derive(Clone, Copy)]
struct Row {
    atom: usize,
    eta: f64,
}

/// The best codes for some rows' `eta`.
struct Fit {
    rows: Vec<Row>,
    codes: DMatrix<f64>,
    residuals: DMatrix<f64>,
    cost: f64,
    regressions: Vec<Regression>,
}

/// Samples that use the same active rows. Without a constraint on the signs, all do.
struct Regression {
    samples: Range<usize>,
    support: Vec<usize>,
    basis: Basis,
}

impl Fit {
    /// The largest share of its weight by which an active row misses its optimality condition.
    fn violation(&self) -> f64 {
        let rows = self.rows.iter().zip(row_norms(&self.codes));
        rows.map(|(row, norm)| (norm / row.eta - 1.0).abs()).fold(0.0, f64::max)
    }

    fn all_codes(&self, atoms: usize) -> DMatrix<f64> {
        let mut all = DMatrix::zeros(atoms, self.codes.ncols());
        for (at, row) in self.rows.iter().enumerate() {
            (0..all.ncols()).for_each(|sample| all[(row.atom, sample)] = self.codes[(at, sample)]);
        }
        all
    }
}

impl Joint<'_> {
    /// The ridge regression for these rows, less those whose `eta` is zero.
    fn fit(&self, mut rows: Vec<Row>) -> Option<Fit> {
        rows.retain(|row| row.eta > 0.0);
        let (atoms, samples) = (self.problem.atoms, &self.problem.samples);
        let (features, count) = samples.shape();
        let entries = rows.iter().flat_map(|row| atoms.direction(row.atom)).copied().collect();
        let diagonal = rows.iter().map(|row| self.root(row).hypot(self.ridge_roots[row.atom]));
        let active = DMatrix::from_vec(features, rows.len(), entries);
        let design = Design { atoms: &active, diagonal: diagonal.collect() };
        let regressions = self.regressions(&design)?;

        let (mut codes, mut residuals) = (DMatrix::zeros(rows.len(), count), Vec::new());
        let mut cost: f64 = rows.iter().map(|row| self.weights[row.atom] * row.eta / 2.0).sum();
        for Regression { samples: own, support, basis } in &regressions {
            for sample in own.clone() {
                let parts = basis.split(&design.extended(column_of(samples.as_view(), sample)));
                for (&at, value) in support.iter().zip(basis.solve_upper(&parts.coordinates)) {
                    let is_allowed = self.signs == Signs::Any || value > 0.0;
                    codes[(at, sample)] = if is_allowed { value } else { 0.0 };
                }
                cost += dot(&parts.rest, &parts.rest) / 2.0;
                residuals.extend_from_slice(&parts.rest[..features]);
            }
        }
        let residuals = DMatrix::from_vec(features, count, residuals);
        cost.is_finite().then_some(Fit { rows, codes, residuals, cost, regressions })
    }

    fn regressions(&self, design: &Design<'_>) -> Option<Vec<Regression>> {
        let (samples, rows) = (&self.problem.samples, design.diagonal.len());
        if self.signs == Signs::Any {
            let mut basis = Basis::default();
            (0..rows).for_each(|at| _ = basis.push(basis.split(&design.column(at))));
            let (samples, support) = (0..samples.ncols(), (0..rows).collect());
            return Some(vec![Regression { samples, support, basis }]);
        }
        let non_negative = |at: usize| {
            let sample = column_of(samples.as_view(), at);
            let search = Search::run(design, sample, vec![0.0; rows], self.signs)?;
            let (support, basis) = search.into_support();
            Some(Regression { samples: at..at + 1, support, basis })
        };
        (0..samples.ncols()).map(non_negative).collect()
    }

    /// The root of the ridge that stands in for a row's norm.
    fn root(&self, row: &Row) -> f64 {
        (self.weights[row.atom] / row.eta).sqrt()
    }

    /// An atom's correlations with the residuals, as far as their signs are allowed.
    fn magnitudes(&self, fit: &Fit, atom: usize) -> Vec<f64> {
        let direction = self.problem.atoms.direction(atom);
        let residuals = fit.residuals.as_slice().chunks_exact(direction.len());
        residuals.map(|residual| self.signs.magnitude(dot(direction, residual))).collect()
    }

    /// The inactive atom whose correlations exceed its weight by the largest share, and that share.
    fn worst_violator(&self, fit: &Fit, tolerance: f64) -> Option<(usize, f64)> {
        let rounding = ROUNDOFF * frobenius_norm(&fit.residuals);
        let excess = |atom| (l2_norm(&self.magnitudes(fit, atom)) - rounding) / self.weights[atom];
        (0..self.weights.len())
            .filter(|&atom| fit.rows.iter().all(|row| row.atom != atom))
            .map(|atom| (atom, excess(atom) - 1.0))
            .filter(|&(_, share)| share > tolerance)
            .max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Adds a row, at the `eta` that is best while the others keep theirs.
    fn enter(&self, fit: &Fit, atom: usize) -> Option<Fit> {
        let magnitudes = self.magnitudes(fit, atom);
        let (norm, mut column) =
            (l2_norm(&magnitudes), self.problem.atoms.direction(atom).to_vec());
        column.resize(column.len() + fit.rows.len(), 0.0);
        let outside = |it: &Regression| {
            let share = l2_norm(&magnitudes[it.samples.clone()]) / norm;
            (share * l2_norm(&it.basis.split(&column).rest)).powi(2)
        };
        let square = fit.regressions.iter().map(outside).sum::<f64>();
        let eta = (norm - self.weights[atom]) / (square + self.ridge_roots[atom].powi(2));
        self.fit(fit.rows.iter().copied().chain([Row { atom, eta }]).collect())
    }

    /// Sets each `eta` to its row's norm. That lowers the cost, and mends errors of scale at once.
    fn reweight(&self, fit: &Fit) -> Option<Fit> {
        let rows = fit.rows.iter().zip(row_norms(&fit.codes));
        self.fit(rows.map(|(&row, eta)| Row { eta, ..row }).collect())
    }

    /// Moves along Newton's direction while the cost falls, and no further than the first zero.
    fn newton_step(&self, fit: Fit) -> Option<Fit> {
        let Some(direction) = self.newton_direction(&fit) else { return Some(fit) };
        let steepest = direction.iter().fold(1.0, |most: f64, &change| most.max(-change));
        for halvings in 0..MOST_HALVINGS {
            let moved = |(&row, change): (&Row, &f64)| {
                let eta = row.eta * (1.0 + 0.5f64.powi(halvings) * (change / steepest));
                Row { eta, ..row }
            };
            let trial = self.fit(fit.rows.iter().zip(direction.as_slice()).map(moved).collect())?;
            if trial.cost <= fit.cost + ROUNDOFF * fit.cost.sqrt().min(1e8 * fit.cost) {
                return Some(trial);
            }
        }
        Some(fit)
    }

    /// The change of each `eta`, as a share of itself.
    ///
    /// With `E = diag(roots) A` and `Z = R'^-1 diag(roots)`, the gradient is
    /// `(weight eta - |E_j|^2) / 2`, and the Hessian is `E E'` times `I - Z'Z`, entry by entry.
    fn newton_direction(&self, fit: &Fit) -> Option<DMatrix<f64>> {
        let roots = Vec::from_iter(fit.rows.iter().map(|row| self.root(row)));
        let (count, norms) = (roots.len(), row_norms(&fit.codes));
        let mut hessian = DMatrix::zeros(count, count);
        for Regression { samples, support, basis } in &fit.regressions {
            let order = support.len();
            let e_transposed = DMatrix::from_fn(samples.len(), order, |sample, at| {
                fit.codes[(support[at], samples.start + sample)] * roots[support[at]]
            });
            let z = (0..order).flat_map(|at| {
                let mut unit = vec![0.0; order];
                unit[at] = roots[support[at]];
                basis.solve_lower(&unit)
            });
            let (ee, zz) =
                (gram(&e_transposed), gram(&DMatrix::from_vec(order, order, z.collect())));
            for (i, j) in (0..order).flat_map(|j| (0..order).map(move |i| (i, j))) {
                hessian[(support[i], support[j])] += ee[(i, j)] * (f64::from(i == j) - zz[(i, j)]);
            }
        }
        let scale = |at: usize| self.weights[fit.rows[at].atom] * fit.rows[at].eta;
        let downhill =
            DMatrix::from_fn(count, 1, |at, _| ((norms[at] * roots[at]).powi(2) - scale(at)) / 2.0);
        // Dependent atoms make the Hessian singular.
        [1e-13, 1e-9, 1e-5].into_iter().find_map(|damping| {
            let mut damped = hessian.clone();
            (0..count).for_each(|at| damped[(at, at)] += damping * scale(at));
            solve_shifted(damped, 0.0, &downhill).ok()
        })
    }
}
