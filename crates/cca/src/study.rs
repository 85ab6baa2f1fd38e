use lowrank_core::{Error, Input, Real};
use nalgebra::DMatrixView;

use crate::covariates::{Design, Regression, check_covariates};
use crate::views::{checked_means, selected};

/// Two or more views of the same samples, and any covariates whose linear effect is to be taken
/// out of every view.
#[doc(alias("partial", "confounds"))]
#[derive(Debug, Clone)]
pub struct Study<'a, T: Real> {
    views: Vec<Input<'a, T>>,
    covariates: Option<Input<'a, T>>,
}

impl<'a, T: Real> Study<'a, T> {
    /// The `views`' columns are the same samples in the same order.
    pub fn new(views: impl IntoIterator<Item: Into<Input<'a, T>>>) -> Result<Self, Error> {
        let views = Input::all(views);
        checked_means(&Input::views(&views))?;
        Ok(Self { views, covariates: None })
    }

    /// The `covariates` have a column for each sample. A constant is always taken out with them.
    pub fn with_covariates(self, covariates: impl Into<Input<'a, T>>) -> Result<Self, Error> {
        let covariates = covariates.into();
        check_covariates(covariates.view(), self.samples())?;
        Ok(Self { covariates: Some(covariates), ..self })
    }

    /// How many samples it has.
    pub fn samples(&self) -> usize {
        self.views[0].view().ncols()
    }

    pub(crate) fn views(&self) -> Vec<DMatrixView<'_, T>> {
        Input::views(&self.views)
    }

    pub(crate) fn covariates(&self) -> Option<DMatrixView<'_, T>> {
        self.covariates.as_ref().map(Input::view)
    }

    pub(crate) fn design(&self) -> Result<Option<Design>, Error> {
        self.covariates().map(Design::new).transpose()
    }

    /// A copy of some `samples`.
    pub(crate) fn select(&self, samples: &[usize]) -> Self {
        let select = |all: &Input<'_, T>| Input::from(selected::<T, T>(all.view(), samples));
        Self {
            views: self.views.iter().map(select).collect(),
            covariates: self.covariates.as_ref().map(select),
        }
    }

    /// The views without the covariates' effect.
    pub(crate) fn adjusted(&self, residuals: Residuals) -> Result<Adjusted<'_, T>, Error> {
        let (Some(design), Some(covariates)) = (self.design()?, self.covariates()) else {
            return Ok(Adjusted { views: Input::all(self.views()), regressions: Vec::new() });
        };
        let (mut views, mut regressions) = (Vec::new(), Vec::new());
        for view in self.views() {
            let regression = design.regress(view)?;
            let plain = regression.residuals(view, covariates)?;
            views.push(Input::from(match residuals {
                Residuals::Plain => plain,
                Residuals::Uncorrelated => design.decorrelate(plain.as_view())?,
            }));
            regressions.push(regression);
        }
        Ok(Adjusted { views, regressions })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Residuals {
    /// One for each sample.
    Plain,
    /// As [`Design::decorrelate`] gives them.
    Uncorrelated,
}

pub(crate) struct Adjusted<'a, T: Real> {
    pub views: Vec<Input<'a, T>>,
    /// One for each view, or none without covariates.
    pub regressions: Vec<Regression<T>>,
}
