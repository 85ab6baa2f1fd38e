use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use multiview::{Method, Trial, Workload};
use serde_json::json;

use super::data::{Arrays, DATA_HELP, Data};
use super::fitting::{Fitting, method_parser};
use super::words::counted;
use crate::answer::Answer;
use crate::outputs::{Force, Outputs};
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
    force: Force,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    arrays: Arrays,
}

impl Train {
    pub fn run(self) -> Result<Answer> {
        let Self { method, fitting, .. } = &self;
        fitting.check_dims(&[method])?;
        let data = self.arrays.list(&self.data, fitting.sizing())?;
        let classes = self.plan(&data).with_context(|| self.data.display().to_string())?;
        let _lock = Outputs::new(self.force, data.inputs()).claim_model(&self.out, &classes)?;
        let set = data.read()?;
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

    /// Refuses a fit that cannot be made, and gives the classes that the model will have.
    fn plan(&self, data: &Data) -> Result<Vec<String>> {
        let (train, gallery) = Trial::train_and_gallery(data.outline()?)?;
        let has_roles = train.samples().iter().any(|sample| sample.role.is_some());
        self.method.check(&train)?;
        self.method.check_size(&Workload {
            calibrates: !self.no_calibration,
            other_bytes: data.bytes_with(has_roles.into()),
            ..Workload::new(&train, gallery.as_ref(), data.listing.size())
        })?;
        Ok(gallery.unwrap_or(train).classes().names)
    }
}
