//! The means and covariances of views, in a form that no choice of units can overflow.

use std::ops::Range;

use lowrank_core::{Error, Place, Real, check, memory};
use lowrank_linalg::{column_mean, converted, row_norms, scale_rows, scatter};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::views::{batches, check_several, checked_means, inverses, subtracted};

#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Summary {
    pub samples: usize,
    pub means: Vec<DVector<f64>>,
    /// Of each centred feature, with the views one above the other.
    norms: Vec<f64>,
    /// Between all features. A constant one has zeros.
    correlations: DMatrix<f64>,
}

impl Summary {
    /// To the accuracy of `f64`, whatever the views' precision.
    pub fn of<T: Real>(views: &[DMatrixView<'_, T>]) -> Result<Self, Error> {
        let means = checked_means(views)?;
        if size_of::<T>() == size_of::<f64>()
            && let Some(summary) = Self::quick(views, &means)?
        {
            return Ok(summary);
        }
        let of_batch = |batch: Range<usize>| {
            let own = views.iter().zip(&means);
            Self::of_any_scale(
                own.map(|(view, mean)| subtracted(view.columns_range(batch.clone()), mean))
                    .collect(),
            )
        };
        let mut summary = Self::merged(batches(views[0].ncols()).map(of_batch))?;
        summary.means.iter_mut().zip(&means).for_each(|(rest, mean)| *rest += mean.map(T::as_f64));
        Ok(summary)
    }

    /// In the views' own precision. It declines if a feature's variance is near the end of that
    /// precision's range, or is so small that the rounding of its mean adds to it.
    pub fn quick<T: Real>(
        views: &[DMatrixView<'_, T>],
        means: &[DVector<T>],
    ) -> Result<Option<Self>, Error> {
        let (scatter, samples) = (checked_scatter(views, means)?, views[0].ncols());
        let (epsilon, least) = (T::EPSILON.as_f64(), T::MIN_POSITIVE.sqrt().as_f64());
        let is_sound = |(at, mean): (usize, &T)| {
            let variance = scatter[(at, at)].as_f64() / samples as f64;
            least.max(epsilon * mean.as_f64().powi(2)) < variance && variance < least.recip()
        };
        if !means.iter().flat_map(DVector::as_slice).enumerate().all(is_sound) {
            return Ok(None);
        }
        let means = means.iter().map(|mean| mean.map(T::as_f64)).collect();
        Ok(Some(Self::of_scatter(samples, means, converted(&scatter))))
    }

    /// Scales each feature to unit norm before anything is squared.
    fn of_any_scale(views: Vec<DMatrix<f64>>) -> Result<Self, Error> {
        let (mut units, mut scaled) = (Vec::new(), Vec::new());
        for (at, view) in views.into_iter().enumerate() {
            let norms = row_norms(&view);
            scaled.push(scale_rows(view, &inverses(&norms, at)?));
            units.extend(norms);
        }
        let views = Vec::from_iter(scaled.iter().map(DMatrixView::from));
        let means = scaled.iter().map(column_mean).collect::<Result<Vec<_>, _>>()?;
        let scatter = checked_scatter(&views, &means)?;
        let mut summary = Self::of_scatter(views[0].ncols(), means, scatter);
        let means = summary.means.iter_mut().flat_map(DVector::as_mut_slice);
        for ((mean, norm), unit) in means.zip(&mut summary.norms).zip(units) {
            (*mean, *norm) = (*mean * unit, *norm * unit);
        }
        Ok(summary)
    }

    fn of_scatter(samples: usize, means: Vec<DVector<f64>>, scatter: DMatrix<f64>) -> Self {
        let norms = Vec::from_iter((0..scatter.nrows()).map(|at| scatter[(at, at)].sqrt()));
        let factors = Vec::from_iter(norms.iter().map(|&norm| share(1.0, norm)));
        Self { samples, means, norms, correlations: scale_both_sides(scatter, &factors) }
    }

    /// The summary of all the `parts`, of which there must be one.
    pub fn merged(mut parts: impl Iterator<Item = Result<Self, Error>>) -> Result<Self, Error> {
        let mut whole = parts.next().unwrap_or(Err(Error::NoVariance(0)))?;
        parts.try_for_each(|part| whole.merge(&part?))?;
        Ok(whole)
    }

    /// The scatters add up, with one more term for the shift between the means.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.check()?;
        other.check()?;
        check::size("the number of views", self.means.len(), other.means.len())?;
        for (own, other) in self.means.iter().zip(&other.means) {
            check::size("the number of features", own.len(), other.len())?;
        }
        let weight = other.samples as f64 / (self.samples as f64 + other.samples as f64);
        let means = self.means.iter_mut().flat_map(DVector::as_mut_slice);
        let other_means = other.means.iter().flat_map(DVector::as_slice);
        // For each feature, what each of the three terms has of its new norm.
        let mut shares = Vec::new();
        for (at, (mean, other_mean)) in means.zip(other_means).enumerate() {
            let shift = other_mean - *mean;
            let terms =
                [self.norms[at], other.norms[at], shift * (weight * self.samples as f64).sqrt()];
            *mean += shift * weight;
            self.norms[at] = terms.into_iter().fold(0.0, f64::hypot);
            shares.push(terms.map(|term| share(term, self.norms[at])));
        }
        let columns = self.correlations.as_mut_slice().chunks_exact_mut(shares.len());
        let other_columns = other.correlations.as_slice().chunks_exact(shares.len());
        for ((own, other), a) in columns.zip(other_columns).zip(&shares) {
            for ((own, other), b) in own.iter_mut().zip(other).zip(&shares) {
                *own = a[0] * b[0] * *own + a[1] * b[1] * other + a[2] * b[2];
            }
        }
        self.samples = self.samples.saturating_add(other.samples);
        Ok(())
    }

    /// A saved summary may have been altered.
    pub fn check(&self) -> Result<(), Error> {
        let order = self.means.iter().map(DVector::len).sum();
        check_several(self.means.len())?;
        self.means
            .iter()
            .try_for_each(|mean| check::count("the number of features", mean.len()))?;
        check::size("the number of norms", order, self.norms.len())?;
        Ok(check::shape("the correlations", (order, order), self.correlations.shape())?)
    }

    /// Of one view's features with another's.
    pub fn correlations(&self, first: usize, second: usize) -> DMatrixView<'_, f64> {
        self.correlations.view_range(self.rows(first), self.rows(second))
    }

