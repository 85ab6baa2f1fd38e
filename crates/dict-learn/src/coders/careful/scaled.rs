//! A coding problem without its units.

use std::borrow::Cow;

use lowrank_core::{Error, Place, Real, memory};
use lowrank_linalg::{column_of, converted, frobenius_norm, l2_norm, unit_columns};
use nalgebra::{DMatrix, DMatrixView};

use crate::coders::Lasso;
use crate::codes::Draft;

/// The share of a sample's norm that may be lost when its code is rounded to the caller's precision.
const MOST_LOSS: f64 = 1e-3;

/// Finds the codes of a scaled problem, with a row for each atom, unless they do not settle.
pub(crate) type Careful<'a> = &'a (dyn Fn(&Scaled<'_>) -> Option<DMatrix<f64>> + Sync);

#[derive(Clone)]
pub(crate) struct UnitAtoms {
    /// Each atom at a norm of 1, unless it is zero.
    pub directions: DMatrix<f64>,
    pub norms: Vec<f64>,
}

impl UnitAtoms {
    pub fn new<T: Real>(atoms: DMatrixView<'_, T>) -> Result<Self, Error> {
        memory::check::<f64>(atoms.len())?;
        let unit = Self::of(converted(atoms));
        match unit.norms.iter().position(|norm| !norm.is_finite()) {
            Some(atom) => Err(Error::OutOfRange(Place::Atom(atom))),
            None => Ok(unit),
        }
    }

    fn of(atoms: DMatrix<f64>) -> Self {
        let norms = (0..atoms.ncols()).map(|at| l2_norm(column_of(atoms.as_view(), at))).collect();
        Self { directions: unit_columns(atoms), norms }
    }

    /// The atoms over the `observed` entries alone.
    pub fn restricted(&self, observed: &[usize]) -> Cow<'_, Self> {
        if observed.len() == self.directions.nrows() {
            return Cow::Borrowed(self);
        }
        let mut parts = Self::of(self.directions.select_rows(observed));
        parts.norms.iter_mut().zip(&self.norms).for_each(|(part, whole)| *part *= whole);
        Cow::Owned(parts)
    }

    pub fn direction(&self, atom: usize) -> &[f64] {
        column_of(self.directions.as_view(), atom)
    }
}

pub(crate) struct Scaled<'a> {
    pub atoms: &'a UnitAtoms,
    /// The group's observed entries, divided by their `norm`.
    pub samples: DMatrix<f64>,
    pub norm: f64,
    /// Of the caller's precision.
    pub epsilon: f64,
    /// The index of the group's first sample.
    first: usize,
}

impl<'a> Scaled<'a> {
    pub fn new<T: Real>(
        atoms: &'a UnitAtoms,
        samples: DMatrixView<'_, T>,
        observed: &[usize],
        first: usize,
    ) -> Result<Self, Error> {
        let entry = |row: usize, at: usize| samples[(observed[row], at)].as_f64();
        let samples = DMatrix::from_fn(observed.len(), samples.ncols(), entry);
        let norm = frobenius_norm(&samples);
        if !norm.is_finite() {
            return Err(Error::OutOfRange(Place::Sample(first)));
        }
        Ok(Self { atoms, samples: samples / norm, norm, epsilon: T::EPSILON.as_f64(), first })
    }

    /// Each atom's weight, and the root of its ridge. A zero atom's weight is infinite.
    pub fn penalties(&self, lasso: &Lasso) -> (Vec<f64>, Vec<f64>) {
        let own = |norm: &f64| (lasso.weight / self.norm / norm, lasso.ridge.sqrt() / norm);
        self.atoms.norms.iter().map(own).unzip()
    }

    /// Solves the problem, and pushes its codes in the caller's units and precision.
    pub fn code<T: Real>(&self, solve: Careful<'_>, out: &mut Draft<T>) -> Result<(), Error> {
        let codes = solve(self).ok_or(Error::Unsettled(self.first))?;
        for (code, sample) in codes.column_iter().zip(self.first..) {
            let (mut entries, mut loss, mut is_in_range) = (Vec::new(), 0.0, true);
            for (atom, &scaled) in code.iter().enumerate().filter(|(_, value)| **value != 0.0) {
                let unit = self.norm / self.atoms.norms[atom];
                let value = T::of(scaled * unit);
                loss += (value.as_f64() / unit - scaled).abs();
                is_in_range &= value.is_finite() && value.abs() >= T::MIN_POSITIVE;
                entries.push((atom, value));
            }
            match (loss <= MOST_LOSS, is_in_range) {
                (true, _) => out.push(entries.into_iter()),
                (false, true) => return Err(Error::Unsettled(sample)),
                (false, false) => return Err(Error::OutOfRange(Place::Sample(sample))),
            }
        }
        Ok(())
    }
}
