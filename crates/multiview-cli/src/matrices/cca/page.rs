//! Fills the HTML report.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use matrix_files::{listed, write_atomically};
use nalgebra::DMatrix;
use report::{Component, CorrelationPage, MOST_GROUPS, View};

use super::data::Data;
use super::scored::Scored;
use super::summary::Summary;
use crate::outputs::CCA_TITLE;
use crate::progress::uninterrupted;

const COMPONENTS_LISTED: usize = 10;
const COMPONENTS_DRAWN: usize = 2;

pub fn write(path: &Path, data: &Data, views: &[Scored<'_>], summary: &Summary) -> Result<()> {
    let count = summary.components().min(COMPONENTS_DRAWN);
    let shared = mean_scores(views, count);
    let (groups, group_of) = groups(data)?;
    let mut notes = summary.notes.clone();
    if summary.components() > COMPONENTS_LISTED {
        notes.insert(
            0,
            format!(
                "These are the first {COMPONENTS_LISTED} of {} components.",
                summary.components()
            ),
        );
    }
    let page = CorrelationPage {
        title: format!("{CCA_TITLE}{}", listed(data.views.iter().map(|view| &view.name))),
        introduction: summary.introduction.clone(),
        summary: summary.table(COMPONENTS_LISTED),
        notes,
        samples: (0..data.samples()).map(|at| data.views[0].table.row_name(at)).collect(),
        groups,
        group_of,
        views: views.iter().map(|scored| view(scored, &shared)).collect::<Result<_>>()?,
    };
    let html = page.to_html()?;
    Ok(uninterrupted(|| write_atomically(path, |file| file.write_all(html.as_bytes())))?)
}

/// The sum of the views' first scores, each brought to the same spread.
fn mean_scores(views: &[Scored<'_>], count: usize) -> DMatrix<f64> {
    let mut sum = DMatrix::zeros(count, views[0].scores.ncols());
    for Scored { scores, .. } in views {
        for (mut sum, own) in sum.row_iter_mut().zip(scores.row_iter()) {
            let centred = own.add_scalar(-own.mean());
            sum += centred.try_normalize(0.0).unwrap_or(centred);
        }
    }
    sum
}

fn view(scored: &Scored<'_>, shared: &DMatrix<f64>) -> Result<View> {
    let shared_loadings = cca::loadings(scored.residuals.view(), shared)?;
    let component = |at: usize| {
        let column = |matrix: &DMatrix<f64>| matrix.column(at).iter().copied().collect();
        Component {
            scores: scored.scores.row(at).iter().copied().collect(),
            loadings: column(&scored.loadings),
            shared_loadings: column(&shared_loadings),
            weights: scored.weights.as_ref().map(column),
        }
    };
    let table = &scored.view.table;
    Ok(View {
        name: scored.view.name.clone(),
        features: (0..table.values.nrows()).map(|at| table.column_name(at)).collect(),
        components: (0..shared.nrows()).map(component).collect(),
    })
}

/// The groups of `--colour-by`, and each sample's place among them.
pub fn groups(data: &Data) -> Result<(Vec<String>, Vec<usize>)> {
    let labels = &data.views[0].table.labels;
    ensure!(labels.len() <= 1, "--colour-by takes one column");
    let cells = || labels.iter().flat_map(|label| &label.cells);
    let groups = Vec::from_iter(BTreeSet::from_iter(cells()));
    ensure!(
        groups.len() <= MOST_GROUPS,
        "--colour-by can show {MOST_GROUPS} groups, and its column has {}",
        groups.len()
    );
    let group_of = cells().map(|cell| groups.partition_point(|&group| group < cell)).collect();
    let name = |group: &String| if group.is_empty() { "(missing)".into() } else { group.clone() };
    Ok((groups.into_iter().map(name).collect(), group_of))
}
