//! The step for the low-rank part, in fitting and for new samples.

use lowrank_core::{Real, check};
use lowrank_linalg::{
    Svd, product, product_into, qr, random_basis, scale_columns, scale_rows, svd, transposed,
};
use lowrank_prox::NuclearTracker;
use nalgebra::{DMatrix, DVector};

use crate::Error;

/// The proximal operator of the penalty on `L`.
pub(crate) trait LowRankStep<T: Real>: Send {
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

/// A step that can give the SVD of its last answer cheaply.
pub(crate) trait FitsFactors<T: Real>: LowRankStep<T> {
    fn factors(&self, answer: &DMatrix<T>) -> Result<Svd<T>, Error>;
}

impl<T: Real> FitsFactors<T> for NuclearTracker<T> {
    fn factors(&self, answer: &DMatrix<T>) -> Result<Svd<T>, Error> {
        Ok(Self::factors(self, answer)?)
    }
}

/// Follows a fixed number of directions, by one pass of subspace iteration in each round.
///
/// A singular value `s` becomes `s - threshold^2 / s`, or 0. Weak directions so stay out until the
/// outliers are gone, and strong ones are hardly biased.
pub(crate) struct KnownRank<T: Real> {
    /// All the directions followed, and the values that they were given.
    factors: Svd<T>,
}

impl<T: Real> KnownRank<T> {
    pub fn new(rank: usize, (rows, columns): (usize, usize)) -> Result<Self, Error> {
        check::count("the rank", rank)?;
        let right = random_basis(columns, rank.min(rows).min(columns))?;
        Ok(Self { factors: Svd { left: DMatrix::zeros(0, 0), values: DVector::zeros(0), right } })
    }
}

impl<T: Real> LowRankStep<T> for KnownRank<T> {
    fn apply(
        &mut self,
        target: &DMatrix<T>,
        threshold: T,
        _: T,
        out: &mut DMatrix<T>,
    ) -> Result<(), Error> {
        let basis = qr(&product(target, &self.factors.right)?)?.q;
        let small = svd(&product(transposed(target), &basis)?)?;
        let shrink = |value: T| {
            if value > threshold { value - threshold / value * threshold } else { T::zero() }
        };
        let (left, values) = (product(&basis, &small.right)?, small.values.map(shrink));
        product_into(
            out,
            &scale_columns(left.clone(), values.iter().copied()),
            transposed(&small.left),
        )?;
        self.factors = Svd { left, values, right: small.left };
        Ok(())
    }

    fn penalty(&self) -> f64 {
        self.factors.values.sum().as_f64()
    }
}

impl<T: Real> FitsFactors<T> for KnownRank<T> {
    fn factors(&self, _: &DMatrix<T>) -> Result<Svd<T>, Error> {
        let rank = self.factors.values.iter().filter(|value| !value.is_zero()).count();
        Ok(self.factors.clone().truncated(rank))
    }
}
