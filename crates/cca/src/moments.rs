use std::marker::PhantomData;

use lowrank_core::{Error, Input, Real};

use crate::summary::Summary;

/// The means and covariances of views, gathered batch by batch, for data that do not fit in memory.
///
/// It holds one square of the total number of features, in `f64` whatever the samples' precision.
/// Parts that were gathered apart, on other threads or machines, can be merged.
/// [`Cca::fit_moments`](crate::Cca::fit_moments) solves it.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Moments<T: Real> {
    pub(crate) summary: Summary,
    precision: PhantomData<T>,
}

impl<T: Real> Moments<T> {
    /// The moments of one batch: two or more views whose columns are the same samples.
    pub fn of<'a>(views: impl IntoIterator<Item: Into<Input<'a, T>>>) -> Result<Self, Error> {
        let summary = Summary::of(&Input::views(&Input::all(views)))?;
        Ok(Self { summary, precision: PhantomData })
    }

    /// Adds another batch of the same views.
    #[doc(alias = "partial_fit")]
    pub fn add<'a>(
        &mut self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
    ) -> Result<(), Error> {
        self.merge(&Self::of(views)?)
    }

    /// Adds the samples that `other` has seen (Chan, Golub and LeVeque, 1979).
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.summary.merge(&other.summary)
    }

    /// How many samples it has seen.
    pub fn samples(&self) -> usize {
        self.summary.samples
    }
}
