use lowrank_core::{Error, Input, Real, check};
use lowrank_linalg::Projection;
use nalgebra::{DMatrix, DMatrixView};

use crate::covariates::Regression;
use crate::{CcaModel, KernelMap, Study, ViewMap};

/// A [`Form`](crate::Form) that was fitted to a [`Study`]: its model, and the covariates' effect.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fit<T: Real> {
    pub(crate) model: CcaModel<T, AnyMap<T>>,
    pub(crate) ridge: f64,
    /// One for each view, or none without covariates.
    pub(crate) regressions: Vec<Regression<T>>,
}

/// A view's map in any form of CCA.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum AnyMap<T: Real> {
    /// Weights on the features.
    Linear(Projection<T>),
    /// Weights on a kernel's values.
    Kernel(KernelMap<T>),
}

impl<T: Real> ViewMap<T> for AnyMap<T> {
    fn scores(&self, samples: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        match self {
            Self::Linear(map) => map.scores(samples),
            Self::Kernel(map) => map.scores(samples),
        }
    }
}

impl<T: Real> Fit<T> {
    /// The model of the [`residuals`](Self::residuals). Its correlations are partial ones, and its
    /// tests allow for the covariates' degrees of freedom.
    pub fn model(&self) -> &CcaModel<T, AnyMap<T>> {
        &self.model
    }

    /// The ridge that was given or chosen. Sparse CCA has none.
    pub fn ridge(&self) -> f64 {
        self.ridge
    }

    /// Any `samples` of a `view`, less the fitted effect of their `covariates`. Those are needed
    /// if the study had some, and are refused if not.
    pub fn residuals<'a>(
        &self,
        view: usize,
        samples: impl Into<Input<'a, T>>,
        covariates: Option<Input<'_, T>>,
    ) -> Result<Input<'a, T>, Error> {
        self.model.view(view)?;
        match (self.regressions.get(view), covariates) {
            (None, None) => Ok(samples.into()),
            (Some(regression), Some(covariates)) => {
                Ok(regression.residuals(samples.into().view(), covariates.view())?.into())
            }
            (_, given) => {
                let value = given.map_or(0, |it| it.view().nrows()) as f64;
                Err(check::InputError::Parameter {
                    name: "the number of covariates",
                    range: "that of the fit",
                    value,
                }
                .into())
            }
        }
    }

    /// The scores of any `samples` of a `view`, given their `covariates`.
    pub fn transform<'a>(
        &self,
        view: usize,
        samples: impl Into<Input<'a, T>>,
        covariates: Option<Input<'_, T>>,
    ) -> Result<DMatrix<T>, Error> {
        self.model.view(view)?.scores(self.residuals(view, samples, covariates)?.view())
    }

    /// Each component's correlation on new samples, as [`CcaModel::score`] gives it.
    pub fn score(&self, study: &Study<'_, T>) -> Result<Vec<T>, Error> {
        let covariates = || study.covariates().map(Input::from);
        let own = |(view, samples)| self.residuals(view, samples, covariates());
        let views = study.views().into_iter().enumerate().map(own);
        self.model.score_views(views.collect::<Result<Vec<_>, _>>()?)
    }
}
