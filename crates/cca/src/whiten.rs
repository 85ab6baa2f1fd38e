//! Maps `W` with `W' (C + ridge I) W = I`, where `C` is a view's covariance.

use lowrank_core::Real;
use lowrank_linalg::{
    Error, ShortGram, Svd, centred, eigh, frobenius_norm, numerical_svd, product, row_norms,
    scale_columns, scale_rows, transposed,
};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::components::Whitened;

/// Squaring is safe while it keeps this share of the working digits.
const DIGITS_KEPT: f64 = 0.65;

/// The least eigenvalue of a Gram matrix, relative to the largest, that can be relied on.
fn reliable_share<T: Real>() -> T {
    T::EPSILON.powf(T::of(1.0 - DIGITS_KEPT))
}

/// Whitens a view from its covariance, unless that is too near singular to trust.
pub(crate) fn from_covariance<T: Real>(
    covariance: DMatrixView<'_, T>,
    relative_ridge: T,
) -> Result<Option<DMatrix<T>>, Error> {
    let (order, variances) = (covariance.nrows(), covariance.diagonal());
    let ridge = relative_ridge * variances.mean();
    let least = T::MIN_POSITIVE.sqrt();
    if !variances.iter().all(|&variance| least < variance && variance + ridge < least.recip()) {
        return Ok(None);
    }
    // On a unit diagonal, the features' units do not count towards the condition number.
    let scales = variances.map(|variance| (variance + ridge).sqrt().recip());
    let eigen = eigh(&DMatrix::from_fn(order, order, |i, j| {
        if i == j { T::one() } else { covariance[(i, j)] * scales[i] * scales[j] }
    }))?;
    // A ridge hides dependent features, whose number decides how many components there are.
    let is_sound = eigen.values.min() > eigen.values[0] * reliable_share()
        && (ridge.is_zero() || from_covariance(covariance, T::zero())?.is_some());
    let whitening = scale_columns(eigen.vectors, eigen.values.iter().map(|v| v.sqrt().recip()));
    Ok(is_sound.then(|| scale_rows(whitening, scales.as_slice())))
}

/// A view whitened from its samples, which suits any shape and rank.
pub(crate) struct FromSamples<T: Real> {
    /// `W'X` over the root of the samples less one, transposed: a row for each sample.
    pub scores: DMatrix<T>,
    /// `W` is `long * short`. For a wide view that product would cost more than all else.
    long: DMatrix<T>,
    short: DMatrix<T>,
}

impl<T: Real> FromSamples<T> {
    pub fn new(
        view: DMatrixView<'_, T>,
        mean: &DVector<T>,
        relative_ridge: T,
    ) -> Result<Self, Error> {
        let (length, samples) = view.shape();
        let centred = centred(view, mean)?;
        // Without a ridge each feature may have its own scale. Then the rank ignores the units.
        let lengths = match relative_ridge.is_zero() {
            true => row_norms(&centred),
            false => vec![frobenius_norm(&centred) / T::of(length as f64).sqrt(); length],
        };
        let inverse = |length: &T| if length.is_zero() { T::zero() } else { length.recip() };
        let scales: Vec<T> = lengths.iter().map(inverse).collect();
        let scaled = scale_rows(centred, &scales);

        let root = T::of((samples - 1) as f64).sqrt();
        let damp = |value: &T| (*value * *value + relative_ridge).sqrt().recip();
        let (long, short, values, right) = match wide_spectrum(&scaled, relative_ridge)? {
            Some((values, right)) => {
                let factors = values.iter().map(|value| root * damp(value) / *value);
                (scaled, scale_columns(right.clone(), factors), values, right)
            }
            None => {
                let Svd { left, values, right } = numerical_svd(&scaled)?;
                let short = DMatrix::from_diagonal(&values.map(|value| root * damp(&value)));
                (left, short, values.as_slice().into(), right)
            }
        };
        let scores = scale_columns(right, values.iter().map(|value| *value * damp(value)));
        Ok(Self { scores, long: scale_rows(long, &scales), short })
    }
}

/// The singular values and right vectors of a wide view, by its Gram matrix. That is trusted if
/// the only value that it loses is the one that centring made zero.
#[allow(clippy::type_complexity, reason = "a pair, used once")]
fn wide_spectrum<T: Real>(
    view: &DMatrix<T>,
    relative_ridge: T,
) -> Result<Option<(Vec<T>, DMatrix<T>)>, Error> {
    if view.nrows() < view.ncols() {
        return Ok(None);
    }
    let spectrum = ShortGram::new(view.as_view())?.estimate()?;
    let values = &spectrum.values()[..view.ncols() - 1];
    let (largest, least) = (values[0].powi(2), values[values.len() - 1].powi(2));
    let is_sound = least > largest * T::EPSILON * T::of(1e4)
        && least + relative_ridge > largest * reliable_share();
    Ok(is_sound.then(|| (values.into(), spectrum.leading_vectors(values.len()))))
}

impl<T: Real> Whitened<T> for Vec<FromSamples<T>> {
    fn ranks(&self) -> Vec<usize> {
        self.iter().map(|view| view.scores.ncols()).collect()
    }

    fn cross(&self, first: usize, second: usize) -> Result<DMatrix<T>, crate::Error> {
        Ok(product(transposed(&self[first].scores), &self[second].scores)?)
    }

    fn weights(
        &self,
        view: usize,
        directions: &DMatrix<T>,
    ) -> Result<(DMatrix<T>, Vec<T>), crate::Error> {
        let FromSamples { scores, long, short } = &self[view];
        let variances =
            product(scores, directions)?.column_iter().map(|own| own.norm_squared()).collect();
        Ok((product(long, &product(short, directions)?)?, variances))
    }
}

/// The directions along which a view varies by more than rounding, which are uncorrelated.
pub(crate) struct Axes<T: Real> {
    pub directions: DMatrix<T>,
    pub variances: Vec<T>,
}

impl<T: Real> Axes<T> {
    /// If `ignores_units`, the rank does not depend on them, but no ridge can be added.
    pub fn new(covariance: DMatrix<T>, ignores_units: bool) -> Result<Self, Error> {
        let scale = |&variance: &T| match variance > T::zero() {
            true if ignores_units => variance.sqrt().recip(),
            varies => T::of(f64::from(varies)),
        };
        let scales: Vec<T> = covariance.diagonal().iter().map(scale).collect();
        let eigen = eigh(&scale_columns(scale_rows(covariance, &scales), scales.iter().copied()))?;
        let noise = eigen.values[0] * T::EPSILON * T::of(32.0 + scales.len() as f64);
        let variances: Vec<T> = eigen.values.iter().copied().take_while(|&v| v > noise).collect();
        let directions = eigen.vectors.resize_horizontally(variances.len(), T::zero());
        Ok(Self { directions: scale_rows(directions, &scales), variances })
    }

    /// What each direction is multiplied by in the whitening map.
    pub fn scales(&self, ridge: T) -> Vec<T> {
        self.variances.iter().map(|&variance| (variance + ridge).sqrt().recip()).collect()
    }

    pub fn whitening(self, ridge: T) -> DMatrix<T> {
        let scales = self.scales(ridge);
        scale_columns(self.directions, scales)
    }
}
