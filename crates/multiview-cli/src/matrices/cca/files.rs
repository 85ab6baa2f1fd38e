//! The files that a run writes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use matrix_files::{LabelledTable, TextColumn, write_table};
use nalgebra::DMatrix;

use super::data::Data;
use super::page;
use super::scored::Scored;
use super::summary::Summary;
use crate::outputs::{Force, Kind, Outputs};
use crate::progress::uninterrupted;

#[derive(clap::Args)]
pub struct Files {
    /// Save X's scores: a row for each sample, and a column for each component
    #[arg(long, value_name = "OUT")]
    x_scores: Option<PathBuf>,
    /// Save Y's scores. Repeat it for later views
    #[arg(long, value_name = "OUT")]
    y_scores: Vec<PathBuf>,
    /// Save X's weights: a row for each of its columns, and a column for each component
    #[arg(long, value_name = "OUT")]
    x_weights: Option<PathBuf>,
    /// Save Y's weights. Repeat it for later views
    #[arg(long, value_name = "OUT")]
    y_weights: Vec<PathBuf>,
    /// Save the correlations of X's columns with its scores
    #[arg(long, value_name = "OUT")]
    x_loadings: Option<PathBuf>,
    /// Save Y's loadings. Repeat it for later views
    #[arg(long, value_name = "OUT")]
    y_loadings: Vec<PathBuf>,
    /// Save the fit, for `--apply`
    #[arg(long, value_name = "FIT")]
    pub save: Option<PathBuf>,
    /// Write an HTML page with the score plots, the correlation circle and the loadings
    #[arg(long, value_name = "PAGE")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Scores,
    Weights,
    Loadings,
}

impl Files {
    /// Each table that is asked for, with its view.
    fn tables(&self) -> impl Iterator<Item = (Part, usize, &PathBuf)> {
        let parts = [
            (Part::Scores, &self.x_scores, &self.y_scores),
            (Part::Weights, &self.x_weights, &self.y_weights),
            (Part::Loadings, &self.x_loadings, &self.y_loadings),
        ];
        parts.into_iter().flat_map(|(part, first, later)| {
            let paths = first.iter().zip(0..).chain(later.iter().zip(1..));
            paths.map(move |(path, view)| (part, view, path))
        })
    }

    /// The views that the outputs need, unless that is all of them.
    pub fn views_to_score(&self) -> Option<Vec<usize>> {
        let views = BTreeSet::from_iter(self.tables().map(|(_, view, _)| view));
        (self.report.is_none() && !views.is_empty()).then(|| views.into_iter().collect())
    }

    pub fn claim(&self, inputs: Vec<PathBuf>, views: usize, has_weights: bool) -> Result<()> {
        let mut outputs = Outputs::new(self.force, inputs);
        for (part, view, path) in self.tables() {
            ensure!(view < views, "there are more outputs than views");
            ensure!(
                has_weights || part != Part::Weights,
                "a kernel puts no weights on the columns: ask for the loadings"
            );
            outputs.claim(path, Kind::Matrix)?;
        }
        self.save.iter().try_for_each(|path| outputs.claim(path, Kind::CcaFit))?;
        self.report.iter().try_for_each(|path| outputs.claim(path, Kind::CcaPage))
    }

    /// All but the saved fit.
    pub fn write(&self, data: &Data, views: &[Scored<'_>], summary: &Summary) -> Result<()> {
        if let Some(path) = &self.report {
            page::write(path, data, views, summary)?;
        }
        for scored in views {
            let input = &scored.view.table;
            for (part, _, path) in self.tables().filter(|&(_, view, _)| view == scored.view.place) {
                let table = match (part, &scored.weights) {
                    (Part::Scores, _) => named(input, input.keys.clone(), scored.scores.clone()),
                    (Part::Weights, Some(weights)) => by_column(input, weights),
                    (Part::Weights, None) => continue,
                    (Part::Loadings, _) => by_column(input, &scored.loadings),
                };
                uninterrupted(|| write_table(path, &table))?;
            }
        }
        Ok(())
    }
}

fn by_column(input: &LabelledTable, values: &DMatrix<f64>) -> LabelledTable {
    let cells = (0..values.nrows()).map(|at| input.column_name(at)).collect();
    let keys = input.column_names.is_some().then(|| TextColumn { name: "column".into(), cells });
    named(input, keys.into_iter().collect(), values.transpose())
}

/// An `input` of bare numbers gives bare numbers.
fn named(input: &LabelledTable, keys: Vec<TextColumn>, values: DMatrix<f64>) -> LabelledTable {
    let has_names = input.column_names.is_some() || !keys.is_empty();
    let names = (1..=values.nrows()).map(|number| format!("component_{number}"));
    LabelledTable { column_names: has_names.then(|| names.collect()), keys, ..values.into() }
}
