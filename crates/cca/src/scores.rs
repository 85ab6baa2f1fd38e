//! A model's scores, and what they correlate with.

use lowrank_core::{Error, Input, Real, check};
use lowrank_linalg::{Projection, column_mean, converted, product, scale_rows, unit_columns};
use nalgebra::{DMatrix, DMatrixView};

use crate::CcaModel;
use crate::components::cosines;
use crate::model::cast;
use crate::views::{centred, checked_means, pairs, unit_scales};

/// A view's way from samples to scores.
pub trait ViewMap<T: Real> {
    /// A row for each component, and a column for each of the `samples`.
    fn scores(&self, samples: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error>;
}

impl<T: Real> ViewMap<T> for Projection<T> {
    fn scores(&self, samples: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        self.transform(samples)
    }
}

impl<T: Real, Map: ViewMap<T>> CcaModel<T, Map> {
    /// Each component's correlation on two views of new samples. It is negative where the relation
    /// that was fitted is reversed, and 0 where the scores do not vary.
    pub fn score<'x, 'y>(
        &self,
        x: impl Into<Input<'x, T>>,
        y: impl Into<Input<'y, T>>,
    ) -> Result<Vec<T>, Error> {
        self.score_all(&[x.into().view(), y.into().view()])
    }

    /// Like [`score`](Self::score) for any number of views: the mean over their pairs.
    pub fn score_views<'a>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
    ) -> Result<Vec<T>, Error> {
        self.score_all(&Input::views(&Input::all(views)))
    }

    fn score_all(&self, views: &[DMatrixView<'_, T>]) -> Result<Vec<T>, Error> {
        check::size("the number of views", self.views().count(), views.len())?;
        checked_means(views)?;
        let scores =
            self.views().zip(views).map(|(map, &view)| deviations(map.scores(view)?.as_view()));
        Ok(cast(&mean_cosines(&scores.collect::<Result<Vec<_>, _>>()?)?))
    }

    /// The correlation of each feature (row) of a `view` with each of its scores (column), over
    /// these `samples`. A feature that does not vary has 0.
    pub fn loadings<'a>(
        &self,
        view: usize,
        samples: impl Into<Input<'a, T>>,
    ) -> Result<DMatrix<T>, Error> {
        let (map, samples) = (self.view(view)?, samples.into());
        check::data("the samples", samples.view())?;
        correlate(view, samples.view(), map.scores(samples.view())?.as_view())
    }
}

/// The correlation of each of the `samples`' features (row) with each of their `scores` (column).
/// With another view's scores, these are the cross-loadings.
pub fn loadings<'a, 'b, T: Real>(
    samples: impl Into<Input<'a, T>>,
    scores: impl Into<Input<'b, T>>,
) -> Result<DMatrix<T>, Error> {
    let (samples, scores) = (samples.into(), scores.into());
    check::data("the samples", samples.view())?;
    check::data("the scores", scores.view())?;
    check::size("the number of scored samples", samples.view().ncols(), scores.view().ncols())?;
    correlate(0, samples.view(), scores.view())
}

fn correlate<T: Real>(
    view: usize,
    samples: DMatrixView<'_, T>,
    scores: DMatrixView<'_, T>,
) -> Result<DMatrix<T>, Error> {
    let features: DMatrix<T> = centred(samples, &column_mean(samples)?)?;
    let scales = unit_scales(&features, true, view)?;
    let scores: DMatrix<T> = converted(&unit_columns(deviations(scores)?.transpose()));
    product(&scale_rows(features, &scales), &scores)
}

/// The `scores` less their means.
pub(crate) fn deviations<T: Real>(scores: DMatrixView<'_, T>) -> Result<DMatrix<f64>, Error> {
    centred(scores, &column_mean(scores)?)
}

/// For each component (row), the mean over the pairs of views of the cosine between their scores.
pub(crate) fn mean_cosines(scores: &[DMatrix<f64>]) -> Result<Vec<f64>, Error> {
    let (mut means, count) = (vec![0.0; scores[0].nrows()], pairs(scores.len()).count() as f64);
    for (first, second) in pairs(scores.len()) {
        check::shape("a view's scores", scores[first].shape(), scores[second].shape())?;
        let own = cosines(scores[first].transpose(), scores[second].transpose());
        means.iter_mut().zip(own).for_each(|(mean, own)| *mean += own.clamp(-1.0, 1.0) / count);
    }
    Ok(means)
}
