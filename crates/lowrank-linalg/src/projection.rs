use lowrank_core::{Input, Real, check};
use nalgebra::{DMatrix, DVector};

use crate::{Error, centred, product, transposed};

/// The map `x -> basis' (x - mean)`.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Projection<T: Real> {
    /// What is subtracted from each sample.
    pub mean: DVector<T>,
    /// A direction in each column, the most important first.
    pub basis: DMatrix<T>,
}

impl<T: Real> Projection<T> {
    /// The map that subtracts nothing.
    pub fn linear(basis: DMatrix<T>) -> Self {
        Self { mean: DVector::zeros(basis.nrows()), basis }
    }

    /// The features of each sample.
    pub fn transform<'a>(&self, samples: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
        let samples = samples.into();
        let samples = samples.view();
        check::finite("the samples", samples)?;
        product(transposed(&self.basis), &centred(samples, &self.mean)?)
    }

    /// The same map in another precision.
    pub fn cast<U: Real>(&self) -> Projection<U> {
        let cast = |entry: T| U::of(entry.as_f64());
        Projection { mean: self.mean.map(cast), basis: self.basis.map(cast) }
    }
}
