use lowrank_core::{Input, Real, check};
use lowrank_linalg::{
    Projection, centred, cholesky, dot, frobenius_norm, invert_lower, lower_triangle, product,
    transposed,
};
use nalgebra::{DMatrix, DMatrixView, DVector};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::components::ByMoments;
use crate::views::checked_means;
use crate::{Cca, CcaModel, Error, Moments};

/// Samples whose kernel values are held at a time.
const BATCH: usize = 4096;

/// How alike two samples are. They are first centred, and scaled to a mean squared length of 1.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Kernel {
    /// `exp(-|a - b|^2 / (2 width^2))`.
    Gaussian {
        /// Above 0. Start from 1.
        width: f64,
    },
    /// `(1 + a'b)^degree`.
    Polynomial {
        /// At least 1.
        degree: u8,
    },
}

/// Kernel CCA, which finds relations that are not linear.
///
/// Samples are described by their likeness to some landmarks (Nyström's method), which is exact
/// when every sample is one. With `m` landmarks, the time grows as the samples times `m^2`, and
/// the memory as `m^2`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KernelCca {
    /// How many pairs to find.
    pub components: usize,
    /// For both views.
    pub kernel: Kernel,
    /// Above 0, as a share of a view's total variance in the kernel's space.
    pub ridge: f64,
    /// The most landmarks.
    pub landmarks: usize,
    /// Draws the landmarks, where there are more samples.
    pub seed: u64,
}

/// One view's way from samples to scores.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KernelMap<T: Real> {
    likeness: Likeness<T>,
    projection: Projection<T>,
}

impl<T: Real> KernelMap<T> {
    /// The scores of any samples of this view.
    pub fn transform<'a>(&self, samples: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
        let samples = samples.into();
        let samples = samples.view();
        check::data("the samples", samples)?;
        let mut scores = DMatrix::zeros(self.projection.basis.ncols(), samples.ncols());
        for batch in batches(samples.ncols()) {
            let likeness = self.likeness.of(samples.columns_range(batch.clone()))?;
            scores.columns_range_mut(batch).copy_from(&self.projection.transform(&likeness)?);
        }
        Ok(scores)
    }
}

impl KernelCca {
    /// A Gaussian kernel of width 1, a ridge of 0.001, and 1,000 landmarks.
    pub fn new(components: usize) -> Self {
        Self {
            components,
            kernel: Kernel::Gaussian { width: 1.0 },
            ridge: 1e-3,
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
        let (x, y) = (x.into(), y.into());
        let (x, y) = (x.view(), y.view());
        let views: [DMatrixView<'_, T>; 2] = [x, y];
        let (means, samples) = (checked_means(&views)?, x.ncols());
        self.check()?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let chosen =
            rand::seq::index::sample(&mut rng, samples, self.landmarks.min(samples)).into_vec();
        let space = |view: usize| Space::new(self.kernel, view, views[view], &means[view], &chosen);
        let (x_space, y_space) = rayon::join(|| space(0), || space(1));
        let spaces = [x_space?, y_space?];

        let of_batch = |batch: std::ops::Range<usize>| {
            let [x, y] =
                [0, 1].map(|at| spaces[at].features(views[at].columns_range(batch.clone())));
            Moments::of([&x?, &y?])
        };
        let mut moments = of_batch(0..samples.min(BATCH))?;
        batches(samples).skip(1).try_for_each(|batch| moments.merge(&of_batch(batch)?))?;
        let whiten = |view| {
            let mut covariance = moments.covariance(view, view);
            let ridge = T::of(self.ridge) * covariance.trace();
            covariance.set_diagonal(&covariance.diagonal().add_scalar(ridge));
            Ok(invert_lower(&cholesky(&covariance)?)?.transpose())
        };
        let maps = (0..2).into_par_iter().map(whiten).collect::<Result<_, Error>>()?;
        let linear = Cca { components: Some(self.components), ridge: self.ridge };
        let CcaModel { first: [x, y], correlations, objectives, .. } =
            linear.problem(samples, moments.means.clone()).solve(&ByMoments(&moments, maps))?;
        let [x_space, y_space] = spaces;
        let first = [x_space.then(&x)?, y_space.then(&y)?];
        Ok(CcaModel { first, others: Vec::new(), correlations, objectives, evidence: None })
    }

    fn check(&self) -> Result<(), Error> {
        check::positive("the ridge", self.ridge)?;
        check::count("the number of landmarks", self.landmarks)?;
        Ok(match self.kernel {
            Kernel::Gaussian { width } => check::positive("the kernel's width", width),
            Kernel::Polynomial { degree } => check::count("the kernel's degree", degree.into()),
        }?)
    }
}

fn batches(samples: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..samples).step_by(BATCH).map(move |first| first..samples.min(first + BATCH))
}

#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Likeness<T: Real> {
    kernel: Kernel,
    mean: DVector<T>,
    spread: T,
    /// Centred and scaled.
    landmarks: DMatrix<T>,
}

