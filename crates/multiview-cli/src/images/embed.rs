use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use faceio::{Role, Sample};
use matrix_files::{LabelledTable, MatrixFormat, TextColumn, write_atomically, write_table};
use multiview::Recogniser;
use nalgebra::DMatrix;
use report::{Format, Table};
use serde_json::json;

use super::data::{Data, Input};
use super::parts::Parts;
use super::probes::Views;
use super::vectors::{SIDECAR_HEADINGS, shown, sidecar};
use super::words::counted;
use crate::answer::Answer;
use crate::outputs::{Force, Kind, Outputs};
use crate::progress::{uninterrupted, watch};

#[derive(clap::Args)]
pub struct Embed {
    /// A model from `multiview train`
    model: PathBuf,
    /// A labelled set as for `train`, or images and folders of them, or feature vectors
    #[arg(requires = "out", required_unless_present = "matrices")]
    data: Vec<PathBuf>,
    /// Where to write a row of features for each image. Beside an npy file, NAME.labels.csv gives
    /// the paths and the labels. A CSV file holds them itself
    #[arg(long, value_name = "OUT", requires = "data")]
    out: Option<PathBuf>,
    #[command(flatten)]
    parts: Parts,
    #[command(flatten)]
    views: Views,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    input: Input,
}

impl Embed {
    pub fn run(self) -> Result<Answer> {
        let model = Recogniser::load(&self.model)?;
        self.views.check(&model, &self.model)?;
        let applies = self.out.is_some() || !(self.input.is_given() || self.views.are_given());
        ensure!(applies, "the flags for reading DATA do not apply without it");
        let data = self.out.as_ref().map(|_| self.list(&model)).transpose()?;
        let inputs = data.iter().flat_map(Data::inputs).chain([self.model.clone()]);
        let mut outputs = Outputs::new(self.force, inputs.collect());
        self.parts.claim(&mut outputs)?;

        let (mut text, mut json) = (String::new(), json!({ "method": model.method() }));
        if let Some((data, out)) = data.zip(self.out.as_ref()) {
            outputs.claim(out, Kind::Matrix)?;
            let labels = (MatrixFormat::of(out)? == MatrixFormat::Npy).then(|| sidecar(out));
            let opening = SIDECAR_HEADINGS.join(",") + "\n";
            labels.iter().try_for_each(|path| outputs.claim(path, Kind::Labels(&opening)))?;
            // The features are held in single and in double precision.
            model.check_features(data.samples().len().saturating_mul(3), data.bytes_with(0))?;
            let set = self.views.given_to(data.read()?)?;
            let features = watch("embedding", |_| model.embed(&set)).context(shown(&self.data))?;
            let (length, count) = features.shape();
            uninterrupted(|| write(out, labels.as_deref(), set.samples(), features))?;
            let beside = labels.as_ref().map_or_default(|path| {
                format!(" Their paths and labels are in {}.", path.display())
            });
            let (rows, values) = (counted(count, "row"), counted(length, "feature"));
            text = format!("Wrote {}: {rows} of {values}.{beside}", out.display());
            json["out"] = out.to_string_lossy().into();
            json["labels"] = labels.as_deref().map(Path::to_string_lossy).into();
            (json["samples"], json["features"]) = (count.into(), length.into());
        }
        let (line, names) = self.parts.write(&model)?;
        json["matrices"] = names.into();
        Ok(Answer { text: (text + &line).trim_start().into(), json })
    }

    /// Loose images have no labels, and neither has a folder without folders in it.
    fn list(&self, model: &Recogniser) -> Result<Data> {
        let is_set = |path: &PathBuf| match path.is_dir() {
            true => faceio::list_images(path).is_ok_and(|(images, _)| {
                images.is_empty() || images.iter().any(|image| image.parent() != Some(path))
            }),
            false => matrix_files::is_table(path),
        };
        if model.vectors().is_some()
            || self.input.is_given()
            || matches!(&self.data[..], [path] if is_set(path))
        {
            return self.input.list_for(model, &self.data, false);
        }
        Data::of_entries(&self.data, self.views.entries(&self.data, |_| true)?, model.size())
    }
}

/// A sample's path, label, view and role.
fn cells(Sample { name, class, view, role, .. }: &Sample) -> [String; 4] {
    let role = match role {
        Some(Role::Train) => "train",
        Some(Role::Gallery) => "gallery",
        Some(_) => "probe",
        None => "",
    };
    [name.clone(), class.clone(), view.clone().unwrap_or_default(), role.into()]
}

fn write(
    out: &Path,
    labels: Option<&Path>,
    samples: &[Sample],
    features: DMatrix<f32>,
) -> Result<()> {
    let rows = Vec::from_iter(samples.iter().map(cells));
    let column = |(at, name): (usize, &&str)| TextColumn {
        name: name.to_string(),
        cells: rows.iter().map(|row| row[at].clone()).collect(),
    };
    let columns = SIDECAR_HEADINGS[1..].iter().enumerate().map(column);
    let table = LabelledTable {
        keys: columns.filter(|column| column.cells.iter().any(|cell| !cell.is_empty())).collect(),
        column_names: Some((0..features.nrows()).map(|at| format!("f{at}")).collect()),
        ..features.map(f64::from).into()
    };
    write_table(out, &table)?;
    let Some(labels) = labels else { return Ok(()) };
    let mut table = Table::new(SIDECAR_HEADINGS);
    for (at, row) in rows.into_iter().enumerate() {
        table.push([at.to_string()].into_iter().chain(row));
    }
    Ok(write_atomically(labels, |file| file.write_all(table.render(Format::Csv).as_bytes()))?)
}
