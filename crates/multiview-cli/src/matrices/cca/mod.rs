//! `multiview cca`: read the views, fit them or apply a saved fit, judge it, and write the results.

mod covariates;
mod data;
mod evidence;
mod files;
mod method;
mod page;
mod saved;
mod scored;
mod sources;
mod summary;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;

use self::evidence::Checks;
use self::files::Files;
use self::method::Method;
use self::saved::Saved;
use self::scored::Scored;
use self::sources::Sources;
use self::summary::Summary;
use crate::answer::Answer;
use crate::progress::watch;

#[derive(clap::Args)]
pub struct Correlate {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten, next_help_heading = "The fit")]
    method: Method,
    #[command(flatten, next_help_heading = "Checks")]
    checks: Checks,
    #[command(flatten, next_help_heading = "Outputs")]
    files: Files,
    /// Fit nothing: score the samples with a fit that `--save` wrote
    #[arg(long, value_name = "FIT", help_heading = "The fit", conflicts_with_all = ["Method", "Checks", "save"])]
    apply: Option<PathBuf>,
}

impl Correlate {
    pub fn run(self) -> Result<Answer> {
        match &self.apply {
            Some(path) => self.apply(path),
            None => self.fit(),
        }
    }

    fn fit(&self) -> Result<Answer> {
        let count = self.sources.count()?;
        self.method.check(count)?;
        self.files.claim(self.sources.paths(), count, self.method.is_linear())?;
        let data = self.sources.read(count)?;
        // A mistake here should not wait for the long work.
        page::groups(&data)?;
        let (study, start) = (data.study()?, Instant::now());
        let (form, fit) = watch("cca", |_| self.method.fit(&data, &study))?;
        let fit_seconds = start.elapsed().as_secs_f64();
        let evidence = self.checks.gather(&form, &fit, &data, &study, self.method.seed)?;

        let scored = Scored::all(&fit, &data)?;
        let mut summary = Summary::of_fit(&data, &form, &fit, &evidence);
        summary.json["fit_seconds"] = json!(fit_seconds);
        self.files.write(&data, &scored, &summary)?;
        if let Some(path) = &self.files.save {
            Saved::new(&data, fit).write(path)?;
        }
        Ok(summary.into_answer(&scored))
    }

    fn apply(&self, path: &Path) -> Result<Answer> {
        let saved = Saved::read(path)?;
        let count = saved.views.len();
        let inputs = self.sources.paths().into_iter().chain([path.into()]).collect();
        self.files.claim(inputs, count, saved.is_linear())?;
        // New samples often come with one view only.
        let asked = self.files.views_to_score().filter(|_| self.sources.is_one_table());
        let data = self.sources.read_for(&saved, asked.unwrap_or_else(|| (0..count).collect()))?;
        let can_correlate = data.views.len() == count && data.samples() > 2;
        ensure!(
            can_correlate || self.files.report.is_none(),
            "--report needs every view of three samples or more"
        );
        let correlations = match can_correlate {
            true => Some(saved.fit.score(&data.study()?)?),
            false => None,
        };
        let scored = Scored::all(&saved.fit, &data)?;
        let summary = Summary::of_new_samples(&data, correlations);
        self.files.write(&data, &scored, &summary)?;
        Ok(summary.into_answer(&[]))
    }
}
