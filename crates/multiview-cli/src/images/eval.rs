use std::path::PathBuf;

use anyhow::{Context, Result};
use eval::{Pick, SaltAndPepper};
use faceio::ImageSet;
use multiview::{Method, Trial, Workload};
use serde_json::Value;

use super::data::{Arrays, DATA_HELP, Data};
use super::fitting::{Fitting, method_parser};
use super::page;
use super::results::{Results, table, to_json};
use super::words::{counted, share};
use crate::answer::Answer;
use crate::outputs::{Force, Kind, Outputs};

#[derive(clap::Args)]
pub struct Eval {
    #[arg(help = DATA_HELP)]
    data: PathBuf,
    /// One method, or several separated by commas
    #[arg(long, alias = "methods", value_name = "NAME", default_value = "auto", ignore_case = true,
          value_delimiter = ',', value_parser = method_parser())]
    method: Vec<&'static Method>,
    /// Which images of each class in each view train: first:T or random:T. The rest are probes
    /// [default: the manifest's roles, or else a random half]
    #[arg(long, value_name = "PICK")]
    train: Option<Pick>,
    /// Repeat with this many seeds, and give the mean and the standard deviation
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1000))]
    splits: u64,
    /// Add salt and pepper of this density to every image, after resizing
    #[arg(long, value_name = "D", default_value = "0", value_parser = share)]
    noise: f64,
    /// Write an HTML page of curves, confusions and mistakes. It holds some of the images
    #[arg(long, value_name = "OUT", num_args = 0..=1, default_missing_value = "report.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    arrays: Arrays,
}

impl Eval {
    pub fn run(self) -> Result<Answer> {
        self.fitting.check_dims(&self.method)?;
        let data = self.arrays.list(&self.data, self.fitting.sizing())?;
        if let Some(path) = &self.report {
            Outputs::new(self.force, data.inputs()).claim(path, Kind::Page)?;
        }
        let pick = self.plan(&data).with_context(|| self.data.display().to_string())?;
        let set = data.read()?;
        let (trial, results) =
            self.measure(&set, pick).with_context(|| self.data.display().to_string())?;

        let (protocol, table) = (self.protocol(&trial, pick), table(&results));
        let mut text = format!("{protocol}\n\n{table}");
        if let Some(path) = &self.report {
            page::write(path, &self.data, protocol, table, &trial, &results)?;
            text += &format!("\nWrote {}", path.display());
        }
        let mut entries: Vec<Value> = results.iter().map(|one| to_json(one, &trial)).collect();
        Ok(Answer {
            text,
            json: if entries.len() == 1 { entries.remove(0) } else { entries.into() },
        })
    }

    /// Settles which images train, and refuses a method that cannot be run on them.
    fn plan(&self, data: &Data) -> Result<Option<Pick>> {
        let outline = data.outline()?;
        let has_roles = outline.samples().iter().any(|sample| sample.role.is_some());
        let pick = self.train.or_else(|| (!has_roles).then(|| Trial::half(&outline)));
        let Trial { train, gallery, .. } = divided(&outline, pick, self.fitting.seed)?;
        let work = Workload {
            // The first split is kept while the others run.
            other_bytes: data.bytes_with(if self.splits > 1 { 2 } else { 1 }),
            ..Workload::new(&train, gallery.as_ref(), data.listing.size())
        };
        for method in &self.method {
            method.check(&train)?;
            method.check_size(&work).context(method.name)?;
        }
        Ok(pick)
    }

    /// Also returns the first split.
    fn measure(&self, set: &ImageSet, pick: Option<Pick>) -> Result<(Trial, Vec<Results>)> {
        let seed = |split: u64| self.fitting.seed.wrapping_add(split);
        let trial = |split| {
            divided(set, pick, seed(split))?
                .with_noise(SaltAndPepper { density: self.noise }, seed(split))
        };
        let run = |trial: &Trial, method: &Method, split| {
            let task = format!("{}, split {} of {}", method.name, split + 1, self.splits);
            self.fitting
                .watch(&task, seed(split), |context| trial.run(method, context))
                .context(method.name)
        };
        let (first_trial, mut results) = (trial(0)?, Vec::new());
        for &method in &self.method {
            let first = run(&first_trial, method, 0)?;
            let (mut accuracies, mut seconds) = (vec![first.accuracy], vec![first.fit_seconds]);
            for split in 1..self.splits {
                let outcome = run(&trial(split)?, method, split)?;
                accuracies.push(outcome.accuracy);
                seconds.push(outcome.fit_seconds);
            }
            results.push(Results { method, accuracies, seconds, first });
        }
        Ok((first_trial, results))
    }

    fn protocol(&self, Trial { train, gallery, probes }: &Trial, pick: Option<Pick>) -> String {
        let rule = pick.map_or("the manifest's roles".into(), |pick| format!("--train {pick}"));
        let in_gallery = gallery
            .as_ref()
            .map_or(String::new(), |set| format!(", {} are the gallery", set.len()));
        let noise =
            if self.noise > 0.0 { format!(", noise {}", self.noise) } else { String::new() };
        format!(
            "{} at {}{noise}. By {rule}, {} images train{in_gallery} and {} are probes; {}.",
            counted(gallery.as_ref().unwrap_or(train).classes().names.len(), "class"),
            train.size(),
            train.len(),
            probes.len(),
            counted(self.splits as usize, "split"),
        )
    }
}

/// By the images' roles, unless there is a `pick`.
fn divided(set: &ImageSet, pick: Option<Pick>, seed: u64) -> Result<Trial, multiview::Error> {
    pick.map_or_else(|| Trial::from_roles(set), |pick| Trial::split(set, pick, seed))
}
