use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow};
use cca::{Cca, Error};
use faceio::{MatrixFormat, write_matrix};
use report::Table;
use serde_json::json;

use super::Columns;
use crate::files::check_outputs;
use crate::output::Answer;
use crate::progress::{uninterrupted, watch};

#[derive(clap::Args)]
pub struct Correlate {
    /// The first view: npy or CSV, a sample in each row
    x: PathBuf,
    /// The second view, with the same samples in the same order
    y: PathBuf,
    /// How many pairs of directions [default: as many as the smaller rank]
    #[arg(long, value_name = "K")]
    components: Option<usize>,
    /// The ridge, as a multiple of the mean variance of a view's columns
    #[arg(long, value_name = "R", default_value_t = 0.0, allow_negative_numbers = true)]
    ridge: f64,
    #[command(flatten)]
    columns: Columns,
    /// Save X's weights: a row for each of its columns, and a column for each pair
    #[arg(long, value_name = "OUT")]
    x_weights: Option<PathBuf>,
    /// Save Y's weights
    #[arg(long, value_name = "OUT")]
    y_weights: Option<PathBuf>,
    /// Save X's scores: a row for each sample, and a column for each pair
    #[arg(long, value_name = "OUT")]
    x_scores: Option<PathBuf>,
    /// Save Y's scores
    #[arg(long, value_name = "OUT")]
    y_scores: Option<PathBuf>,
}

impl Correlate {
    pub fn run(self) -> Result<Answer> {
        let outputs = [&self.x_weights, &self.y_weights, &self.x_scores, &self.y_scores];
        outputs.into_iter().flatten().try_for_each(|path| MatrixFormat::of(path).map(drop))?;
        check_outputs(outputs.into_iter().flatten(), [&self.x, &self.y])?;
        let (x, y) = rayon::join(|| self.columns.read(&self.x), || self.columns.read(&self.y));
        let (x, y) = (x?, y?);

        let (settings, start) =
            (Cca { components: self.components, ridge: self.ridge }, Instant::now());
        let model = watch("cca", |_| settings.fit(&x, &y)).map_err(|error| match error {
            Error::NeedsRidge { .. } => anyhow!("{error}. Try --ridge 0.1"),
            _ => anyhow!("{} and {}: {error}", self.x.display(), self.y.display()),
        })?;
        let fit_seconds = start.elapsed().as_secs_f64();

        let sides = [
            (model.x(), &x, &self.x_weights, &self.x_scores),
            (model.y(), &y, &self.y_weights, &self.y_scores),
        ];
        for (side, samples, weights, scores) in sides {
            if let Some(path) = weights {
                uninterrupted(|| write_matrix(path, &side.basis.transpose()))?;
            }
            if let Some(path) = scores {
                let scores = side.transform(samples)?;
                uninterrupted(|| write_matrix(path, &scores))?;
            }
        }
        let shown = if self.ridge > 0.0 { 3 } else { 2 };
        let mut table = Table::new(&["pair", "correlation", "with the ridge"][..shown]);
        for (pair, (plain, ridged)) in
            (1..).zip(model.correlations().iter().zip(model.objectives()))
        {
            table.push(&[pair.to_string(), format!("{plain:.6}"), format!("{ridged:.6}")][..shown]);
        }
        let (samples, features) = (x.ncols(), [x.nrows(), y.nrows()]);
        Ok(Answer {
            text: format!(
                "{samples} samples, with {} and {} columns\n\n{table}",
                features[0], features[1]
            ),
            json: json!({
                "correlations": model.correlations(),
                "objectives": model.objectives(),
                "samples": samples,
                "features": features,
                "fit_seconds": fit_seconds,
            }),
        })
    }
}
