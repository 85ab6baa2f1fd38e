use lowrank_core::{Input, Real, Report, Stopping};
use lowrank_linalg::Svd;
use nalgebra::DMatrix;

use crate::loss::Loss;
use crate::new_samples::Splitter;
use crate::{Error, Parts};

/// A fitted [`Pcp`](crate::Pcp).
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Decomposition<T: Real> {
    pub(crate) parts: Parts<T>,
    pub(crate) factors: Svd<T>,
    pub(crate) report: Report,
    pub(crate) loss: Loss<T>,
    pub(crate) stopping: Stopping,
}

impl<T: Real> Decomposition<T> {
    /// `L`.
    pub fn low_rank(&self) -> &DMatrix<T> {
        &self.parts.low_rank
    }

    /// `S`.
    pub fn sparse(&self) -> &DMatrix<T> {
        &self.parts.sparse
    }

    /// The thin SVD of `L`. Its left vectors are the robust principal directions.
    pub fn factors(&self) -> &Svd<T> {
        &self.factors
    }

    /// The rank of `L`.
    pub fn rank(&self) -> usize {
        self.factors.values.len()
    }

    /// The rounds, the reason for stopping, the residual, the objective and the duality gap.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Both parts, without a copy.
    pub fn into_parts(self) -> Parts<T> {
        self.parts
    }

    /// Splits new columns, each by itself, as if it had been one more column of the fitted
    /// matrix. Its low-rank part lies in the span of the fitted one. With
    /// [`Outliers::None`](crate::Outliers::None), that part is the least-squares fit in the span.
    #[doc(alias = "transform")]
    pub fn split<'a>(&self, samples: impl Into<Input<'a, T>>) -> Result<Parts<T>, Error> {
        self.splitter().split(samples.into().view(), None)
    }

    /// The same for columns of which only the `observed` entries are known.
    pub fn split_masked<'a, 'm>(
        &self,
        samples: impl Into<Input<'a, T>>,
        observed: impl Into<Input<'m, bool>>,
    ) -> Result<Parts<T>, Error> {
        self.splitter().split(samples.into().view(), Some(observed.into().view()))
    }

    fn splitter(&self) -> Splitter<'_, T> {
        Splitter { factors: &self.factors, loss: self.loss, stopping: self.stopping }
    }
}
