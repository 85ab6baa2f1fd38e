use std::ops::Range;

use lowrank_core::{Input, Real, check};
use lowrank_linalg::scatter;
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::Error;
use crate::views::{check_several, checked_means};

/// The means and covariances of views, gathered batch by batch, for data that do not fit in memory.
///
/// It holds one square of the total number of features. Parts that were gathered apart, on other
/// threads or machines, can be merged. [`Cca::fit_moments`](crate::Cca::fit_moments) solves it.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Moments<T: Real> {
    samples: usize,
    pub(crate) means: Vec<DVector<T>>,
    /// Of the views one above the other: the sum of the centred samples' outer products.
    scatter: DMatrix<T>,
}

impl<T: Real> Moments<T> {
    /// The moments of one batch: two or more views whose columns are the same samples.
    pub fn of<'a>(views: impl IntoIterator<Item: Into<Input<'a, T>>>) -> Result<Self, Error> {
        let views = Input::all(views);
        let views = Input::views(&views);
        Self::about(&views, checked_means(&views)?)
    }

    pub(crate) fn about(
        views: &[DMatrixView<'_, T>],
        means: Vec<DVector<T>>,
    ) -> Result<Self, Error> {
        Ok(Self { samples: views[0].ncols(), scatter: scatter(views, &means)?, means })
    }

    /// Adds another batch of the same views.
    pub fn add<'a>(
        &mut self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
    ) -> Result<(), Error> {
        self.merge(&Self::of(views)?)
    }

    /// Adds the samples that `other` has seen (Chan, Golub and LeVeque, 1979).
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.check()?;
        other.check()?;
        check::size("the number of views", self.means.len(), other.means.len())?;
        for (own, other) in self.means.iter().zip(&other.means) {
            check::size("the length of a sample", own.len(), other.len())?;
        }
        let share = T::of(other.samples as f64 / (self.samples + other.samples) as f64);
        let mut shifts = Vec::new();
        for (own, other) in self.means.iter_mut().zip(&other.means) {
            let shift = other - &*own;
            *own += &shift * share;
            shifts.extend_from_slice(shift.as_slice());
        }
        let shifts = DVector::from_vec(shifts);
        self.scatter += &other.scatter;
        self.scatter.ger(share * T::of(self.samples as f64), &shifts, &shifts, T::one());
        self.samples += other.samples;
        Ok(())
    }

    /// How many samples it has seen.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// Saved moments may have been altered.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let order = self.means.iter().map(DVector::len).sum();
        check_several(self.means.len())?;
        Ok(check::shape("the scatter", (order, order), self.scatter.shape())?)
    }

    /// The covariances of one view's features with another's.
    pub(crate) fn covariance(&self, first: usize, second: usize) -> DMatrix<T> {
        self.scatter.view_range(self.rows(first), self.rows(second))
            / T::of(self.samples as f64 - 1.0)
    }

    fn rows(&self, view: usize) -> Range<usize> {
        let start = self.means[..view].iter().map(DVector::len).sum();
        start..start + self.means[view].len()
    }
}
