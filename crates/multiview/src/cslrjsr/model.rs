use lowrank_core::{Input, Report, check};
use lowrank_linalg::{product, transposed, unit_columns};
use nalgebra::DMatrix;

use lowrank_core::Error;

/// How far each variable is from the copy that carries its penalty.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Residuals {
    /// The longest row of `G_i - L_i`, over the views. No entry is larger.
    pub low_rank: f64,
    /// The longest row of `G - Z`. No entry is larger.
    pub joint: f64,
    /// The largest entry of `P - W`, in the coordinates of the samples' principal directions.
    pub projection: f64,
}

impl Residuals {
    /// The one that the tolerance applies to.
    pub fn largest(&self) -> f64 {
        self.low_rank.max(self.joint).max(self.projection)
    }
}

/// A fitted [`Cslrjsr`](super::Cslrjsr).
#[derive(Debug, Clone, PartialEq)]
pub struct CslrjsrModel {
    pub(super) projection: DMatrix<f64>,
    pub(super) dictionaries: Vec<DMatrix<f64>>,
    pub(super) residuals: Residuals,
    pub(super) report: Report,
}

impl CslrjsrModel {
    /// `P`, with a row for each pixel and orthonormal columns.
    pub fn projection(&self) -> &DMatrix<f64> {
        &self.projection
    }

    /// Each view's dictionary, in the projected space.
    pub fn dictionaries(&self) -> &[DMatrix<f64>] {
        &self.dictionaries
    }

    /// The three residuals after the last round.
    pub fn residuals(&self) -> &Residuals {
        &self.residuals
    }

    /// The rounds, the stop reason and the objective.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The features `P'x` of samples from any view, each scaled to unit length first.
    pub fn transform<'a>(&self, samples: impl Into<Input<'a, f64>>) -> Result<DMatrix<f64>, Error> {
        let samples = samples.into();
        let samples = samples.view();
        check::size("the length of a sample", self.projection.nrows(), samples.nrows())?;
        check::finite("the samples", samples)?;
        Ok(product(transposed(&self.projection), &unit_columns(samples.into_owned()))?)
    }
}
