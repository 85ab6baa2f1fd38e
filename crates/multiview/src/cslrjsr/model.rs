use lowrank_core::{Error, Input, Real, Report, check};
use lowrank_linalg::{converted, product, transposed, unit_columns};
use nalgebra::DMatrix;

/// How far each variable is from the copy that carries its penalty.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Residuals {
    /// The largest norm of a row of `G_i - L_i`, over the views. No entry is larger.
    pub low_rank: f64,
    /// The largest norm of a row of `G - Z`. No entry is larger.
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CslrjsrModel<T: Real = f64> {
    pub(super) projection: DMatrix<T>,
    pub(super) dictionaries: Vec<DMatrix<T>>,
    pub(super) directions: usize,
    pub(super) residuals: Residuals,
    pub(super) report: Report,
}

impl CslrjsrModel {
    pub(super) fn cast<T: Real>(self) -> CslrjsrModel<T> {
        CslrjsrModel {
            projection: converted(&self.projection),
            dictionaries: self.dictionaries.iter().map(converted).collect(),
            directions: self.directions,
            residuals: self.residuals,
            report: self.report,
        }
    }
}

impl<T: Real> CslrjsrModel<T> {
    /// `P`, with a row for each feature and orthonormal columns.
    pub fn projection(&self) -> &DMatrix<T> {
        &self.projection
    }

    /// Each view's dictionary, in the projected space.
    pub fn dictionaries(&self) -> &[DMatrix<T>] {
        &self.dictionaries
    }

    /// The number of principal directions that it worked in.
    pub fn directions(&self) -> usize {
        self.directions
    }

    /// The three residuals after the last round.
    pub fn residuals(&self) -> &Residuals {
        &self.residuals
    }

    /// The rounds, the stop reason and the objective.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The features `P'x` of samples from any view, each scaled to unit norm first.
    pub fn transform<'a>(&self, samples: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
        let samples = samples.into();
        let samples = samples.view();
        check::size("the number of features", self.projection.nrows(), samples.nrows())?;
        check::finite("the samples", samples)?;
        product(transposed(&self.projection), &unit_columns(samples.into_owned()))
    }
}
