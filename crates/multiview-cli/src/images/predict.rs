use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use faceio::{Entry, ImageSet, Role, Sizing};
use matrix_files::MatrixFormat;
use multiview::{Match, Recogniser};
use report::Table;
use serde_json::{Value, json};

use super::words::share;
use crate::answer::Answer;
use crate::progress::watch;

/// The images that are held at once.
const BATCH: usize = 2048;
const UNKNOWN: &str = "unknown";

#[derive(clap::Args)]
pub struct Predict {
    /// A model from `multiview train`
    model: PathBuf,
    /// Images cropped like the training images, folders of them, or manifests
    #[arg(required = true, value_name = "IMAGE")]
    images: Vec<PathBuf>,
    /// Give the best K classes
    #[arg(long, short = 'k', alias = "top-k", value_name = "K", default_value_t = 1,
          value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    top: usize,
    /// The images' view, for a method that needs it: one for all, or one each, separated by commas
    #[arg(long, value_delimiter = ',')]
    view: Vec<String>,
    /// The images show one subject: give one answer for all of them
    #[arg(long)]
    fuse: bool,
    /// Answer "unknown" unless the match is so good that only this share of strangers would pass,
    /// such as 0.01 or 1%
    #[arg(long, alias = "false-accept-rate", value_name = "RATE", value_parser = share)]
    far: Option<f64>,
}

impl Predict {
    pub fn run(self) -> Result<Answer> {
        let (model, entries) = (Recogniser::load(&self.model)?, self.entries()?);
        let (shown, method) = (self.model.display(), model.method());
        let applies = self.view.is_empty() || model.needs_views();
        ensure!(applies, "--view does not apply to {shown}, as {method} treats all views alike");
        let threshold = self.far.map(|rate| model.threshold(rate)).transpose();
        let threshold = threshold.with_context(|| shown.to_string())?;
        let read = |entries: &[Entry]| -> Result<ImageSet> {
            Ok(faceio::read_entries(&self.images[0], entries.into(), Sizing::Exact(model.size()))?)
        };
        let ranked = watch("predicting", |_| -> Result<Vec<Vec<Match>>> {
            if self.fuse {
                return Ok(vec![model.rank_together(&read(&entries)?, self.top)?]);
            }
            let batches =
                entries.chunks(BATCH).map(|batch| Ok(model.rank(&read(batch)?, self.top)?));
            Ok(batches.collect::<Result<Vec<_>>>()?.concat())
        })?;

        let (mut table, mut answers) = (Table::new(["image", "label", "score"]), Vec::new());
        for (entry, matches) in entries.iter().zip(&ranked) {
            let (path, best) = (&entry.sample.name, &matches[0]);
            let is_known = threshold.is_none_or(|threshold| best.score > threshold);
            let label = if is_known { &best.class } else { UNKNOWN };
            let shown =
                if self.fuse { &format!("{} images together", entries.len()) } else { path };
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
                answer["paths"] = entries.iter().map(|entry| &*entry.sample.name).collect();
            }
            answers.push(answer);
        }
        Ok(Answer { text: table.to_string(), json: Value::Array(answers) })
    }

    fn entries(&self) -> Result<Vec<Entry>> {
        let (views, given) = (self.view.len(), self.images.len());
        ensure!(views <= 1 || views == given, "--view names {views} views for {given} images");
        let mut entries = Vec::new();
        for (at, path) in self.images.iter().enumerate() {
            let mut listed = listed_in(path)?;
            ensure!(!listed.is_empty(), "{}: holds no images to predict", path.display());
            if let Some(view) = self.view.get(at).or(self.view.first()) {
                listed.iter_mut().for_each(|entry| entry.sample.view = Some(view.clone()));
            }
            entries.extend(listed);
        }
        Ok(entries)
    }
}

/// A folder's images, a manifest's probes, or else the file itself.
fn listed_in(path: &Path) -> Result<Vec<Entry>> {
    if path.is_dir() {
        return Ok(faceio::list_images(path)?.0.into_iter().map(Entry::unlabelled).collect());
    }
    if !matches!(MatrixFormat::of(path), Ok(MatrixFormat::Text(_))) {
        return Ok(vec![Entry::unlabelled(path.into())]);
    }
    let is_probe = |entry: &Entry| entry.sample.role.is_none_or(|role| role == Role::Probe);
    Ok(faceio::read_manifest(path)?.into_iter().filter(is_probe).collect())
}
