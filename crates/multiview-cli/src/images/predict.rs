use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use faceio::{Entry, ImageSet, Sizing};
use multiview::{Match, Recogniser};
use report::Table;
use serde_json::{Value, json};

use super::data::Input;
use super::probes::{Views, is_probe};
use super::words::{counted, share};
use crate::answer::Answer;
use crate::progress::watch;

/// The images that are held at once.
const BATCH: usize = 2048;
const UNKNOWN: &str = "unknown";

#[derive(clap::Args)]
pub struct Predict {
    /// A model from `multiview train`
    model: PathBuf,
    /// Images cropped like the training images, folders of them, or manifests. Or feature vectors
    #[arg(required = true, value_name = "IMAGE")]
    probes: Vec<PathBuf>,
    /// Give the best K classes
    #[arg(long, short = 'k', alias = "top-k", value_name = "K", default_value_t = 1,
          value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    top: usize,
    #[command(flatten)]
    views: Views,
    /// The images show one subject: give one answer for all of them
    #[arg(long)]
    fuse: bool,
    /// Answer "unknown" unless the match is so good that only this share of strangers would pass,
    /// such as 0.01 or 1%
    #[arg(long, alias = "false-accept-rate", value_name = "RATE", value_parser = share)]
    far: Option<f64>,
    #[command(flatten)]
    input: Input,
}

impl Predict {
    pub fn run(self) -> Result<Answer> {
        let (model, shown) = (Recogniser::load(&self.model)?, self.model.display());
        self.views.check(&model, &self.model)?;
        let threshold = self.far.map(|rate| model.threshold(rate)).transpose();
        let threshold = threshold.with_context(|| shown.to_string())?;
        let (noun, (names, ranked)) = match model.vectors() {
            Some(_) => ("row", self.rank_vectors(&model)?),
            None => ("image", self.rank_images(&model)?),
        };

        let (mut table, mut answers) = (Table::new([noun, "label", "score"]), Vec::new());
        for (path, matches) in names.iter().zip(&ranked) {
            let best = &matches[0];
            let is_known = threshold.is_none_or(|threshold| best.score > threshold);
            let label = if is_known { &best.class } else { UNKNOWN };
            let shown =
                if self.fuse { &format!("{} together", counted(names.len(), noun)) } else { path };
            table.push([shown, label, &format!("{:.3}", best.score)]);
            for other in matches.iter().skip(usize::from(is_known)).filter(|_| self.top > 1) {
                table.push(["", &other.class, &format!("{:.3}", other.score)]);
            }
            let to_json = |one: &Match| json!({ "label": one.class, "score": one.score });
            let mut answer = json!({ "path": path, "label": label, "score": best.score });
            if threshold.is_some() {
                answer["known"] = is_known.into();
            }
            if self.top > 1 {
                answer["matches"] = matches.iter().map(to_json).collect();
            }
            if self.fuse {
                answer["paths"] = names.clone().into();
            }
            answers.push(answer);
        }
        Ok(Answer { text: table.to_string(), json: Value::Array(answers) })
    }

    /// The names of the samples, and their matches.
    fn rank_images(&self, model: &Recogniser) -> Result<(Vec<String>, Vec<Vec<Match>>)> {
        ensure!(
            !self.input.is_given(),
            "the model reads images, so the flags for tables do not apply"
        );
        let entries = self.views.entries(&self.probes, is_probe)?;
        let rank = |entries: &[Entry]| {
            let sizing = Sizing::Exact(model.size());
            self.rank(model, &faceio::read_entries(&self.probes[0], entries.into(), sizing)?)
        };
        let batches = entries.chunks(if self.fuse { usize::MAX } else { BATCH });
        let ranked = watch("predicting", |_| batches.map(rank).collect::<Result<Vec<_>>>())?;
        Ok((entries.into_iter().map(|entry| entry.sample.name).collect(), ranked.concat()))
    }

    fn rank_vectors(&self, model: &Recogniser) -> Result<(Vec<String>, Vec<Vec<Match>>)> {
        let set = self.input.list_for(model, &self.probes, false)?.read()?.filter(is_probe);
        ensure!(!set.is_empty(), "no row has the role probe");
        let set = self.views.given_to(set)?;
        let ranked = watch("predicting", |_| self.rank(model, &set))?;
        Ok((set.samples().iter().map(|sample| sample.name.clone()).collect(), ranked))
    }

    fn rank(&self, model: &Recogniser, set: &ImageSet) -> Result<Vec<Vec<Match>>> {
        Ok(if self.fuse {
            vec![model.rank_together(set, self.top)?]
        } else {
            model.rank(set, self.top)?
        })
    }
}
