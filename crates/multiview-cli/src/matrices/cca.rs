use std::num::ParseFloatError;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use cca::{Cca, CcaModel, Error, RidgeSearch};
use matrix_files::write_matrix;
use nalgebra::DMatrix;
use report::Table;
use serde_json::json;

use super::{Request, TableFlags};
use crate::answer::Answer;
use crate::outputs::{Force, Kind, Outputs};
use crate::progress::{uninterrupted, watch};

#[derive(clap::Args)]
pub struct Correlate {
    /// Two or more views, X first, in CSV, npy, npz or MAT. Their rows are the same samples
    #[arg(num_args = 2.., required = true)]
    views: Vec<PathBuf>,
    /// How many components [default: as many as the smallest rank, or 1 with `--ridge auto`]
    #[arg(long, value_name = "K")]
    components: Option<usize>,
    /// The ridge, as a multiple of the mean variance of a view's columns, or `auto` to cross-validate
    #[arg(long, value_name = "R", default_value = "0", value_parser = Ridge::parse, allow_negative_numbers = true)]
    ridge: Ridge,
    /// Test whether each component and the later ones are more than chance
    #[arg(long)]
    p_values: bool,
    #[command(flatten)]
    columns: TableFlags,
    /// Save X's weights: a row for each of its columns, and a column for each component
    #[arg(long, value_name = "OUT")]
    x_weights: Option<PathBuf>,
    /// Save Y's weights. Repeat it for later views
    #[arg(long, value_name = "OUT")]
    y_weights: Vec<PathBuf>,
    /// Save X's scores: a row for each sample, and a column for each component
    #[arg(long, value_name = "OUT")]
    x_scores: Option<PathBuf>,
    /// Save Y's scores. Repeat it for later views
    #[arg(long, value_name = "OUT")]
    y_scores: Vec<PathBuf>,
    #[command(flatten)]
    force: Force,
}

#[derive(Clone, Copy)]
enum Ridge {
    Given(f64),
    Auto,
}

impl Ridge {
    fn parse(text: &str) -> Result<Self, ParseFloatError> {
        if text.eq_ignore_ascii_case("auto") {
            Ok(Self::Auto)
        } else {
            text.parse().map(Self::Given)
        }
    }
}

impl Correlate {
    pub fn run(self) -> Result<Answer> {
        let (weights, scores) =
            (by_view(&self.x_weights, &self.y_weights), by_view(&self.x_scores, &self.y_scores));
        ensure!(
            weights.len().max(scores.len()) <= self.views.len(),
            "there are more outputs than views"
        );
        self.columns.check(&self.views)?;
        let mut outputs = Outputs::new(self.force, self.views.clone());
        weights
            .iter()
            .chain(&scores)
            .flatten()
            .try_for_each(|path| outputs.claim(path, Kind::Matrix))?;
        let requests = Vec::from_iter(self.views.iter().map(|path| Request::new(path)));
        let views = self.columns.read_matched(&requests)?.into_iter().map(|table| table.values);
        let (views, start) = (views.collect::<Vec<_>>(), Instant::now());
        let (model, ridge) = watch("cca", |_| self.fit(&views))?;
        let mut answer = self.describe(&model, &views, ridge)?;
        answer.json["fit_seconds"] = start.elapsed().as_secs_f64().into();

        for (at, (map, samples)) in model.views().zip(&views).enumerate() {
            if let Some(Some(path)) = weights.get(at) {
                uninterrupted(|| write_matrix(path, &map.basis.transpose()))?;
            }
            if let Some(Some(path)) = scores.get(at) {
                let scores = map.transform(samples)?;
                uninterrupted(|| write_matrix(path, &scores))?;
            }
        }
        Ok(answer)
    }

    fn fit(&self, views: &[DMatrix<f64>]) -> Result<(CcaModel<f64>, f64)> {
        let names: Vec<_> = self.views.iter().map(|path| path.to_string_lossy()).collect();
        free_memory::check(working_bytes(views)).context(names.join(" and "))?;
        let fitted = match self.ridge {
            Ridge::Given(ridge) => Cca { components: self.components, ridge, ..Cca::default() }
                .fit_views(views)
                .map(|model| (model, ridge)),
            Ridge::Auto => {
                ensure!(views.len() == 2, "--ridge auto takes two views: give a number");
                let search = RidgeSearch::new(self.components.unwrap_or(1));
                search.fit(&views[0], &views[1]).map(|choice| (choice.model, choice.ridge))
            }
        };
        fitted.map_err(|error| match error {
            Error::NeedsRidge { .. } => anyhow!("{error}. Try --ridge 0.1, or --ridge auto"),
            _ => anyhow!("{}: {error}", names.join(" and ")),
        })
    }

    fn describe(
        &self,
        model: &CcaModel<f64>,
        views: &[DMatrix<f64>],
        ridge: f64,
    ) -> Result<Answer> {
        let (samples, features) =
            (views[0].ncols(), Vec::from_iter(views.iter().map(DMatrix::nrows)));
        let mut json = json!({
            "correlations": model.correlations(),
            "objectives": model.objectives(),
            "ridge": ridge,
            "samples": samples,
            "features": features,
        });
        let fixed = |values: &[f64]| values.iter().map(|value| format!("{value:.6}")).collect();
        let mut columns: Vec<(&str, Vec<String>)> =
            vec![("correlation", fixed(model.correlations()))];
        if ridge > 0.0 {
            columns.push(("with the ridge", fixed(model.objectives())));
        }
        if self.p_values {
            let tests = model.significance()?;
            let (lambdas, p_values): (Vec<_>, Vec<_>) =
                tests.iter().map(|test| (test.lambda, test.p_value)).unzip();
            columns.push(("Wilks' lambda", fixed(&lambdas)));
            columns.push(("p", p_values.iter().map(|p| format!("{p:.2e}")).collect()));
            (json["wilks_lambda"], json["p_values"]) = (lambdas.into(), p_values.into());
        }
        let mut table =
            Table::new(["component"].into_iter().chain(columns.iter().map(|column| column.0)));
        for at in 0..model.correlations().len() {
            table.push(
                [&(at + 1).to_string()]
                    .into_iter()
                    .chain(columns.iter().map(|column| &column.1[at])),
            );
        }
        let widths = features.iter().map(usize::to_string).collect::<Vec<_>>().join(" and ");
        Ok(Answer {
            text: format!(
                "{samples} samples, with {widths} columns. The ridge is {ridge}.\n\n{table}"
            ),
            json,
        })
    }
}

/// About the memory that a fit takes beside its views. It works on the square of the short side,
/// and with more features than samples on copies of the views too.
fn working_bytes(views: &[DMatrix<f64>]) -> usize {
    let (features, samples) = (views.iter().map(DMatrix::nrows).sum::<usize>(), views[0].ncols());
    let copies = if features > samples { 2 * features * samples } else { 0 };
    (4 * features.min(samples).pow(2) + copies) * size_of::<f64>()
}

fn by_view<'a>(first: &'a Option<PathBuf>, later: &'a [PathBuf]) -> Vec<Option<&'a PathBuf>> {
    [first.as_ref()].into_iter().chain(later.iter().map(Some)).collect()
}
