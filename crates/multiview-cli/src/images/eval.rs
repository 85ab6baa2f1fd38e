use std::path::PathBuf;

use anyhow::{Context, Result};
use eval::{Pick, SaltAndPepper, Spread};
use faceio::ImageSet;
use multiview::{Method, Outcome, Trial};
use report::Table;
use serde_json::{Value, json};

use super::{Arrays, DATA_HELP, Fitting, counted, method_parser, page, share};
use crate::output::Answer;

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
    fitting: Fitting,
    #[command(flatten)]
    arrays: Arrays,
}

/// One method's results over the splits.
pub struct Results {
    pub method: &'static Method,
    accuracies: Vec<f64>,
    seconds: Vec<f64>,
    /// On the first split.
    pub first: Outcome,
}

impl Eval {
    pub fn run(self) -> Result<Answer> {
        let set =
            self.arrays.read_noting(&self.data, self.fitting.sizing(), self.report.as_ref())?;
        let has_roles = set.samples().iter().any(|sample| sample.role.is_some());
        let pick = self.train.or_else(|| (!has_roles).then(|| Trial::half(&set)));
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

    /// Also returns the first split.
    fn measure(&self, set: &ImageSet, pick: Option<Pick>) -> Result<(Trial, Vec<Results>)> {
        let seed = |split: u64| self.fitting.seed.wrapping_add(split);
        let trial = |split| {
            let clean = pick.map_or_else(
                || Trial::from_roles(set),
                |pick| Trial::split(set, pick, seed(split)),
            );
            clean?.with_noise(SaltAndPepper { density: self.noise }, seed(split))
        };
        let run = |trial: &Trial, method: &Method, split| {
            let task = format!("{}, split {} of {}", method.name, split + 1, self.splits);
            self.fitting
                .watch(&task, seed(split), |context| trial.run(method, context))
                .context(method.name)
        };
        let (first_trial, mut results) = (trial(0)?, Vec::new());
        self.method.iter().try_for_each(|method| method.check(&first_trial.train))?;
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

fn table(results: &[Results]) -> Table {
    let mut table = Table::new(["method", "accuracy (%)", "fit (s)", "details"]);
    for Results { method, accuracies, seconds, first } in results {
        let ending = first
            .recogniser
            .report()
            .map(|report| format!("; {} at round {}", report.stop, report.rounds));
        table.push([
            method.name.into(),
            Spread::of(accuracies.clone()).to_string(),
            format!("{:.2}", Spread::of(seconds.clone()).mean),
            format!("{}{}", first.recogniser.summary(), ending.unwrap_or_default()),
        ]);
    }
    table
}

fn to_json(Results { method, accuracies, seconds, first }: &Results, trial: &Trial) -> Value {
    let (accuracy, report) = (Spread::of(accuracies.clone()), first.recogniser.report());
    json!({
        "method": method.name,
        "accuracy": accuracy.mean,
        "deviation": accuracy.deviation,
        "splits": accuracies,
        "fit_seconds": Spread::of(seconds.clone()).mean,
        "train": trial.train.len(),
        "probes": trial.probes.len(),
        "details": first.recogniser.summary(),
        "rounds": report.map(|report| report.rounds),
        "stop": report.map(|report| report.stop.to_string()),
    })
}
