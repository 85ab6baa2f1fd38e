use std::env;

use std::fmt::Write;

use std::process::Command;

use anyhow::{Context, Result, ensure};
use eval::Pick;
use faceio::{Size, Sizing};
use multiview::Trial;
use serde_json::Value;

use super::Row;
use super::peer::succeed;
use super::race::{Finish, Track};
use crate::{data, output};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row("command-train-lda", "Yale B, 16 images a subject, by the peer's method", |t| race(t, "train", "lda")),
    Row("command-predict-lda", "the other 1,806 images, by that model", |t| race(t, "predict", "lda")),
    Row("command-train", "the same training, by our default method", |t| race(t, "train", "auto")),
    Row("command-predict", "the same images, by that model", |t| race(t, "predict", "auto")),
];

const SIZE: &str = "96x84";

fn race(track: &Track<'_>, name: &str, method: &str) -> Result<Finish> {
    let size: Size = SIZE.parse().map_err(anyhow::Error::msg)?;
    let set = data::load("yaleb", Sizing::Exact(size))?.context("Yale B is missing")?.images;
    let (trial, classes) =
        (Trial::split(&set, Pick::First(track.draw().size(16)), 0)?, set.classes().names);
    let number = |class: &String| classes.iter().position(|other| other == class).unwrap_or(0);
    let [training, probes, model] =
        ["train.csv", "probe.csv", "model"].map(|name| track.folder.join(name));
    for (images, file) in [(&trial.train, &training), (&trial.probes, &probes)] {
        let mut manifest = String::from("path,subject\n");
        for sample in images.samples() {
            let path = std::path::absolute(&sample.name)?.to_string_lossy().replace('"', "\"\"");
            writeln!(manifest, "\"{path}\",{}", number(&sample.class))?;
        }
        std::fs::write(file, manifest)?;
    }

    let cargo = env::var_os("CARGO").unwrap_or("cargo".into());
    succeed(
        Command::new(cargo)
            .args(["build", "-q", "--release", "--workspace"])
            .current_dir(output::workspace()),
    )?;
    let program = output::scratch("release")?.join("multiview");
    let multiview = |name: &str| {
        let mut command = Command::new(&program);
        command
            .args([name, "--json"])
            .env("RAYON_NUM_THREADS", rayon::current_num_threads().to_string());
        match name {
            "train" => command
                .arg(&training)
                .args(["--method", method, "--size", SIZE, "--out"])
                .arg(&model),
            _ => command.args([&model, &probes]),
        };
        command
    };
    answer(multiview("train"))?;
    let ours = || answer(multiview(name));
    let finish =
        track.race(&[&"recognise", &name, &size.height(), &size.width()], ours, |_, theirs| {
            let answers = answer(multiview("predict"))?;
            let answers = answers
                .as_array()
                .context("predict printed no array")?
                .iter()
                .zip(trial.probes.samples());
            let right = answers
                .filter(|(answer, sample)| answer["label"] == *number(&sample.class).to_string());
            let ours = 100.0 * right.count() as f64 / trial.probes.len() as f64;
            ensure!(ours >= theirs[0], "we score {ours:.1}%, and OpenCV {:.1}%", theirs[0]);
            Ok(format!("{ours:.1}%; the peer {:.1}%", theirs[0]))
        })?;
    Ok(Finish { ours: finish.ours.with_memory_of(multiview(name))?, ..finish })
}

fn answer(mut command: Command) -> Result<Value> {
    let run = command.output()?;
    ensure!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    Ok(serde_json::from_slice(&run.stdout)?)
}
