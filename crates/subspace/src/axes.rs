//! Principal axes and whitening, which PCA, LDA and LPP share.

use lowrank_core::{Error, Place, Real, check, memory};
use lowrank_linalg::{
    centred, column_mean, eigh_leading, leading_svd, row_norms, scale_columns, scale_rows, scatter,
};
use nalgebra::{DMatrix, DMatrixView, DVector};

/// Orthonormal directions, with the samples' singular value along each.
pub(crate) struct Axes<T: Real> {
    pub directions: DMatrix<T>,
    pub values: DVector<T>,
}

/// The mean of samples that are not empty and are finite. Those take no pass of their own.
pub(crate) fn checked_mean<T: Real>(samples: DMatrixView<'_, T>) -> Result<DVector<T>, Error> {
    check::not_empty("the samples", samples)?;
    let mean = column_mean(samples)?;
    if !check::all_finite(mean.as_slice()) {
        check::finite("the samples", samples)?;
    }
    within_range(mean.as_slice())?;
    Ok(mean)
}

/// Requires that a result of finite samples has not overflowed.
pub(crate) fn within_range<T: Real>(entries: &[T]) -> Result<(), Error> {
    if check::all_finite(entries) { Ok(()) } else { Err(Error::OutOfRange(Place::View(0))) }
}

impl<T: Real> Axes<T> {
    /// At most `dims` leading axes of the samples less their `mean`, and at least one.
    pub fn of(samples: DMatrixView<'_, T>, mean: &DVector<T>, dims: usize) -> Result<Self, Error> {
        let dims = dims.min(samples.ncols() - 1).min(samples.nrows());
        if let Some(axes) = Self::by_scatter(samples, mean, dims)? {
            return Ok(axes);
        }
        // The centred samples, and the copies that their SVD makes.
        memory::check::<T>(samples.len().saturating_mul(3))?;
        let found = leading_svd(centred(samples, mean)?, dims)?;
        if found.values.is_empty() {
            return Err(Error::NoVariance(0));
        }
        within_range(found.values.as_slice())?;
        Ok(Self { directions: found.left, values: found.values })
    }

    /// The quick way for many samples. It declines where squaring overflows, or would lose half
    /// the digits.
    fn by_scatter(
        samples: DMatrixView<'_, T>,
        mean: &DVector<T>,
        dims: usize,
    ) -> Result<Option<Self>, Error> {
        if samples.ncols() <= samples.nrows() {
            return Ok(None);
        }
        let scatter = scatter(&[samples], std::slice::from_ref(mean))?;
        if !scatter.trace().is_finite() {
            return Ok(None);
        }
        let eigen = eigh_leading(scatter, |_| dims)?;
        let reliable = (eigen.values[0] * T::EPSILON.sqrt()).max(T::MIN_POSITIVE.sqrt());
        let values = eigen.values.rows(0, dims);
        let is_sound = values.iter().all(|&value| value > reliable);
        Ok(is_sound.then(|| Self { directions: eigen.vectors, values: values.map(T::sqrt) }))
    }

    /// The directions, each scaled so that the samples' scores along it have this `norm`.
    pub fn scaled_to(self, norm: T) -> Result<DMatrix<T>, Error> {
        let scaled = scale_columns(self.directions, self.values.iter().map(|&value| norm / value));
        within_range(scaled.as_slice())?;
        Ok(scaled)
    }
}

/// Directions in which the samples' scatter about `mean` is the identity. They span at most `dims`
/// leading axes.
///
/// If that leaves no feature out, the features' units cannot matter. So features that are too small
/// to be resolved beside the others are first brought to one scale.
pub(crate) fn whitening<T: Real>(
    samples: DMatrixView<'_, T>,
    mean: &DVector<T>,
    dims: usize,
) -> Result<DMatrix<T>, Error> {
    let (axes, features) = (Axes::of(samples, mean, dims)?, samples.nrows());
    let is_uneven = |least: T, most: T| least < most * T::EPSILON.cbrt();
    let spans_all = features <= dims.min(samples.ncols() - 1);
    let is_resolved =
        axes.values.len() == features && !is_uneven(axes.values.min(), axes.values[0]);
    if is_resolved || !spans_all {
        return axes.scaled_to(T::one());
    }
    let centred = centred(samples, mean)?;
    let norms = row_norms(&centred);
    let largest = norms.iter().copied().fold(T::zero(), T::max);
    if !norms.iter().any(|&norm| norm > T::zero() && is_uneven(norm, largest)) {
        return axes.scaled_to(T::one());
    }
    let factor = |&norm: &T| if norm > T::MIN_POSITIVE { norm.recip() } else { T::zero() };
    let factors = Vec::from_iter(norms.iter().map(factor));
    let standardised = scale_rows(centred, &factors);
    let axes = Axes::of(standardised.as_view(), &DVector::zeros(features), dims)?;
    let whitening = scale_rows(axes.scaled_to(T::one())?, &factors);
    within_range(whitening.as_slice())?;
    Ok(whitening)
}
