use anyhow::{Context, Result, ensure};
use multiview::Cslrjsr;
use multiview::cslrjsr::Schedule;

use super::Row;
use super::race::{Finish, Track};
use crate::data;
use crate::pie::{accuracy, case, views};

pub const ROWS: &[Row] = &[
    Row {
        name: "cslrjsr",
        work: "PIE Case 3, the paper's schedule on both sides",
        race: |track| race(track, Schedule::PAPER),
    },
    Row {
        name: "cslrjsr-quick",
        work: "the same, our quick schedule against the paper's",
        race: |track| race(track, Schedule::QUICK),
    },
];

/// The starts differ and the iteration is chaotic, so accuracies scatter by about this much.
const SCATTER: f64 = 2.0;

fn race(track: &Track<'_>, schedule: Schedule) -> Result<Finish> {
    let pie = data::load_pie()?;
    let trial = case(&pie.images, 3, 1).trial.context("PIE lacks Case 3's poses")?(0)?;
    let views = views(&trial.train);
    for (index, view) in views.iter().enumerate() {
        track.share(&format!("view{index}"), view)?;
    }
    let fit = || Ok(Cslrjsr { schedule, ..Cslrjsr::default() }.fit(&views)?);
    track.race(&[&"cslrjsr"], fit, |model, their_projection, their_rounds| {
        let ours = accuracy(&trial, model.projection())?;
        let theirs = accuracy(&trial, &their_projection)?;
        ensure!(ours > theirs - SCATTER, "we score {ours:.1}%, and the reference {theirs:.1}%");
        let (rounds, their_rounds) = (model.report().rounds, their_rounds.unwrap_or(0));
        Ok(format!("{ours:.1}% in {rounds} rounds; the peer {theirs:.1}% in {their_rounds}"))
    })
}
