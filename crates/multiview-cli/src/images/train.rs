use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use multiview::{Method, Trial};
use serde_json::json;

use super::{Arrays, DATA_HELP, Fitting, counted, method_parser};
use crate::files::check_replaceable_by_model;
use crate::output::Answer;
use crate::progress::uninterrupted;

#[derive(clap::Args)]
pub struct Train {
    #[arg(help = DATA_HELP)]
    data: PathBuf,
    /// Where to save the model. A model of faces holds biometric data
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// The method
    #[arg(long, value_name = "NAME", default_value = "auto", ignore_case = true, value_parser = method_parser())]
    method: &'static Method,
    /// Skip the two extra fits that `predict --far` needs
    #[arg(long)]
    no_calibration: bool,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    arrays: Arrays,
}

impl Train {
    pub fn run(self) -> Result<Answer> {
        let Self { method, fitting, .. } = &self;
        check_replaceable_by_model(&self.out)?;
        let set = self.arrays.read_noting(&self.data, fitting.sizing(), Some(&self.out))?;
        let start = Instant::now();
        let fit = || {
            let (train, gallery) = Trial::train_and_gallery(set)?;
            let fit = |context: &multiview::Context<'_>| {
                method.fit_for(&train, gallery.as_ref(), context)
            };
            let mut model = fitting.watch(method.name, fitting.seed, fit)?;
            if !self.no_calibration {
                fitting.watch("calibrating", fitting.seed, |context| {
                    model.calibrate(method, &train, context)
                })?;
            }
            anyhow::Ok((model, train.len()))
        };
        let (model, samples) = fit().with_context(|| self.data.display().to_string())?;
        let fit_seconds = start.elapsed().as_secs_f64();
        uninterrupted(|| model.save(&self.out))?;

        let (classes, size, out) = (model.classes().count(), model.size(), self.out.display());
        Ok(Answer {
            text: format!(
                "Fitted {} to {samples} images at {size} in {fit_seconds:.1} s: {}.\nSaved {out}, with {}.",
                method.name,
                model.summary(),
                counted(classes, "class"),
            ),
            json: json!({
                "model": out.to_string(),
                "method": method.name,
                "details": model.summary(),
                "samples": samples,
                "classes": classes,
                "height": size.height(),
                "width": size.width(),
                "fit_seconds": fit_seconds,
            }),
        })
    }
}
