use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use eval::{Pick, SaltAndPepper, Splits};
use faceio::ImageSet;
use multiview::{Method, Trial, Vectors, Workload};
use report::Format;

use super::data::{DATA_HELP, Data, Input, described};
use super::fitting::{Fitting, method_parser};
use super::page;
use super::results::{Findings, Results};
use super::vectors::shown;
use super::words::{counted, share};
use crate::answer::{Answer, note};
use crate::outputs::{Force, Kind, Outputs};

#[derive(clap::Args)]
pub struct Eval {
    #[arg(help = DATA_HELP, required = true)]
    data: Vec<PathBuf>,
    /// One method, or several separated by commas. The others are compared with the first
    #[arg(long, alias = "methods", value_name = "NAME", default_value = "auto", ignore_case = true,
          value_delimiter = ',', value_parser = method_parser())]
    method: Vec<&'static Method>,
    /// Which images of each class in each view train: first:T or random:T. The rest are probes
    /// [default: the roles from a manifest or from train and test folders, or else a random half]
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
    /// How to write the table: text, markdown, csv or latex
    #[arg(long, default_value = "text", conflicts_with = "json")]
    format: Format,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    input: Input,
}

impl Eval {
    pub fn run(self) -> Result<Answer> {
        self.fitting.check(&self.method)?;
        let data = self.input.list(&self.data, self.fitting.sizing())?;
        let vectors = self.fitting.vectors(&data)?;
        let vectors = vectors.as_ref();
        ensure!(
            vectors.is_none() || self.noise == 0.0,
            "--noise does not apply to feature vectors"
        );
        if let Some(path) = &self.report {
            Outputs::new(self.force, data.inputs()).claim(path, Kind::Page)?;
        }
        let pick = self.plan(&data, vectors).context(shown(&self.data))?;
        let set = data.read()?;
        let (trial, results) = self.measure(&set, pick, vectors).context(shown(&self.data))?;

        let splits = match pick {
            Some(Pick::Random(_)) => Splits::Random { train: trial.train.len() },
            _ => Splits::Fixed,
        };
        let (findings, protocol) =
            (Findings::new(&results, splits)?, self.protocol(&trial, pick, vectors));
        let mut remarks = findings.remarks();
        if let Some(path) = &self.report {
            let words = format!("{protocol} {}", remarks.join(" "));
            page::write(
                path,
                &self.data[0],
                words,
                findings.table(Format::Text),
                &trial,
                &results,
            )?;
            remarks.push(format!("Wrote {}", path.display()));
        }
        let (table, remarks) =
            (findings.table(self.format).render(self.format), remarks.join("\n"));
        let text = match self.format {
            Format::Text | Format::Markdown => format!("{protocol}\n\n{table}\n{remarks}"),
            // Standard output is to be a file of this format, and nothing else.
            _ => {
                note(&format!("{protocol}\n{remarks}"));
                table
            }
        };
        Ok(Answer { text: text.trim_end().into(), json: findings.to_json(&trial) })
    }

    /// Settles which images train, and refuses a method that cannot be run on them.
    fn plan(&self, data: &Data, vectors: Option<&Vectors>) -> Result<Option<Pick>> {
        let outline = data.outline()?;
        let has_roles = outline.samples().iter().any(|sample| sample.role.is_some());
        let pick = self.train.or_else(|| (!has_roles).then(|| Trial::half(&outline)));
        let Trial { train, gallery, .. } = divided(&outline, pick, self.fitting.seed)?;
        let work = Workload {
            // The first split is kept while the others run.
            other_bytes: data.bytes_with(if self.splits > 1 { 2 } else { 1 }),
            ..Workload::new(&train, gallery.as_ref(), data.size())
        };
        for method in &self.method {
            match method.check_fit(&train, &work, vectors) {
                // This one names the method itself.
                Err(misfit @ multiview::Error::Misfit { .. }) => return Err(misfit.into()),
                other => other.context(method.name)?,
            }
        }
        Ok(pick)
    }

    /// Also returns the first split.
    fn measure(
        &self,
        set: &ImageSet,
        pick: Option<Pick>,
        vectors: Option<&Vectors>,
    ) -> Result<(Trial, Vec<Results>)> {
        let seed = |split: u64| self.fitting.seed.wrapping_add(split);
        let trial = |split| {
            divided(set, pick, seed(split))?
                .with_noise(SaltAndPepper { density: self.noise }, seed(split))
        };
        let run = |trial: &Trial, method: &Method, split| {
            let task = format!("{}, split {} of {}", method.name, split + 1, self.splits);
            self.fitting
                .watch(&task, (method, vectors, seed(split)), |context| trial.run(method, context))
                .context(method.name)
        };
        let (first_trial, mut results) = (trial(0)?, Vec::new());
        for &method in &self.method {
            let mut own = Results::new(method, run(&first_trial, method, 0)?);
            for split in 1..self.splits {
                own.add(run(&trial(split)?, method, split)?);
            }
            results.push(own);
        }
        Ok((first_trial, results))
    }

    fn protocol(
        &self,
        Trial { train, gallery, probes }: &Trial,
        pick: Option<Pick>,
        vectors: Option<&Vectors>,
    ) -> String {
        let (noun, form) = described(train.size(), vectors);
        let rule = pick.map_or("their roles".into(), |pick| format!("--train {pick}"));
        let in_gallery = gallery
            .as_ref()
            .map_or(String::new(), |set| format!(", {} are the gallery", set.len()));
        let noise =
            if self.noise > 0.0 { format!(", noise {}", self.noise) } else { String::new() };
        format!(
            "{} {form}{noise}. By {rule}, {} {noun} train{in_gallery} and {} are probes; {}.",
            counted(gallery.as_ref().unwrap_or(train).classes().names.len(), "class"),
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
