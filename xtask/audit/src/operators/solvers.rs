//! FISTA and ADMM. An answer is wrong if textbook ADMM, at any of a range of steps, can lower its
//! objective by more than the solver claims.

use lowrank_prox::*;
use nalgebra::DMatrix;
use testkit::plain::{self, Matrix};
use testkit::{gaussian, sparse};

use super::catalogue::{Entry, Formula, penalties, sets};
use super::formulas::{huber, huber_prox};
use super::{Flaw, extreme};
use crate::sweep::{Sweep, Verdict, by_precision, rounded};

const TARGETS: usize = 2;
/// Textbook ADMM's rounds at each step.
const ROUNDS: usize = 150;

pub fn run<T: Real>(sweep: &mut Sweep) {
    let (huge, far) = (by_precision::<T, _>(1e4, 1e8), by_precision::<T, _>(1e3, 1e6));
    let flaws = [
        Flaw::None,
        Flaw::Offset(far),
        Flaw::HugeColumn(huge),
        Flaw::Uneven(by_precision::<T, _>(1e2, 1e3)),
        Flaw::HugeEntry(huge),
        Flaw::RepeatedColumn,
    ];
    let (most, root) = (extreme::<T>(), 2f64.powi(by_precision::<T, _>(49, 249)));
    for shape in sweep.choices(&[(40, 8)], &[(100, 20), (12, 30)]) {
        for flaw in flaws {
            for is_planted in [false, true] {
                regression::<T>(sweep, shape, flaw, is_planted, [1.0, 1.0]);
            }
        }
        for units in [[1.0, most], [1.0, most.recip()], [root, 1.0], [root.recip(), root.recip()]] {
            regression::<T>(sweep, shape, Flaw::None, true, units);
        }
    }
    let long = sweep.choices(&[(5000, 4)], &[(1_000_000, 4)]);
    regression::<T>(sweep, long[long.len() - 1], Flaw::Offset(100.0), true, [1.0, 1.0]);

    let outlier = Flaw::HugeEntry(by_precision::<T, _>(1e8, 1e20));
    for (flaw, scale) in
        [(flaws[0], 1.0), (flaws[1], 1.0), (outlier, 1.0), (flaws[0], most), (flaws[0], 1.0 / most)]
    {
        denoising::<T>(sweep, flaw, scale);
    }
}

/// The convex operators, each with whether it is a constraint. Each problem takes a different
/// share of them: a half, or only a few.
fn some_operators<T: Real>(
    sweep: &Sweep,
    shape: (usize, usize),
    scale: f64,
    takes_many: bool,
) -> Vec<(Entry<T>, bool)> {
    let [penalties, sets] =
        [penalties::<T>(shape, scale), sets(shape, scale)].map(|it| it.expect("they are valid"));
    let all =
        penalties.into_iter().map(|it| (it, false)).chain(sets.into_iter().map(|it| (it, true)));
    let stride = if takes_many { 2 } else { 7 };
    all.skip((sweep.fresh_seed().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize % stride)
        .step_by(stride)
        .collect()
}

/// A loss of which the solver can see only the gradient.
struct Opaque<'a, T>(&'a dyn Smooth<T>);

impl<T: Real> Smooth<T> for Opaque<'_, T> {
    fn loss(&self, point: &DMatrix<T>) -> Result<T, Error> {
        self.0.loss(point)
    }

    fn gradient_into(&self, point: &DMatrix<T>, out: &mut DMatrix<T>) -> Result<(), Error> {
        self.0.gradient_into(point, out)
    }

    fn lipschitz_constant(&self) -> Result<T, Error> {
        self.0.lipschitz_constant()
    }
}

