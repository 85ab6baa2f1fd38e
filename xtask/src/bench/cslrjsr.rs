use std::cell::RefCell;

use anyhow::{Context, Result, ensure};
use multiview::Cslrjsr;
use multiview::cslrjsr::Schedule;
use multiview::methods::unit_views;

use super::Row;
use super::race::{Finish, Track};
use crate::data;
use crate::pie::{accuracy, case};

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
    let views = unit_views(&trial.train);
    for (index, view) in views.iter().enumerate() {
        track.share(&format!("view{index}"), view)?;
    }
    // Each run has its own start, as one unlucky start says little about either side.
    let models = RefCell::new(Vec::new());
    let fit = || {
        let seed = models.borrow().len() as u64;
        models.borrow_mut().push(Cslrjsr { schedule, seed, ..Cslrjsr::default() }.fit(&views)?);
        Ok(())
    };
    track.race(&[&"cslrjsr"], fit, |(), their_projection, their_rounds| {
        let (mut scores, mut runs) = (Vec::new(), Vec::new());
        for model in models.borrow().iter() {
            let score = accuracy(&trial, model.projection())?;
            scores.push(score);
            runs.push(format!("{score:.1}% in {} rounds", model.report().rounds));
        }
        scores.sort_by(f64::total_cmp);
        let (theirs, their_rounds) =
            (accuracy(&trial, &their_projection)?, their_rounds.unwrap_or(0));
        let agreement = format!("{}; the peer {theirs:.1}% in {their_rounds}", runs.join(", "));
        ensure!(scores[scores.len() / 2] > theirs - SCATTER, "our median is too low: {agreement}");
        Ok(agreement)
    })
}