    /// Each feature's standard deviation, over the root of the view's mean variance. Once they
    /// are standardised, that is 1 for all that vary.
    pub fn relative_deviations(&self, view: usize, standardise: bool) -> Result<Vec<f64>, Error> {
        let norms = &self.norms[self.rows(view)];
        let unit = lowrank_linalg::l2_norm(norms) / (norms.len() as f64).sqrt();
        if !unit.is_finite() {
            return Err(Error::OutOfRange(Place::View(view)));
        } else if unit == 0.0 {
            return Err(Error::NoVariance(view));
        }
        Ok(norms.iter().map(|&norm| share(norm, if standardise { norm } else { unit })).collect())
    }

    /// Turns weights on a view's standardised features into weights on its own.
    pub fn unstandardised(&self, view: usize, weights: DMatrix<f64>) -> DMatrix<f64> {
        let root = (self.samples as f64 - 1.0).sqrt();
        let factors = self.norms[self.rows(view)].iter().map(|&norm| share(root, norm));
        scale_rows(weights, &Vec::from_iter(factors))
    }

    fn rows(&self, view: usize) -> Range<usize> {
        let start = self.means[..view].iter().map(DVector::len).sum();
        start..start + self.means[view].len()
    }
}

fn checked_scatter<T: Real>(
    views: &[DMatrixView<'_, T>],
    means: &[DVector<T>],
) -> Result<DMatrix<T>, Error> {
    let order: usize = means.iter().map(DVector::len).sum();
    memory::check::<f64>(order.saturating_pow(2).saturating_mul(3))?;
    scatter(views, means)
}

/// `diag(factors) A diag(factors)`.
pub(crate) fn scale_both_sides(mut matrix: DMatrix<f64>, factors: &[f64]) -> DMatrix<f64> {
    for (column, own) in matrix.as_mut_slice().chunks_exact_mut(factors.len()).zip(factors) {
        column.iter_mut().zip(factors).for_each(|(entry, other)| *entry *= own * other);
    }
    matrix
}

/// `part / whole`, or 0 if the whole is.
fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}
