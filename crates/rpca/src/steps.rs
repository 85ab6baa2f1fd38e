//! The step for the low-rank part, in fitting and for new samples.

use lowrank_core::Real;
use lowrank_linalg::{
    ShortGram, Svd, converted, product, product_into, qr, random_basis, scale_columns, scale_rows,
    svd, transposed,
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

    /// The sizes of the last answer along its orthogonal directions, the leading direction first.
    fn values(&self) -> Vec<f64>;

    /// The penalty on the last answer.
    fn penalty(&self) -> f64 {
        self.values().iter().sum()
    }

    /// The size to measure residuals against, should the penalised part of the answer vanish.
    fn least_norm(&self) -> f64 {
        0.0
    }

    /// A multiplier at which the conjugate is finite, if it may not be at this one.
    fn nearby_multiplier(&self, _: &DMatrix<T>) -> Option<DMatrix<T>> {
        None
    }

    /// The penalty's conjugate near `multiplier`, if the penalty is convex.
    fn conjugate(&self, multiplier: &DMatrix<T>) -> Result<Option<Conjugate>, Error>;

    /// About the most entries that an answer like the last one would fit in random data.
    fn fitted_by_chance(&self, shape: (usize, usize)) -> f64;
}

/// How many numbers determine a matrix of this rank.
fn degrees_of_freedom(rank: usize, (rows, columns): (usize, usize)) -> f64 {
    (rank * (rows + columns - rank)) as f64
}

/// The `value` of a penalty's conjugate at a multiplier over `divisor`.
pub(crate) struct Conjugate {
    pub divisor: f64,
    pub value: f64,
}

impl<T: Real> LowRankStep<T> for NuclearTracker<T> {
    fn apply(
        &mut self,
        target: &DMatrix<T>,
        threshold: T,
        tolerance: T,
        out: &mut DMatrix<T>,
    ) -> Result<(), Error> {
        self.threshold_into(target, threshold, tolerance, out)
    }

    fn values(&self) -> Vec<f64> {
        Self::values(self).iter().map(|value| value.as_f64()).collect()
    }

    fn conjugate(&self, multiplier: &DMatrix<T>) -> Result<Option<Conjugate>, Error> {
        Ok(Some(Conjugate { divisor: spectral_norm_bound(&converted(multiplier))?, value: 0.0 }))
    }

    /// The penalty takes up some of the freedom, and the rank may still fall.
    fn fitted_by_chance(&self, shape: (usize, usize)) -> f64 {
        0.7 * degrees_of_freedom(Self::values(self).len(), shape)
    }
}

/// A proven bound on the spectral norm, for a matrix whose norm should be about 1. It is at least
/// 1.0001, which single precision resolves.
fn spectral_norm_bound(matrix: &DMatrix<f32>) -> Result<f64, Error> {
    let gram = ShortGram::new(matrix.as_view())?;
    let suffices = |excess: f32| gram.is_below(1.0 + excess);
    let (mut low, mut high) = (0.0, 1e-4);
    while !suffices(high) && high.is_finite() {
        (low, high) = (high, high * 8.0);
    }
    while low > 0.0 && high > 1.2 * low && high.is_finite() {
        let middle = low * (high / low).sqrt();
        *(if suffices(middle) { &mut high } else { &mut low }) = middle;
    }
    Ok(1.0 + f64::from(high))
}

/// `l = U c` within a fitted `U S V'`, at the penalty `|S^(-1/2) c|^2 / 2`. That is what a new
/// column adds to the nuclear norm, to first order.
pub(crate) struct WithinFactors<'a, T: Real> {
    basis: &'a DMatrix<T>,
    singular_values: Vec<T>,
    coordinates: DMatrix<T>,
}

impl<'a, T: Real> WithinFactors<'a, T> {
    /// The step for a column that was divided by `unit`.
    pub fn new(factors: &'a Svd<T>, unit: T) -> Self {
        let singular_values = factors.values.iter().map(|&value| value / unit).collect();
        Self { basis: &factors.left, singular_values, coordinates: DMatrix::zeros(0, 0) }
    }

    fn half_sum(&self, coordinates: &DMatrix<T>, term: fn(f64, f64) -> f64) -> f64 {
        let pairs = coordinates.as_slice().iter().zip(&self.singular_values);
        pairs.map(|(entry, value)| term(entry.as_f64(), value.as_f64())).sum::<f64>() / 2.0
    }
}

impl<T: Real> LowRankStep<T> for WithinFactors<'_, T> {
    fn apply(
        &mut self,
        target: &DMatrix<T>,
        threshold: T,
        _: T,
        out: &mut DMatrix<T>,
    ) -> Result<(), Error> {
        let shrinkage =
            self.singular_values.iter().map(|&value| (T::one() + threshold / value).recip());
        let along = product(transposed(self.basis), target)?;
        self.coordinates = scale_rows(along, &Vec::from_iter(shrinkage));
        product_into(out, self.basis, &self.coordinates)
    }

    fn values(&self) -> Vec<f64> {
        self.coordinates.as_slice().iter().map(|entry| entry.as_f64().abs()).collect()
    }

    fn penalty(&self) -> f64 {
        self.half_sum(&self.coordinates, |entry, value| entry / value * entry)
    }

    fn conjugate(&self, multiplier: &DMatrix<T>) -> Result<Option<Conjugate>, Error> {
        let along = product(transposed(self.basis), multiplier)?;
        let value = self.half_sum(&along, |entry, value| entry * value * entry);
        Ok(Some(Conjugate { divisor: 1.0, value }))
    }

    fn fitted_by_chance(&self, _: (usize, usize)) -> f64 {
        1.2 * self.singular_values.len() as f64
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
    pub fn new(rank: usize, columns: usize) -> Result<Self, Error> {
        let right = random_basis(columns, rank)?;
        Ok(Self { factors: Svd { left: DMatrix::zeros(0, 0), values: DVector::zeros(0), right } })
    }

    /// The SVD of the last answer.
    pub fn into_factors(self) -> Svd<T> {
        let rank = self.values().len();
        self.factors.truncated(rank)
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

    fn values(&self) -> Vec<f64> {
        let all = self.factors.values.as_slice().iter().map(|value| value.as_f64());
        all.take_while(|&value| value > 0.0).collect()
    }

    fn conjugate(&self, _: &DMatrix<T>) -> Result<Option<Conjugate>, Error> {
        Ok(None)
    }

    fn fitted_by_chance(&self, shape: (usize, usize)) -> f64 {
        1.2 * degrees_of_freedom(self.values().len(), shape)
    }
}
