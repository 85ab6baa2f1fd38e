use std::fmt::Write;

use anyhow::{Context as _, Result, ensure};
use eval::Pick;
use faceio::{ReadOptions, Size, Sizing};
use multiview::{Context, Method, Trial};

use super::Row;
use super::race::{Finish, Track};
use crate::data;

pub const ROWS: &[Row] = &[Row {
    name: "eval-yaleb",
    work: "Yale B, T = 32, by auto: reading, choosing, fitting, matching",
    race,
}];

fn race(track: &Track<'_>) -> Result<Finish> {
    let size: Size = "96x84".parse().map_err(anyhow::Error::msg)?;
    let set = data::load("yaleb", Sizing::Exact(size))?.context("Yale B is missing")?.images;
    let (trial, classes) = (Trial::split(&set, Pick::First(32), 0)?, set.classes().names);
    let mut manifest = String::from("path,subject,role\n");
    for (images, role) in [(&trial.train, "train"), (&trial.probes, "probe")] {
        for sample in images.samples() {
            let path = std::path::absolute(&sample.name)?.to_string_lossy().replace('"', "\"\"");
            let number = classes.iter().position(|class| *class == sample.class).unwrap_or(0);
            writeln!(manifest, "\"{path}\",{number},{role}")?;
        }
    }
    let path = track.folder.join("manifest.csv");
    std::fs::write(&path, manifest)?;

    let evaluate = || {
        let options = ReadOptions { sizing: Sizing::Exact(size), ..ReadOptions::default() };
        let trial = Trial::from_roles(&faceio::read_set(&path, &options)?.0)?;
        Ok(trial.run(Method::named("auto")?, &Context::default())?.accuracy)
    };
    track.race(&[&"fisherfaces", &size.height(), &size.width()], evaluate, |ours, theirs, _| {
        ensure!(ours >= theirs[0], "we score {ours:.1}%, and OpenCV {:.1}%", theirs[0]);
        Ok(format!("{ours:.1}%; the peer {:.1}%", theirs[0]))
    })
}
