use lowrank_core::{Input, Place, Real, check};
use nalgebra::{DMatrix, DMatrixView};
use rayon::prelude::*;

use crate::components::{ByMoments, Problem};
use crate::views::checked_means;
use crate::whiten::{self, Axes, FromSamples};
use crate::{CcaModel, Error, Moments};

/// Maximises `a' Cxy b` with `a' (Cxx + rx I) a = b' (Cyy + ry I) b = 1`, pair after pair.
///
/// It whitens each view and takes the SVD of their cross-covariance. Constant and dependent
/// features are welcome. With more features than samples it works in the samples' space.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cca {
    /// How many components to find: by default as many as the smallest rank.
    pub components: Option<usize>,
    /// Each view's ridge `r`, as a multiple of the mean variance of its features.
    pub ridge: f64,
}

impl Cca {
    /// Fits two views whose columns are the same samples in the same order.
    pub fn fit<'x, 'y, T: Real>(
        &self,
        x: impl Into<Input<'x, T>>,
        y: impl Into<Input<'y, T>>,
    ) -> Result<CcaModel<T>, Error> {
        self.fit_views::<T>([x.into().view(), y.into().view()])
    }

    /// Fits two or more views. It maximises the mean covariance over the pairs of views, while the
    /// mean of their ridged variances is 1 (Kettenring's MAXVAR).
    pub fn fit_views<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
    ) -> Result<CcaModel<T>, Error> {
        let views = Input::all(views);
        let views = Input::views(&views);
        let _span = tracing::info_span!("cca", views = views.len()).entered();
        let (means, ridge) = (checked_means(&views)?, self.checked_ridge()?);
        let samples = views[0].ncols();
        if samples < 2 {
            return Err(Error::NoVariance(0));
        }
        let problem = self.problem(samples, means.clone());

        // The quick way for many samples. It declines where squaring would lose digits.
        if views.iter().map(DMatrixView::nrows).sum::<usize>() < samples {
            let moments = Moments::about(&views, means.clone())?;
            let whiten =
                |view| whiten::from_covariance(moments.covariance(view, view).as_view(), ridge);
            let maps: Result<Option<Vec<_>>, _> =
                (0..views.len()).into_par_iter().map(whiten).collect();
            if let Some(maps) = maps? {
                return problem.solve(&ByMoments(&moments, maps));
            }
        }
        let whitened =
            views.par_iter().zip(&means).map(|(&view, mean)| FromSamples::new(view, mean, ridge));
        problem.solve(&whitened.collect::<Result<Vec<_>, _>>()?)
    }

    /// Fits views that were gathered in batches. Covariances square the condition number, so
    /// features that are dependent to half the working digits count as dependent.
    pub fn fit_moments<T: Real>(&self, moments: &Moments<T>) -> Result<CcaModel<T>, Error> {
        moments.check()?;
        if moments.samples() < 2 {
            return Err(Error::NoVariance(0));
        }
        let ridge: T = self.checked_ridge()?;
        let whiten = |view| {
            let covariance: DMatrix<T> = moments.covariance(view, view);
            if !check::all_finite(covariance.as_slice()) {
                return Err(Error::OutOfRange(Place::View(view)));
            }
            let unit = covariance.diagonal().mean();
            Ok(Axes::new(covariance, ridge.is_zero())?.whitening(ridge * unit))
        };
        let maps =
            (0..moments.means.len()).into_par_iter().map(whiten).collect::<Result<_, _>>()?;
        self.problem(moments.samples(), moments.means.clone()).solve(&ByMoments(moments, maps))
    }

    fn checked_ridge<T: Real>(&self) -> Result<T, Error> {
        check::non_negative("the ridge", T::of(self.ridge))?;
        Ok(T::of(self.ridge))
    }

    pub(crate) fn problem<T: Real>(
        &self,
        samples: usize,
        means: Vec<nalgebra::DVector<T>>,
    ) -> Problem<T> {
        Problem { components: self.components, has_ridge: self.ridge > 0.0, samples, means }
    }
}
