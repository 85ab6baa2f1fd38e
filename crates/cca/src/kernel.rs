use std::ops::Range;

use lowrank_core::{Error, Input, Observer, Place, Real, Run, check, threads};
use lowrank_linalg::Projection;
use nalgebra::{DMatrix, DMatrixView};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::by_moments::{self, Ridged};
use crate::model::cast;
use crate::nystrom::{Landmarks, Space};
use crate::summary::Summary;
use crate::views::{batches, checked_means};
use crate::{Cca, CcaModel, Kernel, ViewMap};

/// Kernel CCA, which finds relations that are not linear.
///
/// Samples are described by their kernel values with some landmarks (Nyström's method), which is exact
/// when every sample is one. With `m` landmarks, the time grows as the samples times `m^2`, and
/// the memory as `m^2`. It works in `f64`, whatever the samples' precision.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KernelCca {
    /// k: how many pairs to find.
    #[doc(alias = "n_components")]
    pub components: usize,
    /// For both views.
    pub kernel: Kernel,
    /// r: above 0, as a share of a view's total variance in the kernel's space.
    pub ridge: f64,
    /// Whether each feature is brought to the same variance before the kernel sees it.
    #[doc(alias("scale", "standardize"))]
    pub standardise: bool,
    /// m: the most landmarks.
    pub landmarks: usize,
    /// Draws the landmarks, where there are more samples.
    pub seed: u64,
}

/// One view's way from samples to scores.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KernelMap<T: Real> {
    landmarks: Landmarks<T>,
    projection: Projection<f64>,
}

impl<T: Real> KernelMap<T> {
    /// The scores of any samples of this view.
    pub fn transform<'a>(&self, samples: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
        self.scores(samples.into().view())
    }
}

impl<T: Real> ViewMap<T> for KernelMap<T> {
    fn scores(&self, samples: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        check::data("the samples", samples)?;
        let (components, mut scores) = (self.projection.basis.ncols(), Vec::new());
        for batch in batches(samples.ncols()) {
            let values = self.landmarks.values(samples.columns_range(batch))?;
            scores.extend(cast::<T>(self.projection.transform(&values)?.as_slice()));
        }
        match scores.iter().position(|score| !score.is_finite()) {
            Some(at) => Err(Error::OutOfRange(Place::Sample(at / components))),
            None => Ok(DMatrix::from_vec(components, samples.ncols(), scores)),
        }
    }
}

impl KernelCca {
    /// A Gaussian kernel of width 1 on standardised features, a ridge of 0.001, and 1,000 landmarks.
    pub fn new(components: usize) -> Self {
        Self {
            components,
            kernel: Kernel::Gaussian { width: 1.0 },
            ridge: 1e-3,
            standardise: true,
            landmarks: 1000,
            seed: 0,
        }
    }

    /// Fits two views whose columns are the same samples in the same order.
    pub fn fit<'x, 'y, T: Real>(
        &self,
        x: impl Into<Input<'x, T>>,
        y: impl Into<Input<'y, T>>,
    ) -> Result<CcaModel<T, KernelMap<T>>, Error> {
        self.solve([x.into().view(), y.into().view()])
    }

    /// Like [`fit`](Self::fit), with a report, as [`Cca::run`] gives it.
    pub fn run<'x, 'y, T: Real>(
        &self,
        x: impl Into<Input<'x, T>>,
        y: impl Into<Input<'y, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<CcaModel<T, KernelMap<T>>>, Error> {
        let model = self.fit(x, y)?;
        model.report(&mut observer).map(|report| Run::new(model, report))
    }

    /// Each view's features in the kernel's space.
    pub(crate) fn spaces<T: Real>(
        &self,
        views: [DMatrixView<'_, T>; 2],
    ) -> Result<[Space<T>; 2], Error> {
        let (means, samples) = (checked_means(&views)?, views[0].ncols());
        check::positive("the ridge", self.ridge)?;
        check::count("the number of landmarks", self.landmarks)?;
        self.kernel.check()?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let chosen =
            rand::seq::index::sample(&mut rng, samples, self.landmarks.min(samples)).into_vec();
        let space = |view: usize| {
            Space::new(self.kernel, self.standardise, view, views[view], &means[view], &chosen)
        };
        let (x_space, y_space) = threads::join(|| space(0), || space(1));
        Ok([x_space?, y_space?])
    }

    /// The linear CCA of this many `features` in the kernel's space.
    pub(crate) fn linear(&self, features: usize) -> Cca {
        let ridge = self.ridge * features as f64;
        Cca { components: Some(self.components), ridge, standardise: false }
    }

    fn solve<T: Real>(
        &self,
        views: [DMatrixView<'_, T>; 2],
    ) -> Result<CcaModel<T, KernelMap<T>>, Error> {
        let (spaces, samples) = (self.spaces(views)?, views[0].ncols());
        let of_batch = |batch: Range<usize>| {
            let [x, y] =
                [0, 1].map(|at| spaces[at].features(views[at].columns_range(batch.clone())));
            Summary::of(&[x?.as_view(), y?.as_view()])
        };
        let linear = self.correlate(&Summary::merged(batches(samples).map(of_batch))?)?;
        let map = |space: Space<T>, projection| {
            let projection = space.of_values(projection)?;
            Ok::<_, Error>(KernelMap { landmarks: space.landmarks, projection })
        };
        let [x_space, y_space] = spaces;
        Ok(CcaModel {
            first: [map(x_space, linear.x())?, map(y_space, linear.y())?],
            others: Vec::new(),
            correlations: cast(&linear.correlations),
            objectives: cast(&linear.objectives),
            evidence: None,
        })
    }

    /// Ridge CCA of the Nyström features.
    fn correlate(&self, summary: &Summary) -> Result<CcaModel<f64>, Error> {
        let linear = self.linear(summary.means[0].len());
        let whiten = |view| {
            Ridged::new(summary, view, linear.ridge, linear.standardise)?.triangular_whitening()
        };
        let (x, y) = threads::join(|| whiten(0), || whiten(1));
        by_moments::solve(&linear, summary, vec![x?, y?])
    }
}
