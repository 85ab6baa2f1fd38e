//! Each view's scores, weights and loadings.

use anyhow::{Context, Result};
use cca::{AnyMap, Fit, Input, ViewMap};
use nalgebra::DMatrix;

use super::data::{Data, View};

pub struct Scored<'a> {
    pub view: &'a View,
    /// The view's values without the covariates' effect.
    pub residuals: Input<'a, f64>,
    /// Components by samples.
    pub scores: DMatrix<f64>,
    /// Columns by components, like the `loadings`. A kernel has none.
    pub weights: Option<DMatrix<f64>>,
    pub loadings: DMatrix<f64>,
}

impl<'a> Scored<'a> {
    pub fn all(fit: &Fit<f64>, data: &'a Data) -> Result<Vec<Self>> {
        data.views
            .iter()
            .map(|view| Self::new(fit, data, view).with_context(|| view.name.clone()))
            .collect()
    }

    fn new(fit: &Fit<f64>, data: &Data, view: &'a View) -> Result<Self> {
        let map = fit.model().views().nth(view.place).context("the fit lacks this view")?;
        let residuals =
            fit.residuals(view.place, &view.table.values, data.covariates().map(Input::from))?;
        let scores = map.scores(residuals.view())?;
        let weights = if let AnyMap::Linear(map) = map { Some(map.basis.clone()) } else { None };
        Ok(Self {
            view,
            loadings: cca::loadings(residuals.view(), &scores)?,
            residuals,
            scores,
            weights,
        })
    }

    /// The columns that have a weight in this `component`, by the size of their loadings.
    pub fn strongest(&self, component: usize) -> Vec<usize> {
        let is_used =
            |&at: &usize| self.weights.as_ref().is_none_or(|all| all[(at, component)] != 0.0);
        let size = |at: usize| self.loadings[(at, component)].abs();
        let mut columns = Vec::from_iter((0..self.loadings.nrows()).filter(is_used));
        columns.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        columns
    }
}
