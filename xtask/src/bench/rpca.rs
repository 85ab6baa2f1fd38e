use anyhow::{Context, Result, ensure};
use eval::Pick;
use faceio::Sizing;
use lowrank_prox::{Nuclear, Prox};
use multiview::Trial;
use nalgebra::DMatrix;
use rpca::Pcp;

use super::Row;
use super::race::{Finish, Track};
use super::synthetic::Draw;
use crate::data;

pub const ROWS: &[Row] = &[
    Row {
        name: "rpca-planted",
        work: "synthetic 1000x1000, rank 50, 10% gross errors",
        race: |track| planted(track, (1000, 1000), 50, 0.1),
    },
    Row {
        name: "rpca-planted-wide",
        work: "synthetic 850x1300, rank 35, 7% gross errors",
        race: |track| planted(track, (850, 1300), 35, 0.07),
    },
    Row { name: "rpca-yaleb", work: "Yale B, 8064x1216, of high rank", race: yale },
];

/// Both sides stop at the same residual, a little short of the optimum.
const OBJECTIVE_SLACK: f64 = 1e-5;

fn planted(
    track: &Track<'_>,
    (rows, columns): (usize, usize),
    rank: usize,
    share: f64,
) -> Result<Finish> {
    let mut draw = Draw::new(0);
    let truth = draw.low_rank(rows, columns, rank)?;
    let matrix = draw.corrupt(&truth, share, 50.0);
    track.share("matrix", &matrix)?;
    track.race(
        &[&"rpca"],
        || Ok(Pcp::default().fit(&matrix)?),
        |parts, theirs, _| {
            let [ours, theirs] =
                [parts.low_rank(), &theirs].map(|found| (found - &truth).norm() / truth.norm());
            ensure!(
                parts.rank() == rank && ours < (2.0 * theirs).max(1e-7),
                "our error is {ours:.1e}"
            );
            Ok(format!("error {ours:.0e}; the peer {theirs:.0e}"))
        },
    )
}

fn yale(track: &Track<'_>) -> Result<Finish> {
    let size = Sizing::Exact("96x84".parse().map_err(anyhow::Error::msg)?);
    let set = data::load("yaleb", size)?.context("Yale B is missing")?;
    let matrix = Trial::split(&set.images, Pick::First(32), 0)?.train.pixels().map(f64::from);
    track.share("matrix", &matrix)?;
    let objective = |low_rank: &DMatrix<f64>| {
        let sparse = Pcp::usual_weight(matrix.shape()) * (&matrix - low_rank).abs().sum();
        anyhow::Ok(Nuclear::new(1.0)?.value(low_rank)? + sparse)
    };
    track.race(
        &[&"rpca"],
        || Ok(Pcp::default().fit(&matrix)?),
        |parts, theirs, _| {
            let (ours, theirs) = (objective(parts.low_rank())?, objective(&theirs)?);
            ensure!(
                ours < theirs * (1.0 + OBJECTIVE_SLACK),
                "our objective is {ours}, not {theirs}"
            );
            Ok(format!("objective {ours:.3} at rank {}; the peer {theirs:.3}", parts.rank()))
        },
    )
}
