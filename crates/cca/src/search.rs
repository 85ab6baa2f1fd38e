use lowrank_core::{Error, Input, Observer, Real, Run, check, memory, threads};
use lowrank_linalg::{ShortGram, column_mean, product, scale_columns, scale_rows, transposed};
use nalgebra::{DMatrix, DMatrixView, DVector};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::by_moments::Axes;
use crate::components::{cosines, of_two};
use crate::summary::Summary;
use crate::views::{centred, checked_means, selected};
use crate::{Cca, CcaModel};

/// Chooses [`Cca`]'s ridge by cross-validation: the one whose components correlate most on
/// samples that they were not fitted to.
///
/// It reads the samples once and decomposes each view once for each fold. A further ridge costs
/// only the SVD of the cross-covariance.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RidgeSearch {
    /// k: how many components are fitted, and judged by their mean correlation.
    #[doc(alias = "n_components")]
    pub components: usize,
    /// The ridges to try, each above 0.
    pub ridges: Vec<f64>,
    /// How many parts the samples are dealt into. Each needs three samples.
    #[doc(alias = "cv")]
    pub folds: usize,
    /// Seeds the dealing.
    pub seed: u64,
}

/// What a [`RidgeSearch`] found.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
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
        self.search([x.into().view(), y.into().view()])
    }

    /// Like [`fit`](Self::fit), with the last fit's report, as [`Cca::run`] gives it.
    pub fn run<'x, 'y, T: Real>(
        &self,
        x: impl Into<Input<'x, T>>,
        y: impl Into<Input<'y, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<RidgeChoice<T>>, Error> {
        let choice = self.fit(x, y)?;
        choice.model.report(&mut observer).map(|report| Run::new(choice, report))
    }

    fn search<T: Real>(&self, [x, y]: [DMatrixView<'_, T>; 2]) -> Result<RidgeChoice<T>, Error> {
        let means = checked_means(&[x, y])?;
        self.check(x.ncols())?;
        let views = [Prepared::new(x, &means[0])?, Prepared::new(y, &means[1])?];
        let scores = self.cross_validate(&views, T::EPSILON.as_f64())?;
        let best = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0);
        let ridge = self.ridges[best];
        Ok(RidgeChoice {
            ridge,
            scores,
            model: Cca { components: Some(self.components), ridge }.fit(x, y)?,
        })
    }

    /// Each ridge's mean score over the folds.
    fn cross_validate(&self, views: &[Prepared<'_>; 2], epsilon: f64) -> Result<Vec<f64>, Error> {
        let mut order = Vec::from_iter(0..views[0].samples);
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        let held_out = |fold: usize| {
            let samples = Vec::from_iter(order.iter().copied().skip(fold).step_by(self.folds));
            views.each_ref().map(|view| (view.select)(&samples))
        };
        let part = |fold| Summary::of(&held_out(fold).each_ref().map(DMatrixView::from));
        let parts = (0..self.folds).map(part).collect::<Result<Vec<_>, _>>()?;
        let of_fold = |fold: usize| {
            let mut training = parts[(fold + 1) % self.folds].clone();
            (2..self.folds)
                .try_for_each(|next| training.merge(&parts[(fold + next) % self.folds]))?;
            self.scores(&training, &held_out(fold), views, epsilon)
        };
        let by_fold =
            threads::map(0..self.folds, of_fold).into_iter().collect::<Result<Vec<_>, _>>()?;
        let mean = |at: usize| by_fold.iter().map(|own| own[at]).sum::<f64>() / self.folds as f64;
        Ok((0..self.ridges.len()).map(mean).collect())
    }

    fn check(&self, samples: usize) -> Result<(), Error> {
        check::count("the number of components", self.components)?;
        check::count("the number of ridges", self.ridges.len())?;
        self.ridges.iter().try_for_each(|&ridge| check::positive("a ridge", ridge))?;
        check::parameter("the number of folds", self.folds as f64, "at least 2", self.folds >= 2)?;
        if samples < 2 {
            return Err(Error::NoVariance(0));
        }
        let (range, is_possible) = ("at most a third of the samples", self.folds <= samples / 3);
        Ok(check::parameter("the number of folds", self.folds as f64, range, is_possible)?)
    }

    /// One fold's score for each ridge.
    fn scores(
        &self,
        training: &Summary,
        held_out: &[DMatrix<f64>; 2],
        views: &[Prepared<'_>; 2],
        epsilon: f64,
    ) -> Result<Vec<f64>, Error> {
        let axes = [Axes::new(training, 0, true, epsilon)?, Axes::new(training, 1, true, epsilon)?];
        let available = axes[0].directions.ncols().min(axes[1].directions.ncols());
        if self.components > available {
            return Err(Error::TooManyComponents { asked: self.components, available });
        }
        let cross = product(training.correlations(0, 1), &axes[1].directions)?;
        let cross = product(transposed(&axes[0].directions), &cross)?;
        let centred = |view: &DMatrix<f64>| centred::<_, f64>(view.as_view(), &column_mean(view)?);
        let held_out = [centred(&held_out[0])?, centred(&held_out[1])?];
        let score = |ridge: &f64| {
            // The ridge's unit is the mean variance of the features that the caller gave.
            let narrowing =
                |view: usize| held_out[view].nrows() as f64 / views[view].features as f64;
            let [x, y] = [0, 1].map(|view| axes[view].scales(ridge * narrowing(view)));
            let whitened = scale_columns(scale_rows(cross.clone(), &x), y.iter().copied());
            let (directions, _) = of_two(&whitened, self.components)?;
            let scores = |view: usize, scales: &[f64]| {
                let weights =
                    product(&axes[view].directions, &scale_rows(directions[view].clone(), scales))?;
                product(transposed(&held_out[view]), &training.unstandardised(view, weights))
            };
            Ok(cosines(scores(0, &x)?, scores(1, &y)?).iter().sum::<f64>() / self.components as f64)
        };
        threads::map(&self.ridges, score).into_iter().collect()
    }
}

/// A view whose folds can be copied out in `f64`. If it has more features than samples, they come
/// in coordinates that keep all distances between the samples.
struct Prepared<'a> {
    features: usize,
    samples: usize,
    select: Box<Select<'a>>,
}

type Select<'a> = dyn Fn(&[usize]) -> DMatrix<f64> + Sync + 'a;

impl<'a> Prepared<'a> {
    fn new<T: Real>(view: DMatrixView<'a, T>, mean: &DVector<T>) -> Result<Self, Error> {
        let (features, samples) = view.shape();
        memory::check::<f64>(view.len())?;
        if features <= samples {
            return Ok(Self { features, samples, select: Box::new(move |at| selected(view, at)) });
        }
        let centred: DMatrix<f64> = centred(view, mean)?;
        let spectrum = ShortGram::new(centred.as_view())?.estimate()?;
        let vectors = spectrum.leading_vectors(samples);
        let narrow = scale_columns(vectors, spectrum.values().iter().copied()).transpose();
        Ok(Self { features, samples, select: Box::new(move |at| selected(narrow.as_view(), at)) })
    }
}