impl<T: Real> Likeness<T> {
    /// The kernel's values, with a row for each landmark and a column for each sample.
    fn of(&self, samples: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        let samples = centred(samples, &self.mean)? / self.spread;
        let mut values = product(transposed(&self.landmarks), &samples)?;
        let squares = |all: &DMatrix<T>| -> Vec<T> {
            all.column_iter().map(|one| dot(one.as_slice(), one.as_slice())).collect()
        };
        let landmarks = squares(&self.landmarks);
        let columns = values.as_mut_slice().par_chunks_mut(landmarks.len().max(1));
        columns.zip(squares(&samples)).with_min_len(16).for_each(|(column, own)| {
            for (value, &other) in column.iter_mut().zip(&landmarks) {
                *value = match self.kernel {
                    Kernel::Gaussian { width } => ((*value + *value - own - other).min(T::zero())
                        * T::of(0.5 / (width * width)))
                    .exp(),
                    Kernel::Polynomial { degree } => (T::one() + *value).powi(degree.into()),
                };
            }
        });
        Ok(values)
    }
}

/// Features whose inner products are the kernel's: `L^-1 k(landmarks, x)`, where `L L'` is the
/// landmarks' kernel matrix.
struct Space<T: Real> {
    likeness: Likeness<T>,
    lower: DMatrix<T>,
    inverse: DMatrix<T>,
}

impl<T: Real> Space<T> {
    fn new(
        kernel: Kernel,
        view: usize,
        samples: DMatrixView<'_, T>,
        mean: &DVector<T>,
        chosen: &[usize],
    ) -> Result<Self, Error> {
        let spread =
            frobenius_norm(&centred(samples, mean)?) / T::of(samples.ncols() as f64).sqrt();
        if spread.is_zero() {
            return Err(Error::NoVariance(view));
        }
        let chosen = samples.select_columns(chosen);
        let landmarks = centred(&chosen, mean)? / spread;
        let likeness = Likeness { kernel, mean: mean.clone(), spread, landmarks };
        let mut among = likeness.of(chosen.as_view())?;
        // A kernel matrix is singular to rounding, which this much outweighs.
        let jitter = among.trace() * T::EPSILON * T::of(16.0);
        among.set_diagonal(&among.diagonal().add_scalar(jitter));
        let lower = cholesky(&among)?;
        Ok(Self { likeness, inverse: invert_lower(&lower)?, lower })
    }

    fn features(&self, samples: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        Ok(product(lower_triangle(&self.inverse), &self.likeness.of(samples)?)?)
    }

    /// Folds the features' own map into a projection of them.
    fn then(self, Projection { mean, basis }: &Projection<T>) -> Result<KernelMap<T>, Error> {
        let basis = product(transposed(&self.inverse), basis)?;
        Ok(KernelMap {
            likeness: self.likeness,
            projection: Projection { mean: self.lower * mean, basis },
        })
    }
}
