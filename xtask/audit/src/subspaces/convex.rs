//! LRR and SMBR must reach the objective of a textbook solver.
//!
//! A long side is made of copies of a small problem. With the weights adjusted, its minimum is the
//! small problem's.

use lowrank_core::{Error, Real};
use multiview::Smbr;
use nalgebra::DMatrix;
use rpca::Lrr;
use testkit::plain::{Matrix, identity, inverse, shrink_columns, svd, svt};
use testkit::{gaussian, relative_error};

use super::inputs::{HARDSHIPS, Hardship, Labelled};
use super::oracle::{singular_values, widened};
use crate::sweep::{Sweep, Verdict, by_precision, rounded};

/// How often the rows and the columns are repeated.
type Copies = (usize, usize);

pub fn run<T: Real>(sweep: &mut Sweep) {
    let many = if sweep.is_quick { 1000 } else { 100_000 };
    let once = HARDSHIPS.map(|hardship| (hardship, (1, 1)));
    let long = [(Hardship::Plain, (2 * many, 1)), (Hardship::Plain, (1, many))];
    for (hardship, copies) in once.into_iter().chain(long) {
        let input = Labelled::<T>::draw((5, 10), hardship, sweep.fresh_seed());
        for weight in if copies == (1, 1) { sweep.choices(&[0.2], &[0.05]) } else { vec![0.2] } {
            let name = format!("{}, {copies:?} copies, weight {weight}", input.name);
            sweep.case::<T>("Lrr", name, || lrr(&input, copies, weight));
        }
    }
    for (hardship, (copies, _)) in once.into_iter().chain([(Hardship::Plain, (many / 2, 1))]) {
        for allows_errors in [false, true] {
            let seed = sweep.fresh_seed();
            let problem = Joint::<T>::draw(hardship, allows_errors, seed);
            let name = format!("{hardship:?}, {copies} copies, errors: {allows_errors}");
            sweep.case::<T>("Smbr", name, || problem.judge(copies));
        }
    }
}

fn repeated<T: Real>(matrix: &DMatrix<T>, (down, across): Copies) -> DMatrix<T> {
    let (rows, columns) = matrix.shape();
    DMatrix::from_fn(rows * down, columns * across, |i, j| matrix[(i % rows, j % columns)])
}

fn not_above<T: Real>(found: f64, textbook: f64) -> Verdict {
    let excess = found / textbook - 1.0;
    Verdict::at_most("the objective's excess", excess, by_precision::<T, _>(1e-4, 1e-5))
}

fn sum_of_column_norms(matrix: &Matrix) -> f64 {
    matrix.column_iter().map(|column| column.norm()).sum()
}

fn lrr<T: Real>(input: &Labelled<T>, copies: Copies, weight: f64) -> Result<Verdict, Error> {
    let adjusted = weight / (copies.0 as f64).sqrt() / copies.1 as f64;
    let settings = Lrr { weight: adjusted / input.unit, ..Lrr::default() };
    let found = settings.fit(repeated(&input.samples, copies))?;
    let (samples, coefficients) = (repeated(&input.exact, copies), widened(&found.coefficients));
    let errors = widened(&found.factors.left) * (widened(&found.errors) / input.unit);
    let rebuilt = &samples * widened(&found.factors.right) * &coefficients + &errors;
    let objective = singular_values(&coefficients).iter().sum::<f64>()
        + adjusted * sum_of_column_norms(&errors);
    let (residual, bound) = (relative_error(&rebuilt, &samples), by_precision::<T, _>(1e-5, 1e-7));
    Ok(Verdict::at_most("the constraint's residual", residual, bound)
        .and(not_above::<T>(objective, textbook_lrr(&input.exact, weight))))
}

/// The objective that the paper's inexact augmented Lagrangian method reaches on a slow schedule.
fn textbook_lrr(x: &Matrix, weight: f64) -> f64 {
    let a = x * svd(x).2;
    let regression = inverse(a.transpose() * &a + identity(a.ncols()));
    let [mut z, mut e, mut y1, mut y2] = [(); 4].map(|()| x * 0.0);
    for rho in (0..300).map(|round| 0.1 * 1.025f64.powi(round)) {
        let j = svt(&(&z + &y2 / rho), 1.0 / rho);
        z = &regression * (a.transpose() * (x - &e + &y1 / rho) + &j - &y2 / rho);
        e = shrink_columns(&(x - &a * &z + &y1 / rho), weight / rho);
        y1 += (x - &a * &z - &e) * rho;
        y2 += (&z - j) * rho;
    }
    svd(&z).1.sum() + weight * sum_of_column_norms(&(x - a * z))
}

