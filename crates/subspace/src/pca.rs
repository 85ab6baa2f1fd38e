use lowrank_core::{Real, check};
use lowrank_linalg::{centred, column_mean, leading_svd};
use nalgebra::DMatrixView;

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
        let samples = samples.into();
        check::count("the number of dimensions", self.dims)?;
        check::data("the samples", samples)?;
        let mean = column_mean(samples)?;
        let basis = leading_svd(&centred(samples, &mean)?, self.dims)?.left;
        if basis.is_empty() {
            return Err(Error::NoVariance(samples.ncols()));
        }
        Ok(Projection { mean, basis })
    }
}
