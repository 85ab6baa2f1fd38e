//! The atoms that minimise `|X - D A|^2` within the unit ball, through the Lagrange dual.
//!
//! For multipliers `m >= 0`, the atoms are `D = X A' (A A' + diag m)^-1`. The best multipliers
//! minimise `trace(D A X') + sum m`, whose gradient is `1 - |d_j|^2`.

use lowrank_core::Real;
use lowrank_linalg::{gram, invert_positive_definite, product, scale_columns, solve_shifted};
use nalgebra::{DMatrix, DVector};

use super::moments::Moments;
use crate::Error;

const MOST_STEPS: usize = 50;
const MOST_HALVINGS: usize = 30;

struct Point<T: Real> {
    multipliers: DVector<T>,
    inverse: DMatrix<T>,
    atoms: DMatrix<T>,
    value: T,
}

/// Projected Newton steps, from the multipliers that suit the `present` atoms.
pub(super) fn best_atoms<T: Real>(
    moments: &Moments<T>,
    present: &DMatrix<T>,
) -> Result<DMatrix<T>, Error> {
    let pull = &moments.cross - product(present, &moments.gram)?;
    let mut point = Point::at(moments, present.component_mul(&pull).row_sum_tr())?;
    for _ in 0..MOST_STEPS {
        let Some(direction) = point.newton_direction()? else { break };
        let mut lower = None;
        for halvings in 0..MOST_HALVINGS {
            let step = T::of(0.5).powi(halvings as i32);
            let trial = Point::at(moments, &point.multipliers + &direction * step)?;
            if trial.value < point.value {
                lower = Some(trial);
                break;
            }
        }
        let Some(lower) = lower else { break };
        point = lower;
    }
    let into_ball: Vec<T> =
        point.atoms.column_iter().map(|d| d.norm().max(T::one()).recip()).collect();
    Ok(scale_columns(point.atoms, into_ball))
}

impl<T: Real> Point<T> {
    fn at(moments: &Moments<T>, multipliers: DVector<T>) -> Result<Self, Error> {
        let multipliers = multipliers.map(|multiplier| multiplier.max(T::zero()));
        let inverse =
            invert_positive_definite(&(&moments.gram + DMatrix::from_diagonal(&multipliers)))?;
        let atoms = product(&moments.cross, &inverse)?;
        let value = atoms.dot(&moments.cross) + multipliers.sum();
        Ok(Self { multipliers, inverse, atoms, value })
    }

    /// `None` at the minimum. A multiplier of zero whose atom is inside the ball stays.
    fn newton_direction(&self) -> Result<Option<DVector<T>>, Error> {
        let products = gram(&self.atoms);
        let excess = products.diagonal().add_scalar(-T::one());
        let is_free =
            |&atom: &usize| self.multipliers[atom] > T::zero() || excess[atom] > T::zero();
        let free: Vec<usize> = (0..excess.len()).filter(is_free).collect();
        if free.iter().all(|&atom| excess[atom].abs() < T::EPSILON.sqrt() * T::of(4.0)) {
            return Ok(None);
        }
        let hessian = DMatrix::from_fn(free.len(), free.len(), |i, j| {
            let damping = if i == j { T::EPSILON.sqrt() } else { T::zero() };
            (products[(free[i], free[j])] + damping) * self.inverse[(free[i], free[j])] * T::of(2.0)
        });
        let downhill = DMatrix::from_fn(free.len(), 1, |at, _| excess[free[at]]);
        let mut direction = DVector::zeros(excess.len());
        for (&atom, &step) in free.iter().zip(&solve_shifted(hessian, T::zero(), &downhill)?) {
            direction[atom] = step;
        }
        Ok(Some(direction))
    }
}
