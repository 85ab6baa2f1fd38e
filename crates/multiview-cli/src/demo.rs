use std::path::PathBuf;

use anyhow::{Context as _, Result};
use eval::Pick;
use faceio::Image;
use facesynth::Studio;
use multiview::{Context, Method, Trial};
use report::Table;
use serde_json::json;

use crate::answer::Answer;
use crate::outputs::{DEMO, Force, Kind, Outputs};
use crate::progress::{uninterrupted, watch};

const TRAINING: Pick = Pick::Random(6);
const SUBJECTS_DRAWN: usize = 5;
const LIGHTS_DRAWN: usize = 4;

#[derive(clap::Args)]
pub struct Demo {
    /// Where to draw some of the faces, as PNG
    #[arg(long, default_value = "demo.png")]
    out: PathBuf,
    /// Seeds the faces, the split and the methods
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    force: Force,
}

impl Demo {
    pub fn run(self) -> Result<Answer> {
        let studio = Studio { subjects: 20, seed: self.seed, ..Studio::default() };
        let picture = picture(&studio)?;
        let kind = Kind::Picture { software: DEMO, image: &picture };
        Outputs::new(self.force, Vec::new()).claim(&self.out, kind)?;
        let trial = Trial::split(&studio.render(), TRAINING, self.seed)?;
        let mut table = Table::new(["method", "accuracy on synthetic faces", "fit"]);
        let mut results = Vec::new();
        for name in ["pca", "cslrjsr"] {
            let method = Method::named(name)?;
            let outcome =
                watch(name, |context| trial.run(method, &Context { seed: self.seed, ..context }))?;
            let (accuracy, seconds) = (outcome.accuracy, outcome.fit_seconds);
            table.push([method.title, &format!("{accuracy:.1}%"), &format!("{seconds:.2} s")]);
            results.push(json!({ "method": name, "accuracy": accuracy, "fit_seconds": seconds }));
        }
        uninterrupted(|| picture.write_png_as(DEMO, &self.out))?;

        let (subjects, poses, lights) = (studio.subjects, studio.poses.len(), studio.lights);
        let (train, probes, out) = (trial.train.len(), trial.probes.len(), self.out.display());
        Ok(Answer {
            text: format!(
                "Synthetic faces: {subjects} subjects, {poses} poses, {lights} lights. \
                 {train} images train and {probes} are probes.\n\n{table}\nSome are drawn in {out}."
            ),
            json: json!({ "data": "synthetic", "results": results, "picture": out.to_string() }),
        })
    }
}

/// The first subjects again, larger: a row for each, by pose and then by light.
fn picture(studio: &Studio) -> Result<Image> {
    let size = studio.size.scaled_to(4 * studio.size.pixels());
    let faces =
        Studio { subjects: SUBJECTS_DRAWN, lights: LIGHTS_DRAWN, size, ..studio.clone() }.render();
    let images: Vec<Image> = (0..faces.len()).filter_map(|at| faces.image(at)).collect();
    Image::sheet(&images, faces.len() / SUBJECTS_DRAWN).context("there is no face to draw")
}
