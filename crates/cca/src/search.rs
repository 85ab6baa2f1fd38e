use lowrank_core::{Input, Real, check};
use lowrank_linalg::{ShortGram, centred, product, scale_columns, scale_rows, transposed};
use nalgebra::{DMatrix, DMatrixView, DVector};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::components::{of_two, row_cosines};
use crate::views::checked_means;
use crate::whiten::Axes;
use crate::{Cca, CcaModel, Error, Moments};

/// Chooses [`Cca`]'s ridge by cross-validation: the one whose components correlate most on
/// samples that they were not fitted to.
///
/// It reads the samples once and decomposes each view once for each fold. A further ridge costs
/// only the SVD of the cross-covariance.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RidgeSearch {
    /// How many components are fitted, and judged by their mean correlation.
    pub components: usize,
    /// The ridges to try, each above 0.
    pub ridges: Vec<f64>,
    /// How many parts the samples are dealt into. Each needs three samples.
    pub folds: usize,
    /// Seeds the dealing.
    pub seed: u64,
}

/// What a [`RidgeSearch`] found.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RidgeChoice<T: Real> {
    /// The best ridge.
    pub ridge: f64,
    /// For each ridge tried, the mean correlation on the samples held out.
    pub scores: Vec<f64>,
    /// The fit of all samples with the best ridge.
    pub model: CcaModel<T>,
}

impl RidgeSearch {
    /// Five folds, and each power of ten from 0.0001 to 1,000.
    pub fn new(components: usize) -> Self {
        Self {
            components,
            ridges: vec![1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0, 1e3],
            folds: 5,
            seed: 0,
        }
    }

    /// Searches, and then fits two views whose columns are the same samples.
    pub fn fit<'x, 'y, T: Real>(
        &self,
        x: impl Into<Input<'x, T>>,
        y: impl Into<Input<'y, T>>,
    ) -> Result<RidgeChoice<T>, Error> {
        let (x, y) = (x.into(), y.into());
        let (x, y) = (x.view(), y.view());
        let views: [DMatrixView<'_, T>; 2] = [x, y];
        let means = checked_means(&views)?;
        self.check(x.ncols())?;
        let narrowed = [narrowed(views[0], &means[0])?, narrowed(views[1], &means[1])?];
        let narrow = [0, 1].map(|at| narrowed[at].as_ref().map_or(views[at], DMatrix::as_view));

        let mut order: Vec<usize> = (0..x.ncols()).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        let held_out = |fold: usize| {
            let samples: Vec<usize> =
                order.iter().copied().skip(fold).step_by(self.folds).collect();
            narrow.map(|view| view.select_columns(&samples))
        };
        let parts = (0..self.folds)
            .map(|fold| Moments::of(&held_out(fold)))
            .collect::<Result<Vec<_>, _>>()?;
        let of_fold = |fold: usize| {
            let mut training = parts[(fold + 1) % self.folds].clone();
            (2..self.folds)
                .try_for_each(|next| training.merge(&parts[(fold + next) % self.folds]))?;
            self.scores(&training, &held_out(fold), [x.nrows(), y.nrows()])
        };
        let by_fold =
            (0..self.folds).into_par_iter().map(of_fold).collect::<Result<Vec<_>, Error>>()?;
        let mean = |at: usize| by_fold.iter().map(|own| own[at]).sum::<f64>() / self.folds as f64;
        let scores: Vec<f64> = (0..self.ridges.len()).map(mean).collect();

        let best = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0);
        let ridge = self.ridges[best];
        Ok(RidgeChoice {
            ridge,
            scores,
            model: Cca { components: Some(self.components), ridge }.fit(x, y)?,
        })
    }

    fn check(&self, samples: usize) -> Result<(), Error> {
        check::count("the number of components", self.components)?;
        check::count("the number of ridges", self.ridges.len())?;
        self.ridges.iter().try_for_each(|&ridge| check::positive("a ridge", ridge))?;
        let is_possible = (2..=samples / 3).contains(&self.folds);
        let range = "from 2 to a third of the samples";
        Ok(check::parameter("the number of folds", self.folds as f64, range, is_possible)?)
    }

    /// One fold's score for each ridge. The views had these `lengths` before they were narrowed.
    fn scores<T: Real>(
        &self,
        training: &Moments<T>,
        held_out: &[DMatrix<T>; 2],
        lengths: [usize; 2],
    ) -> Result<Vec<f64>, Error> {
        let [x, y] = [0, 1].map(|view| Axes::new(training.covariance(view, view), false));
        let axes = [x?, y?];
        let available = axes[0].variances.len().min(axes[1].variances.len());
        if self.components > available {
            return Err(Error::TooManyComponents { asked: self.components, available });
        }
        let cross = product(&training.covariance(0, 1), &axes[1].directions)?;
        let cross = product(transposed(&axes[0].directions), &cross)?;
        let score = |&ridge: &f64| {
            let [x, y] = [0, 1].map(|view| {
                let unit =
                    axes[view].variances.iter().copied().sum::<T>() / T::of(lengths[view] as f64);
                axes[view].scales(T::of(ridge) * unit)
            });
            let whitened = scale_columns(scale_rows(cross.clone(), &x), y.iter().copied());
            let (directions, _) = of_two(&whitened, self.components)?;
            let scores = |view: usize, scales: &[T]| {
                let weights =
                    product(&axes[view].directions, &scale_rows(directions[view].clone(), scales))?;
                let scores = product(transposed(&weights), &held_out[view])?;
                centred(&scores, &lowrank_linalg::column_mean(&scores)?)
            };
            let correlations = row_cosines(&scores(0, &x)?, &scores(1, &y)?);
            Ok(correlations.iter().map(|one| one.as_f64()).sum::<f64>() / self.components as f64)
        };
        self.ridges.par_iter().map(score).collect()
    }
}

/// A view with more features than samples, in coordinates that keep all distances between them.
fn narrowed<T: Real>(
    view: DMatrixView<'_, T>,
    mean: &DVector<T>,
) -> Result<Option<DMatrix<T>>, Error> {
    if view.nrows() <= view.ncols() {
        return Ok(None);
    }
    let centred = centred(view, mean)?;
    let spectrum = ShortGram::new(centred.as_view())?.estimate()?;
    let vectors = spectrum.leading_vectors(view.ncols());
    Ok(Some(scale_columns(vectors, spectrum.values().iter().copied()).transpose()))
}