/// Least squares plus a penalty. The design and the targets are in these `units`.
fn regression<T: Real>(
    sweep: &mut Sweep,
    (rows, columns): (usize, usize),
    flaw: Flaw,
    is_planted: bool,
    units: [f64; 2],
) {
    let seed = sweep.fresh_seed();
    let drawn = flaw.draw((rows, columns), seed);
    let signal = &drawn * sparse(columns, TARGETS, 0.5, 1.0, seed + 1) * f64::from(is_planted);
    let (design, exact_design) = rounded::<T>(&(drawn * units[0]));
    let (targets, exact_targets) =
        rounded::<T>(&((signal + gaussian(rows, TARGETS, seed + 2)) * units[1]));
    let (exact_design, exact_targets) = (exact_design / units[0], exact_targets / units[1]);
    let column_norms = Vec::from_iter(exact_design.column_iter().map(|column| column.norm()));
    let (formula, steps) = least_squares(&exact_design, &exact_targets);
    // The terms of A X can be far larger than their sum, but that excuses only so much.
    let rounding = &|point: &Matrix| {
        let terms = point.map_with_location(|at, _, x| x * column_norms[at]).norm();
        let size = exact_targets.norm();
        let excused = terms.min(size * by_precision::<T, _>(5e3, 1e7));
        (by_precision::<T, _>(2e-6, 1e-12) * size.hypot(excused)).powi(2)
    };
    let scale = units[1] / units[0];

    let is_long = rows > 1000;
    for (entry, is_set) in
        some_operators::<T>(sweep, (columns, TARGETS), scale, !sweep.is_quick && !is_long)
    {
        let planted = if is_planted { "planted" } else { "noise" };
        let [a, b] = units;
        let case = format!(
            "{}, {rows}x{columns}, {flaw:?}, {planted}, in {a:.0e} and {b:.0e}",
            entry.name
        );
        let problem = Problem {
            loss: &formula,
            penalty: &entry.formula,
            is_set,
            steps: &steps,
            scale,
            rounding,
        };
        let loss = LeastSquares::new(&design, &targets).expect("the data are finite");
        let factor = if is_set { T::one() } else { T::of(units[0] * units[1]) };
        let penalty = Scaled::new(factor, &entry.operator).expect("the factor is positive");
        let (fista, admm, start) = (Fista::default(), Admm::default(), loss.origin());
        sweep.case::<T>("Fista", &case, || {
            Ok(problem.judge(&fista.solve(&loss, &penalty, &start)?))
        });
        sweep.case::<T>("Admm", &case, || Ok(problem.judge(&admm.solve(&loss, &penalty, &start)?)));
        if is_long {
            continue;
        }
        // Gradients alone cannot solve the hardest of these, so here a short run is refused early.
        let stopping = Stopping { max_rounds: 1500, ..fista.stopping };
        sweep.case::<T>("Fista, opaque loss", &case, || {
            Ok(problem.judge(&Fista { stopping }.solve(&Opaque(&loss), &penalty, &start)?))
        });
        sweep.case::<T>("Admm, opaque loss", &case, || {
            let opaque = Scaled::new(T::one(), &loss)?;
            Ok(problem.judge(&Admm { stopping, ..admm }.solve(&opaque, &penalty, &start)?))
        });
    }
}

/// The loss by Jacobi's SVD, and a step for each decade that its singular values span.
fn least_squares(design: &Matrix, targets: &Matrix) -> (Formula, Vec<f64>) {
    let (left, values, right) = plain::svd(design);
    let rank = values.iter().filter(|&&value| value > 1e-14 * values[0]).count();
    let (left, values, right) =
        (left.columns(0, rank), values.rows(0, rank), right.columns(0, rank));
    let inside = left.transpose() * targets;
    let outside = (targets - left * &inside).norm_squared();
    let factor = Matrix::from_diagonal(&values) * right.transpose();
    let decades = |value: f64| (-2.0 * value.log10()).round() as i32;
    let steps =
        (decades(values[0])..=decades(values[rank - 1]) + 2).map(|it| 10f64.powi(it)).collect();
    let residual = move |point: &Matrix| &inside - &factor * point;
    let (same, values, right) = (residual.clone(), values.into_owned(), right.into_owned());
    let prox = move |point: &Matrix, step: f64| {
        let damping = values.map(|value| step * value / (1.0 + step * value * value));
        point + &right * same(point).map_with_location(|row, _, entry| damping[row] * entry)
    };
    (Formula::new(move |point| (residual(point).norm_squared() + outside) / 2.0, prox), steps)
}

