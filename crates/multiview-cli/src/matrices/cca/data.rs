use anyhow::Result;
use cca::Study;
use matrix_files::LabelledTable;
use nalgebra::DMatrix;
use serde_json::Value;

use super::covariates::Coding;

/// Views of the same samples, in one order.
pub struct Data {
    pub views: Vec<View>,
    pub covariates: Option<(Coding, DMatrix<f64>)>,
    /// The rows that were left out for their missing cells.
    pub dropped: Vec<String>,
    /// What was made of each table.
    pub inputs: Vec<Value>,
}

pub struct View {
    /// Its place among the fit's views.
    pub place: usize,
    /// Such as `X (genes.csv)`.
    pub name: String,
    pub table: LabelledTable,
}

impl Data {
    pub fn samples(&self) -> usize {
        self.views[0].table.values.ncols()
    }

    pub fn widths(&self) -> Vec<usize> {
        self.views.iter().map(|view| view.table.values.nrows()).collect()
    }

    pub fn covariates(&self) -> Option<&DMatrix<f64>> {
        self.covariates.as_ref().map(|(_, values)| values)
    }

    pub fn study(&self) -> Result<Study<'_, f64>> {
        let study = Study::new(self.views.iter().map(|view| &view.table.values))?;
        Ok(match self.covariates() {
            Some(covariates) => study.with_covariates(covariates)?,
            None => study,
        })
    }
}
