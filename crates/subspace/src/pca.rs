use lowrank_core::{Real, check};
use lowrank_linalg::{Svd, centred, column_mean, leading_svd, scale_columns};
use nalgebra::{DMatrixView, DVector};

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
        samples: impl Into<DMatrixView<'a, T>>,
    ) -> Result<Projection<T>, Error> {
        Ok(self.with_deviations(samples.into())?.0)
    }

    /// The same directions, each scaled so that its feature has a variance of 1.
    pub fn fit_whitened<'a, T: Real>(
        &self,
        samples: impl Into<DMatrixView<'a, T>>,
    ) -> Result<Projection<T>, Error> {
        let (Projection { mean, basis }, deviations) = self.with_deviations(samples.into())?;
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
        check::data("the samples", samples)?;
        let mean = column_mean(samples)?;
        let dims = self.dims.min(samples.ncols() - 1);
        let Svd { left: basis, values, .. } = leading_svd(&centred(samples, &mean)?, dims)?;
        if basis.is_empty() {
            return Err(Error::NoVariance(samples.ncols()));
        }
        Ok((Projection { mean, basis }, values / T::of((samples.ncols() - 1) as f64).sqrt()))
    }
}
