use lowrank_core::{Input, Real, check};
use lowrank_linalg::{centred, column_mean, eigh_leading, leading_svd, scale_columns, scatter};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::{Error, Projection};

/// Principal component analysis: the orthonormal directions of largest variance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pca {
    /// The most directions to keep. Samples of a lower rank give fewer.
    pub dims: usize,
}

impl Pca {
    /// Fits samples that are columns.
    pub fn fit<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
    ) -> Result<Projection<T>, Error> {
        Ok(self.with_deviations(samples.into().view())?.0)
    }

    /// The same directions, each scaled so that its feature has a variance of 1.
    pub fn fit_whitened<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
    ) -> Result<Projection<T>, Error> {
        let (Projection { mean, basis }, deviations) =
            self.with_deviations(samples.into().view())?;
        Ok(Projection {
            mean,
            basis: scale_columns(basis, deviations.iter().map(|one| one.recip())),
        })
    }

    fn with_deviations<T: Real>(
        &self,
        samples: DMatrixView<'_, T>,
    ) -> Result<(Projection<T>, DVector<T>), Error> {
        check::count("the number of dimensions", self.dims)?;
        let (axes, values) = principal_axes(samples, self.dims)?;
        Ok((axes, values / T::of((samples.ncols() - 1) as f64).sqrt()))
    }
}

/// At most `dims` leading directions of the centred samples, with their singular values.
pub(crate) fn principal_axes<T: Real>(
    samples: DMatrixView<'_, T>,
    dims: usize,
) -> Result<(Projection<T>, DVector<T>), Error> {
    check::not_empty("the samples", samples)?;
    let (mean, dims) = (column_mean(samples)?, dims.min(samples.ncols() - 1).min(samples.nrows()));
    if !check::all_finite(mean.as_slice()) {
        check::finite("the samples", samples)?;
    }
    let (basis, values) = match by_scatter(samples, &mean, dims)? {
        Some(axes) => axes,
        None => {
            leading_svd(&centred(samples, &mean)?, dims).map(|found| (found.left, found.values))?
        }
    };
    if basis.is_empty() {
        return Err(Error::NoVariance(0));
    }
    Ok((Projection { mean, basis }, values))
}

/// The quick way for many samples. It declines where squaring would lose half the digits.
#[allow(clippy::type_complexity, reason = "a pair, used once")]
fn by_scatter<T: Real>(
    samples: DMatrixView<'_, T>,
    mean: &DVector<T>,
    dims: usize,
) -> Result<Option<(DMatrix<T>, DVector<T>)>, Error> {
    if samples.ncols() <= samples.nrows() {
        return Ok(None);
    }
    let Ok(eigen) = eigh_leading(&scatter(&[samples], std::slice::from_ref(mean))?, |_| dims)
    else {
        return Ok(None);
    };
    let reliable = (eigen.values[0] * T::EPSILON.sqrt()).max(T::MIN_POSITIVE.sqrt());
    let values = eigen.values.rows(0, dims);
    let is_sound = values.iter().all(|&value| value > reliable);
    Ok(is_sound.then(|| (eigen.vectors, values.map(T::sqrt))))
}
