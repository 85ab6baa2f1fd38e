use anyhow::{Result, ensure};
use cca::Cca;
use lowrank_linalg::product;

use super::Row;
use super::race::{Finish, Track};
use super::synthetic::Draw;

pub const ROWS: &[Row] = &[
    Row {
        name: "cca-tall",
        work: "synthetic 100,000 x (200, 200)",
        race: |track| race(track, 100_000, [200, 200], 0.0),
    },
    Row {
        name: "cca-tall-uneven",
        work: "synthetic 140,000 x (90, 240)",
        race: |track| race(track, 140_000, [90, 240], 0.0),
    },
    Row {
        name: "cca-wide",
        work: "synthetic 1,216 x (4032, 4032), with a ridge",
        race: |track| race(track, 1216, [4032, 4032], 1.0),
    },
    Row {
        name: "cca-wide-uneven",
        work: "synthetic 900 x (5500, 3000), with a ridge",
        race: |track| race(track, 900, [5500, 3000], 0.1),
    },
];

const COMPONENTS: usize = 20;

fn race(track: &Track<'_>, samples: usize, lengths: [usize; 2], ridge: f64) -> Result<Finish> {
    let mut draw = Draw::new(0);
    let shared = draw.gaussian(COMPONENTS, samples) * 0.2;
    let [x, y] = lengths.map(|length| {
        anyhow::Ok(
            product(&draw.gaussian(length, COMPONENTS), &shared)? + draw.gaussian(length, samples),
        )
    });
    let (x, y) = (x?, y?);
    track.share("x", &x)?;
    track.share("y", &y)?;
    let fit = || Ok(Cca { components: Some(COMPONENTS), ridge }.fit(&x, &y)?);
    track.race(&[&"cca", &COMPONENTS, &ridge], fit, |model, theirs, _| {
        let gaps =
            model.correlations().iter().zip(&theirs).map(|(ours, theirs)| (ours - theirs).abs());
        let gap = gaps.fold(0.0, f64::max);
        ensure!(theirs.len() == COMPONENTS && gap < 1e-9, "the correlations differ by {gap:.1e}");
        Ok(format!("{COMPONENTS} correlations within {gap:.0e}"))
    })
}
