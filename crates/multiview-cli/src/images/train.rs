use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use multiview::{Method, Trial, Vectors, Workload};
use serde_json::json;

use super::data::{DATA_HELP, Data, Input, described};
use super::fitting::{Fitting, method_parser};
use super::parts::Parts;
use super::settings::{search_json, sentences, values_json};
use super::vectors::shown;
use super::words::counted;
use crate::answer::Answer;
use crate::outputs::{Force, Outputs};
use crate::progress::uninterrupted;

#[derive(clap::Args)]
pub struct Train {
    #[arg(help = DATA_HELP, required = true)]
    data: Vec<PathBuf>,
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
    parts: Parts,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    input: Input,
}

impl Train {
    pub fn run(self) -> Result<Answer> {
        let Self { method, fitting, .. } = &self;
        fitting.check(&[method])?;
        let data = self.input.list(&self.data, fitting.sizing())?;
        let vectors = fitting.vectors(&data)?;
        let classes = self.plan(&data, vectors.as_ref()).context(shown(&self.data))?;
        let mut outputs = Outputs::new(self.force, data.inputs());
        self.parts.claim(&mut outputs)?;
        let _lock = outputs.claim_model(&self.out, &classes)?;
        let set = data.read()?;
        let run = (*method, vectors.as_ref(), fitting.seed);
        let start = Instant::now();
        let fit = || {
            let (train, gallery) = Trial::train_and_gallery(set)?;
            let fit = |context: &multiview::Context<'_>| {
                method.fit_for(&train, gallery.as_ref(), context)
            };
            let mut model = fitting.watch(method.name, run, fit)?;
            if !self.no_calibration {
                fitting.watch("calibrating", run, |context| {
                    model.calibrate(method, &train, context)
                })?;
            }
            anyhow::Ok((model, train.len()))
        };
        let (model, samples) = fit().context(shown(&self.data))?;
        let fit_seconds = start.elapsed().as_secs_f64();
        uninterrupted(|| model.save(&self.out))?;

        let (classes, size, out) = (model.classes().count(), model.size(), self.out.display());
        let ((noun, form), record) = (described(size, vectors.as_ref()), model.record());
        let settings = String::from_iter(
            sentences(method.name, std::slice::from_ref(record))
                .into_iter()
                .map(|line| line + "\n"),
        );
        let (written, matrices) = self.parts.write(&model)?;
        Ok(Answer {
            text: format!(
                "Fitted {} to {samples} {noun} {form} in {fit_seconds:.1} s: {}.\n{settings}Saved {out}, with {}.{written}",
                method.name,
                model.summary(),
                counted(classes, "class"),
            ),
            json: json!({
                "model": out.to_string(),
                "method": method.name,
                "details": model.summary(),
                "settings": values_json(&record.settings),
                "search": search_json(record),
                "matrices": matrices,
                "samples": samples,
                "classes": classes,
                "height": size.height(),
                "width": size.width(),
                "fit_seconds": fit_seconds,
            }),
        })
    }

    /// Refuses a fit that cannot be made, and gives the classes that the model will have.
    fn plan(&self, data: &Data, vectors: Option<&Vectors>) -> Result<Vec<String>> {
        let (train, gallery) = Trial::train_and_gallery(data.outline()?)?;
        let has_roles = train.samples().iter().any(|sample| sample.role.is_some());
        let work = Workload {
            calibrates: !self.no_calibration,
            other_bytes: data.bytes_with(has_roles.into()),
            ..Workload::new(&train, gallery.as_ref(), data.size())
        };
        self.method.check_fit(&train, &work, vectors)?;
        Ok(gallery.unwrap_or(train).classes().names)
    }
}