/// Two views of one observation, in the units of the first dictionary.
struct Joint<T: Real> {
    dictionaries: [Labelled<T>; 2],
    observations: DMatrix<T>,
    /// The observations for the oracle. An error beyond `CLIPPED` moves no code, and is cut.
    exact: Matrix,
    error_weight: Option<f64>,
}

const JOINT_WEIGHT: f64 = 1.0;
const CLIPPED: f64 = 100.0;

impl<T: Real> Joint<T> {
    /// A huge entry goes into the observations if errors are allowed, or else into an atom.
    fn draw(hardship: Hardship, allows_errors: bool, seed: u64) -> Self {
        let is_gross = allows_errors && hardship == Hardship::HugeEntry;
        let hardship = if is_gross { Hardship::Plain } else { hardship };
        let dictionaries = [0, 2].map(|view| Labelled::draw((20, 8), hardship, seed + view));
        let mut drawn = gaussian::<f64>(20, 2, seed + 4).map_with_location(|row, view, noise| {
            let atoms = &dictionaries[view].exact;
            0.8 * atoms[(row, 3)] - 0.5 * atoms[(row, 4)] + 0.2 * noise
        });
        drawn[(7, 1)] += if is_gross { 1e9 } else { 3.0 };
        let unit = dictionaries[0].unit;
        let (observations, exact) = rounded(&(drawn * unit));
        let exact = exact.map(|entry| if is_gross { entry.min(CLIPPED) } else { entry / unit });
        Self { dictionaries, observations, exact, error_weight: allows_errors.then_some(0.3) }
    }

    fn judge(&self, copies: usize) -> Result<Verdict, Error> {
        let unit = self.dictionaries[0].unit;
        let settings = Smbr {
            joint_weight: JOINT_WEIGHT * unit * unit * copies as f64,
            error_weight: self.error_weight.map(|weight| weight * unit),
            ..Smbr::default()
        };
        let atoms = self.dictionaries.each_ref().map(|it| repeated(&it.samples, (copies, 1)));
        let found = settings.fit(atoms, repeated(&self.observations, (copies, 1)))?;
        Ok(not_above::<T>(self.objective(&widened(&found.codes)), self.objective(&self.textbook())))
    }

    /// What the codes leave unexplained, and that less the errors that suit the codes best.
    fn residuals(&self, codes: &Matrix) -> (Matrix, Matrix) {
        let whole = self.exact.map_with_location(|row, view, entry| {
            let atoms = &self.dictionaries[view].exact;
            entry - (0..codes.nrows()).map(|at| atoms[(row, at)] * codes[(at, view)]).sum::<f64>()
        });
        let bound = self.error_weight.unwrap_or(f64::INFINITY);
        (whole.clone(), whole.map(|entry| entry.clamp(-bound, bound)))
    }

    fn objective(&self, codes: &Matrix) -> f64 {
        let (whole, rest) = self.residuals(codes);
        let of_errors = self.error_weight.unwrap_or(0.0) * (whole - &rest).abs().sum();
        rest.norm_squared() / 2.0
            + of_errors
            + JOINT_WEIGHT * sum_of_column_norms(&codes.transpose())
    }

    /// Block coordinate descent, by a proximal gradient step on each row in turn.
    fn textbook(&self) -> Matrix {
        let mut codes = Matrix::zeros(8, 2);
        for at in (0..500).flat_map(|_| 0..8) {
            let (rest, atom) =
                (self.residuals(&codes).1, |view: usize| self.dictionaries[view].exact.column(at));
            let lipschitz = atom(0).norm_squared().max(atom(1).norm_squared());
            let moved = Matrix::from_fn(2, 1, |view, _| {
                codes[(at, view)] + atom(view).dot(&rest.column(view)) / lipschitz
            });
            let shrunk = shrink_columns(&moved, JOINT_WEIGHT / lipschitz);
            (0..2).for_each(|view| codes[(at, view)] = shrunk[view]);
        }
        codes
    }
}
