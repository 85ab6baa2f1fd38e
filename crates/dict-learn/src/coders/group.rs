//! What a fast solver is given, and what it has to promise.

use lowrank_core::Real;
use lowrank_linalg::column_of;
use nalgebra::DMatrixView;

use super::atoms::Atoms;
use super::rows::Block;
use crate::codes::Draft;

/// A coder's working state, which serves one group of samples after another.
pub(super) trait Solver<T: Real> {
    /// Pushes a code for each sample of the group, or pushes none and returns `false` if it cannot
    /// certify them.
    fn solve(&mut self, group: Group<'_, T>, out: &mut Draft<T>) -> bool;
}

/// Samples that share their atoms: usually just one.
pub(super) struct Group<'a, T: Real> {
    pub atoms: &'a Atoms<'a, T>,
    pub samples: DMatrixView<'a, T>,
    /// The samples' Frobenius norm, which is above 0.
    pub norm: T,
    /// A row for each sample, of its products with the atoms.
    pub correlations: &'a mut [Block<T>],
}

impl<T: Real> Group<'_, T> {
    /// A bound on the rounding error of `D'x - D'D a`, for a code whose steps add up to this l1 norm.
    #[inline(always)]
    pub fn correlation_error(&self, l1_norm: T) -> T {
        let largest = self.atoms.largest_norm();
        self.atoms.roundoff() * largest * (self.norm + largest * l1_norm)
    }

    /// `|x - D a|^2` from the sample's own entries, in double precision.
    pub fn squared_residual(&self, sample: usize, atoms: &[usize], code: &[T]) -> f64 {
        let mut residual =
            Vec::from_iter(column_of(self.samples, sample).iter().map(|x| x.as_f64()));
        for (&atom, value) in atoms.iter().zip(code) {
            let entries = residual.iter_mut().zip(self.atoms.column(atom));
            entries.for_each(|(rest, entry)| *rest -= value.as_f64() * entry.as_f64());
        }
        self.atoms.observed().iter().map(|&entry| residual[entry].powi(2)).sum()
    }
}

/// The share of the weight by which rounding may make a code miss its optimality conditions. The
/// objective is then within twice that share of its minimum.
pub(super) fn accuracy<T: Real>() -> T {
    T::of(if size_of::<T>() == size_of::<f32>() { 1e-3 } else { 1e-7 })
}
