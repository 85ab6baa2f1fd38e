//! The atoms that minimise `|X - D A|^2` within the unit ball, through the Lagrange dual.
//!
//! For multipliers `m >= 0`, the atoms are `D = X A' (A A' + diag m)^-1`. The best multipliers
//! minimise `trace(D A X') + sum m`, whose gradient is `1 - |d_j|^2`.

use lowrank_core::{Error, Iteration, Run, Stop, Stopping, unobserved};
use lowrank_linalg::{
    column_of, dot, gram, invert_positive_definite, product, scale_columns, solve_shifted,
};
use nalgebra::DMatrix;

use super::moments::Moments;

/// The tolerance applies to the optimality conditions, which are on the atoms' squared norms.
const STOPPING: Stopping = Stopping { tolerance: 6e-8, max_rounds: 200 };
/// Dependent codes leave that much rounding error in the atoms.
const TOLERANCE_IF_STALLED: f64 = 1e-4;
const MOST_HALVINGS: i32 = 30;
/// Keeps the Hessian positive definite.
const DAMPING: f64 = 1.5e-8;

/// Projected Newton steps (Bertsekas, 1982), from the multipliers that suit the `present` atoms.
pub(super) fn best_atoms(
    moments: &Moments<f64>,
    present: &DMatrix<f64>,
) -> Result<DMatrix<f64>, Error> {
    let fitted = product(present, &moments.gram)?;
    let suited = |atom| paired(present, &moments.cross, atom) - paired(present, &fitted, atom);
    let point = Point::at(moments, (0..present.ncols()).map(suited))?;
    let mut newton = Newton { moments, point, has_stalled: false };
    let report = STOPPING.iterate(&mut newton, unobserved)?;
    let Point { atoms, excess, .. } = newton.point;
    let run = Run::new(
        scale_columns(atoms, excess.iter().map(|e| (1.0 + e.max(0.0)).sqrt().recip())),
        report,
    );
    let is_at_rounding = report.stop != Stop::Converged && report.residual < TOLERANCE_IF_STALLED;
    Ok(if is_at_rounding { run.partial() } else { run.converged()? })
}

struct Newton<'a> {
    moments: &'a Moments<f64>,
    point: Point,
    has_stalled: bool,
}

impl Iteration for Newton<'_> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        if self.point.violation() >= STOPPING.tolerance {
            match self.lower_point()? {
                Some(lower) => self.point = lower,
                None => self.has_stalled = true,
            }
        }
        Ok(self.point.violation())
    }

    fn objective(&self) -> Result<f64, Error> {
        let Point { atoms, multipliers, .. } = &self.point;
        Ok(dot(atoms.as_slice(), self.moments.cross.as_slice()) + multipliers.iter().sum::<f64>())
    }

    fn has_stalled(&self) -> bool {
        self.has_stalled
    }
}

impl Newton<'_> {
    fn lower_point(&self) -> Result<Option<Point>, Error> {
        let (point, direction) = (&self.point, self.point.newton_direction()?);
        for step in (0..MOST_HALVINGS).map(|halvings| 0.5f64.powi(halvings)) {
            let moved =
                point.multipliers.iter().zip(&direction).map(|(m, change)| m + step * change);
            let trial = Point::at(self.moments, moved)?;
            if point.rise_to(&trial) < 0.0 {
                return Ok(Some(trial));
            }
        }
        Ok(None)
    }
}

struct Point {
    multipliers: Vec<f64>,
    /// `(A A' + diag m)^-1`.
    inverse: DMatrix<f64>,
    atoms: DMatrix<f64>,
    /// `|d_j|^2 - 1`.
    excess: Vec<f64>,
}

impl Point {
    fn at(moments: &Moments<f64>, multipliers: impl Iterator<Item = f64>) -> Result<Self, Error> {
        let multipliers = Vec::from_iter(multipliers.map(|multiplier| multiplier.max(0.0)));
        let mut shifted = moments.gram.clone();
        multipliers.iter().enumerate().for_each(|(j, multiplier)| shifted[(j, j)] += multiplier);
        let inverse = invert_positive_definite(&shifted)?;
        let atoms = product(&moments.cross, &inverse)?;
        let excess = (0..atoms.ncols()).map(|atom| paired(&atoms, &atoms, atom) - 1.0).collect();
        Ok(Self { multipliers, inverse, atoms, excess })
    }

    /// At the minimum each atom is on the sphere, or is inside it with a multiplier of zero.
    fn violation(&self) -> f64 {
        let own = |(&m, &excess): (&f64, &f64)| if m > 0.0 { excess.abs() } else { excess };
        self.multipliers.iter().zip(&self.excess).map(own).fold(0.0, f64::max)
    }

    /// The objective's change, in a form in which its large terms have already cancelled.
    fn rise_to(&self, other: &Self) -> f64 {
        let term = |j: usize| {
            (other.multipliers[j] - self.multipliers[j])
                * (1.0 - paired(&self.atoms, &other.atoms, j))
        };
        (0..self.multipliers.len()).map(term).sum()
    }

    /// A multiplier that its own Newton step would take to zero goes there, and the rest move jointly.
    fn newton_direction(&self) -> Result<Vec<f64>, Error> {
        let products = gram(&self.atoms);
        let hessian = |i: usize, j: usize| {
            2.0 * (products[(i, j)] + DAMPING * f64::from(i == j)) * self.inverse[(i, j)]
        };
        let is_free = |&j: &usize| self.multipliers[j] * hessian(j, j) + self.excess[j] > 0.0;
        let free = Vec::from_iter((0..self.excess.len()).filter(is_free));
        let mut direction = Vec::from_iter(self.multipliers.iter().map(|multiplier| -multiplier));
        if !free.is_empty() {
            let reduced =
                DMatrix::from_fn(free.len(), free.len(), |i, j| hessian(free[i], free[j]));
            let downhill = DMatrix::from_fn(free.len(), 1, |at, _| self.excess[free[at]]);
            let steps = solve_shifted(reduced, 0.0, &downhill)?;
            free.iter().zip(steps.as_slice()).for_each(|(&atom, &step)| direction[atom] = step);
        }
        Ok(direction)
    }
}

/// The inner product of the two matrices' columns for this atom.
fn paired(a: &DMatrix<f64>, b: &DMatrix<f64>, atom: usize) -> f64 {
    dot(column_of(a.as_view(), atom), column_of(b.as_view(), atom))
}
