use lowrank_core::{Error, Input, Observer, Real, Run, check, memory, threads};
use lowrank_linalg::{ShortGram, column_mean, product, scale_columns, scale_rows, transposed};
use nalgebra::{DMatrix, DMatrixView};

use crate::by_moments::Axes;
use crate::components::{cosines, of_two};
use crate::resampling::{Fold, check_folds, deal};
use crate::summary::Summary;
use crate::views::{centred, checked_means, selected, subtracted, unit_scales};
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
    /// As in [`Cca`]. Each fit is standardised by its own samples.
    #[doc(alias("scale", "standardize"))]
    pub standardise: bool,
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
    /// For each ridge tried, the mean correlation on the samples held out. The best of these was
    /// picked for being high, so report what [`CrossValidation`](crate::CrossValidation) finds.
    pub scores: Vec<f64>,
    /// The fit of all samples with the best ridge.
    pub model: CcaModel<T>,
}

impl RidgeSearch {
    /// Standardised features, five folds, and each power of ten from 0.0001 to 1,000.
    pub fn new(components: usize) -> Self {
        Self {
            components,
            ridges: vec![1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0, 1e3],
            standardise: true,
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
        checked_means(&[x, y])?;
        self.check(x.ncols())?;
        let prepare = |training: &[usize]| {
            let own = |at, view| Prepared::new(at, view, self.standardise, training);
            Ok([own(0, x)?, own(1, y)?])
        };
        let is_tall = x.nrows().max(y.nrows()) <= x.ncols();
        let scores = self.cross_validate(x.ncols(), is_tall, &prepare, T::EPSILON.as_f64())?;
        let best = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0);
        let ridge = self.ridges[best];
        Ok(RidgeChoice { ridge, scores, model: self.with_ridge(ridge).fit(x, y)? })
    }

    pub(crate) fn with_ridge(&self, ridge: f64) -> Cca {
        Cca { components: Some(self.components), ridge, standardise: self.standardise }
    }

    /// Each ridge's mean score over the folds.
    fn cross_validate(
        &self,
        samples: usize,
        is_tall: bool,
        prepare: &Prepare<'_>,
        epsilon: f64,
    ) -> Result<Vec<f64>, Error> {
        let folds = deal(samples, self.folds, self.seed, 0);
        let select =
            |views: &[Prepared<'_>; 2], at: &[usize]| views.each_ref().map(|it| (it.select)(at));
        let summary =
            |views: [DMatrix<f64>; 2]| Summary::of(&views.each_ref().map(DMatrixView::from));
        // Tall views have the same coordinates in every fold, so their parts' moments can be merged.
        let part = |fold: &Fold| summary(select(&prepare(&fold.training)?, &fold.held_out));
        let parts = folds.iter().filter(|_| is_tall).map(part).collect::<Result<Vec<_>, _>>()?;
        let of_fold = |(at, fold): (usize, &Fold)| {
            let views = prepare(&fold.training)?;
            let training = if is_tall {
                let mut merged = parts[(at + 1) % self.folds].clone();
                (2..self.folds)
                    .try_for_each(|next| merged.merge(&parts[(at + next) % self.folds]))?;
                merged
            } else {
                summary(select(&views, &fold.training))?
            };
            self.scores(&training, &select(&views, &fold.held_out), &views, epsilon)
        };
        let by_fold = threads::map(folds.iter().enumerate(), of_fold);
        let by_fold = by_fold.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mean = |at: usize| by_fold.iter().map(|own| own[at]).sum::<f64>() / self.folds as f64;
        Ok((0..self.ridges.len()).map(mean).collect())
    }

    fn check(&self, samples: usize) -> Result<(), Error> {
        check::count("the number of components", self.components)?;
        check::count("the number of ridges", self.ridges.len())?;
        self.ridges.iter().try_for_each(|&ridge| check::positive("a ridge", ridge))?;
        check_folds(self.folds, samples)
    }

    /// One fold's score for each ridge.
    fn scores(
        &self,
        training: &Summary,
        held_out: &[DMatrix<f64>; 2],
        views: &[Prepared<'_>; 2],
        epsilon: f64,
    ) -> Result<Vec<f64>, Error> {
        let axes = |view: usize| Axes::new(training, view, views[view].standardise, epsilon);
        let axes = [axes(0)?, axes(1)?];
        let available = axes[0].directions.ncols().min(axes[1].directions.ncols());
        if self.components > available {
            return Err(Error::TooManyComponents { asked: self.components, available });
        }
        let cross = product(training.correlations(0, 1), &axes[1].directions)?;
        let cross = product(transposed(&axes[0].directions), &cross)?;
        let centred = |view: &DMatrix<f64>| centred::<_, f64>(view.as_view(), &column_mean(view)?);
        let held_out = [centred(&held_out[0])?, centred(&held_out[1])?];
        let score = |ridge: &f64| {
            let [x, y] = [0, 1].map(|view| axes[view].scales(ridge * views[view].ridge_unit));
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
    select: Box<Select<'a>>,
    /// Whether the coordinates are still to be standardised.
    standardise: bool,
    /// What a ridge of 1 on the caller's features is on these coordinates.
    ridge_unit: f64,
}

type Select<'a> = dyn Fn(&[usize]) -> DMatrix<f64> + Sync + 'a;
/// Both views, given the training samples.
type Prepare<'a> = dyn Fn(&[usize]) -> Result<[Prepared<'a>; 2], Error> + Sync + 'a;

impl<'a> Prepared<'a> {
    fn new<T: Real>(
        index: usize,
        view: DMatrixView<'a, T>,
        standardise: bool,
        training: &[usize],
    ) -> Result<Self, Error> {
        let (features, samples) = view.shape();
        memory::check::<f64>(view.len())?;
        if features <= samples {
            let select = Box::new(move |at: &[usize]| selected(view, at));
            return Ok(Self { select, standardise, ridge_unit: 1.0 });
        }
        let training: DMatrix<T> = selected(view, training);
        let mean = column_mean(&training)?;
        let scales = unit_scales::<f64>(&centred(training.as_view(), &mean)?, standardise, index)?;
        let scaled = scale_rows(subtracted(view, &mean), &scales);
        let spectrum = ShortGram::new(scaled.as_view())?.estimate()?;
        let vectors = spectrum.leading_vectors(samples);
        let narrow = scale_columns(vectors, spectrum.values().iter().copied()).transpose();
        let counted = scales.iter().filter(|&&scale| scale != 0.0).count();
        Ok(Self {
            select: Box::new(move |at| selected(narrow.as_view(), at)),
            standardise: false,
            ridge_unit: samples as f64 / counted.max(1) as f64,
        })
    }
}
