//! The step for the low-rank part, in fitting and for new samples.

use lowrank_core::Real;
use lowrank_linalg::{Svd, product, product_into, scale_rows, transposed};
use lowrank_prox::NuclearTracker;
use nalgebra::DMatrix;

use crate::Error;

/// The proximal operator of the penalty on `L`.
pub(crate) trait LowRankStep<T: Real> {
    /// `tolerance` is the error allowed, relative to the target.
    fn apply(
        &mut self,
        target: &DMatrix<T>,
        threshold: T,
        tolerance: T,
        out: &mut DMatrix<T>,
    ) -> Result<(), Error>;

    /// The rank that it has found, or 0 if it finds none.
    fn rank(&self) -> usize {
        0
    }

    /// The penalty on the last answer.
    fn penalty(&self) -> f64;
}

impl<T: Real> LowRankStep<T> for NuclearTracker<T> {
    fn apply(
        &mut self,
        target: &DMatrix<T>,
        threshold: T,
        tolerance: T,
        out: &mut DMatrix<T>,
    ) -> Result<(), Error> {
        Ok(self.threshold_into(target, threshold, tolerance, out)?)
    }

    fn rank(&self) -> usize {
        self.values().len()
    }

    fn penalty(&self) -> f64 {
        self.values().iter().map(|value| value.as_f64()).sum()
    }
}

/// `L = U C` within a fitted `U S V'`, at the penalty `|S^(-1/2) C|^2 / 2`. That is what a new
/// column adds to the nuclear norm, to first order.
pub(crate) struct WithinFactors<'a, T: Real> {
    pub factors: &'a Svd<T>,
    pub coordinates: DMatrix<T>,
}

impl<T: Real> LowRankStep<T> for WithinFactors<'_, T> {
    fn apply(
        &mut self,
        target: &DMatrix<T>,
        threshold: T,
        _: T,
        out: &mut DMatrix<T>,
    ) -> Result<(), Error> {
        let Svd { left, values, .. } = self.factors;
        let shrinkage = values.map(|value| value / (value + threshold));
        self.coordinates = scale_rows(product(transposed(left), target)?, shrinkage.as_slice());
        Ok(product_into(out, left, &self.coordinates)?)
    }

    fn penalty(&self) -> f64 {
        let terms = self.coordinates.iter().zip(self.factors.values.iter().cycle());
        terms.map(|(&entry, &value)| (entry / value * entry).as_f64() / 2.0).sum()
    }
}
