use lowrank_core::{Error, Input, Observer, Real, Run, Work, check, threads};
use nalgebra::DMatrixView;

use crate::by_moments::{self, Axes, Ridged};
use crate::by_samples::FromSamples;
use crate::components::Problem;
use crate::summary::Summary;
use crate::views::checked_means;
use crate::{CcaModel, Moments};

/// Maximises `a' Cxy b` with `a' (Cxx + rx I) a = b' (Cyy + ry I) b = 1`, pair after pair.
///
/// It whitens each view and takes the SVD of their cross-covariance. Constant and dependent
/// features are welcome. With more features than samples it works in the samples' space.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cca {
    /// k: how many components to find: by default as many as the smallest rank.
    #[doc(alias("n_components", "latent_dimensions"))]
    pub components: Option<usize>,
    /// r: each view's ridge, which is added to the diagonal of its correlation matrix.
    #[doc(alias("lambda", "regularization"))]
    pub ridge: f64,
    /// True by default. If false, the ridge is added to the covariance matrix, as a multiple of the
    /// view's mean variance. That suits features that share a unit, such as pixels. Either way, the
    /// weights apply to the features as they are given.
    #[doc(alias("scale", "standardize"))]
    pub standardise: bool,
}

impl Default for Cca {
    fn default() -> Self {
        Self { components: None, ridge: 0.0, standardise: true }
    }
}

impl Cca {
    /// Fits two views whose columns are the same samples in the same order.
    pub fn fit<'x, 'y, T: Real>(
        &self,
        x: impl Into<Input<'x, T>>,
        y: impl Into<Input<'y, T>>,
    ) -> Result<CcaModel<T>, Error> {
        self.solve(&[x.into().view(), y.into().view()])
    }

    /// Like [`fit`](Self::fit), with a report. The solver is direct, so `observer` sees one round,
    /// when it is over. The report's objective is minus the sum of the components' objectives.
    pub fn run<'x, 'y, T: Real>(
        &self,
        x: impl Into<Input<'x, T>>,
        y: impl Into<Input<'y, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<CcaModel<T>>, Error> {
        let model = self.fit(x, y)?;
        model.report(&mut observer).map(|report| Run::new(model, report))
    }

    /// Fits two or more views. It maximises the mean covariance over the pairs of views, while the
    /// mean of their ridged variances is 1 (Kettenring's MAXVAR).
    pub fn fit_views<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
    ) -> Result<CcaModel<T>, Error> {
        self.solve(&Input::views(&Input::all(views)))
    }

    /// Fits views that were gathered in batches. Covariances square the condition number, so
    /// features that are dependent to about six digits count as dependent.
    pub fn fit_moments<T: Real>(&self, moments: &Moments<T>) -> Result<CcaModel<T>, Error> {
        self.solve_any_rank(&moments.summary, T::EPSILON.as_f64())?.cast()
    }

    fn solve<T: Real>(&self, views: &[DMatrixView<'_, T>]) -> Result<CcaModel<T>, Error> {
        let _span = tracing::info_span!("cca", views = views.len()).entered();
        let (means, ridge) = (checked_means(views)?, T::of(self.ridge));
        check::non_negative("the ridge", ridge)?;
        let (samples, features) = (views[0].ncols(), views.iter().map(DMatrixView::nrows).sum());
        if samples < 2 {
            return Err(Error::NoVariance(0));
        }
        if samples > features
            && let Some(summary) = Summary::quick(views, &means)?
            && let Some(model) = self.solve_if_well_conditioned(&summary, T::EPSILON.as_f64())?
        {
            return model.cast();
        }
        let whiten =
            |at: usize| FromSamples::new(at, views[at], &means[at], ridge, self.standardise);
        let whitened = for_each_view(views.len(), [samples, features], &whiten)?;
        Problem { settings: self, samples, means }.solve(&whitened)
    }

    /// The quick way for many samples. It declines where squaring has lost too many digits.
    fn solve_if_well_conditioned(
        &self,
        summary: &Summary,
        epsilon: f64,
    ) -> Result<Option<CcaModel<f64>>, Error> {
        let with = |view, ridge| {
            Ridged::new(summary, view, ridge, self.standardise)?.reliable_whitening(epsilon)
        };
        // A ridge hides dependent features, whose number decides how many components there are.
        let whiten = |view| match with(view, 0.0)? {
            Some(_) if self.ridge > 0.0 => with(view, self.ridge),
            plain => Ok(plain),
        };
        let maps = for_each_view(summary.means.len(), shape(summary), &whiten)?;
        let maps: Option<Vec<_>> = maps.into_iter().collect();
        maps.map(|maps| by_moments::solve(self, summary, maps)).transpose()
    }

    fn solve_any_rank(&self, summary: &Summary, epsilon: f64) -> Result<CcaModel<f64>, Error> {
        summary.check()?;
        check::non_negative("the ridge", self.ridge)?;
        // Without a ridge the units do not matter, so they must not decide the rank.
        let standardise = self.standardise || self.ridge == 0.0;
        let whiten =
            |view| Ok(Axes::new(summary, view, standardise, epsilon)?.whitening(self.ridge));
        by_moments::solve(
            self,
            summary,
            for_each_view(summary.means.len(), shape(summary), &whiten)?,
        )
    }
}

fn shape(summary: &Summary) -> [usize; 2] {
    [summary.means.iter().map(|mean| mean.len()).sum(); 2]
}

/// Decomposes each view, side by side if a matrix of their joint `shape` is worth it.
fn for_each_view<Answer: Send>(
    views: usize,
    [rows, columns]: [usize; 2],
    decompose: &(dyn Fn(usize) -> Result<Answer, Error> + Sync),
) -> Result<Vec<Answer>, Error> {
    // A decomposition runs at about the rate of a pass over memory.
    if Work::entries((rows * columns).saturating_mul(rows.min(columns))).is_worth_splitting() {
        threads::map(0..views, decompose).into_iter().collect()
    } else {
        (0..views).map(decompose).collect()
    }
}
