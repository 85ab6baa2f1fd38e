use lowrank_core::{Input, Real, Report, Run, check, unobserved};
use lowrank_linalg::Svd;
use nalgebra::DMatrix;

use crate::Error;
use crate::pursuit::{Pursuit, Schedule};
use crate::remainder::Data;
use crate::steps::WithinFactors;

/// Two matrices that add up to the observed entries, apart from any noise that was declared.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Parts<T: Real> {
    /// `L`, which also fills in the hidden entries.
    pub low_rank: DMatrix<T>,
    /// `S`: the outliers. Its other entries are exactly zero.
    pub sparse: DMatrix<T>,
}

/// A fitted [`Pcp`](crate::Pcp).
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Decomposition<T: Real> {
    pub(crate) parts: Parts<T>,
    pub(crate) factors: Svd<T>,
    pub(crate) report: Report,
    pub(crate) schedule: Schedule<T>,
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

    /// The rounds, the stop reason, the residual and the objective.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Both parts, without a copy.
    pub fn into_parts(self) -> Parts<T> {
        self.parts
    }

    /// Splits new columns, each by itself, as if it had been one more column of the fitted
    /// matrix. Its low-rank part lies in the span of the fitted one.
    pub fn split<'a>(&self, samples: impl Into<Input<'a, T>>) -> Result<Parts<T>, Error> {
        self.split_data(&Data::new(samples.into().view(), None)?)
    }

    /// The same for columns of which only the `observed` entries are known.
    pub fn split_masked<'a, 'm>(
        &self,
        samples: impl Into<Input<'a, T>>,
        observed: impl Into<Input<'m, bool>>,
    ) -> Result<Parts<T>, Error> {
        self.split_data(&Data::new(samples.into().view(), Some(observed.into().view()))?)
    }

    fn split_data(&self, data: &Data<'_, T>) -> Result<Parts<T>, Error> {
        check::size("the length of a sample", self.factors.left.nrows(), data.values().nrows())?;
        let step = WithinFactors { factors: &self.factors, coordinates: DMatrix::zeros(0, 0) };
        let schedule = Schedule { first_multiplier: T::zero(), ..self.schedule };
        let mut pursuit = Pursuit::new(data, step, schedule);
        let report = schedule.stopping.iterate(&mut pursuit, unobserved)?;
        Ok(Run::new(pursuit.finish().0, report).converged()?)
    }
}
