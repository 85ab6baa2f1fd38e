use lowrank_linalg::unit_columns;
use nalgebra::DMatrix;
use subspace::Projection;

use crate::Error;

/// One step from pixels towards features.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Stage {
    /// Scales each sample to length 1.
    UnitLength,
    /// Subtracts a mean and projects.
    Project(Projection<f32>),
}

impl Stage {
    pub(crate) fn apply(&self, samples: DMatrix<f32>) -> Result<DMatrix<f32>, Error> {
        Ok(match self {
            Self::UnitLength => unit_columns(samples),
            Self::Project(projection) => projection.transform(&samples)?,
        })
    }
}
