use lowrank_core::{Input, Observer, Real, Run, check};
use nalgebra::{DMatrixView, DVector};

use crate::axes::{Axes, checked_mean};
use crate::closed_form::{Solved, one_round};
use crate::{Error, Projection};

/// Principal component analysis: the orthonormal directions of largest variance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "eigenfaces")]
pub struct Pca {
    /// p, the most directions to keep. Samples of a lower rank give fewer.
    #[doc(alias = "n_components")]
    pub dims: usize,
}

impl Pca {
    /// Fits samples that are columns.
    pub fn fit<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
    ) -> Result<Projection<T>, Error> {
        Ok(self.solve(samples.into().view())?.0)
    }

    /// Like [`fit`](Self::fit), with a report of one round. Its objective is the variance that the
    /// directions keep, negated.
    pub fn run<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        observer: impl Observer,
    ) -> Result<Run<Projection<T>>, Error> {
        one_round(self.solve(samples.into().view()), observer)
    }

    /// The same directions, each scaled so that its feature has a variance of 1.
    #[doc(alias = "whiten")]
    pub fn fit_whitened<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
    ) -> Result<Projection<T>, Error> {
        let samples = samples.into();
        let (mean, axes) = self.axes(samples.view())?;
        let freedom = T::of((samples.view().ncols() - 1) as f64);
        Ok(Projection { mean, basis: axes.scaled_to(freedom.sqrt())? })
    }

    fn solve<T: Real>(&self, samples: DMatrixView<'_, T>) -> Solved<Projection<T>> {
        let (mean, Axes { directions, values }) = self.axes(samples)?;
        let scatter: f64 = values.iter().map(|value| value.as_f64().powi(2)).sum();
        Ok((Projection { mean, basis: directions }, -scatter / (samples.ncols() - 1) as f64))
    }

    fn axes<T: Real>(&self, samples: DMatrixView<'_, T>) -> Result<(DVector<T>, Axes<T>), Error> {
        check::count("the number of dimensions", self.dims)?;
        let mean = checked_mean(samples)?;
        Axes::of(samples, &mean, self.dims).map(|axes| (mean, axes))
    }
}