/// Huber's loss on the departure from noisy data, plus a penalty: two terms that ADMM cannot see into.
fn denoising<T: Real>(sweep: &mut Sweep, flaw: Flaw, scale: f64) {
    let shape = (12, 3);
    let (data, exact) = rounded::<T>(&(flaw.draw(shape, sweep.fresh_seed()) * scale));
    let exact = exact / scale;
    let formula = Formula::entrywise(huber, huber_prox).translated(&exact);
    let rounding = &|_: &Matrix| (16.0 * T::EPSILON.as_f64() * exact.min()).powi(2);
    for (entry, is_set) in some_operators::<T>(sweep, shape, scale, !sweep.is_quick) {
        let steps = &[0.1, 1.0, 10.0, 1e3];
        let problem =
            Problem { loss: &formula, penalty: &entry.formula, is_set, steps, scale, rounding };
        let case = format!("{}, {flaw:?}, scale {scale:.0e}", entry.name);
        sweep.case::<T>("Admm, robust loss", case, || {
            let loss = Translated::new(&data, Huber::new(T::of(scale))?)?;
            let start = DMatrix::zeros(shape.0, shape.1);
            Ok(problem.judge(&Admm::default().solve(&loss, &entry.operator, start)?))
        });
    }
}

struct Problem<'a> {
    loss: &'a Formula,
    penalty: &'a Formula,
    is_set: bool,
    steps: &'a [f64],
    /// Of the solver's point.
    scale: f64,
    /// What rounding a point and the data may add to the objective.
    rounding: &'a dyn Fn(&Matrix) -> f64,
}

impl Problem<'_> {
    fn objective(&self, point: &Matrix) -> f64 {
        (self.loss.value)(point) + (self.penalty.value)(point)
    }

    fn textbook_admm(&self, start: &Matrix, step: f64) -> (f64, Matrix) {
        let (mut point, mut multiplier) = (start.clone(), start * 0.0);
        for _ in 0..ROUNDS {
            let copy = (self.loss.prox)(&(&point - &multiplier), step);
            point = (self.penalty.prox)(&(&copy + &multiplier), step);
            multiplier += copy - &point;
        }
        (self.objective(&point), point)
    }

    fn judge<T: Real>(&self, solution: &Solution<T>) -> Verdict {
        let found = solution.point.map(|entry| entry.as_f64() / self.scale);
        let objective = self.objective(&found);
        let tried = self.steps.iter().map(|&step| self.textbook_admm(&found, step));
        let (least, best) = tried.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a step");
        let rounding = (self.rounding)(&found);
        // No share of a minimum of 0 can be reached, so an exact fit is judged by its distance. In
        // `f32`, a run that rounding has stalled may claim a larger one, up to the usual 0.1%.
        let claimed = by_precision::<T, _>(solution.report.residual.clamp(1e-4, 1e-3), 1e-6);
        let is_near = (best - &found).norm() <= claimed * found.norm();
        let is_exact = objective <= rounding || least <= rounding && is_near;
        let excess = if is_exact { 0.0 } else { (objective - least - rounding) / objective };
        let bound = match solution.report.gap {
            Some(gap) => gap.min(1e-3) + by_precision::<T, _>(1e-4, 1e-7),
            None => by_precision::<T, _>(1e-3, 1e-6),
        };
        let outside = match self.is_set {
            true => ((self.penalty.prox)(&found, 1.0) - &found).norm() / found.norm().max(1.0),
            false => 0.0,
        };
        Verdict::at_most("the objective's excess", excess, bound).and(Verdict::at_most(
            "the distance from the set",
            outside,
            by_precision::<T, _>(1e-4, 1e-8),
        ))
    }
}
