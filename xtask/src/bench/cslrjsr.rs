use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

use anyhow::{Context, Result, ensure};
use multiview::Cslrjsr;

use multiview::methods::unit_views;

use super::Row;
use super::race::{Finish, Track};
use crate::data;
use crate::pie::{accuracy, case};

pub const ROWS: &[Row] = &[Row("cslrjsr", "PIE Case 3, the paper's schedule on both sides", race)];

/// The starts differ and the iteration is chaotic, so accuracies scatter by about this much.
const SCATTER: f64 = 1.0;

fn race(track: &Track<'_>) -> Result<Finish> {
    let pie = data::load_pie()?;
    let trial = case(&pie.images, 3, 1).trial.context("PIE lacks Case 3's poses")?(track.seed)?;
    let views = unit_views(&trial.train);
    for (index, view) in views.iter().enumerate() {
        track.share(&format!("view{index}"), view)?;
    }
    // Each run has its own start, as one unlucky start says little about either side.
    let (seeds, (finished, models)) = (AtomicU64::new(0), mpsc::channel());
    let fit = || {
        let seed = seeds.fetch_add(1, Ordering::Relaxed);
        Ok(finished.send(Cslrjsr { seed, ..Cslrjsr::default() }.fit(&views)?)?)
    };
    track.race(&[&"cslrjsr"], fit, |(), their_projection| {
        let (mut scores, mut runs) = (Vec::new(), Vec::new());
        for model in models.try_iter() {
            let score = accuracy(&trial, model.projection())?;
            scores.push(score);
            runs.push(format!("{score:.1}% in {} rounds", model.report().rounds));
        }
        scores.sort_by(f64::total_cmp);
        let theirs = accuracy(&trial, &their_projection)?;
        let agreement = format!("{}; the peer {theirs:.1}%", runs.join(", "));
        ensure!(scores[scores.len() / 2] > theirs - SCATTER, "our median is too low: {agreement}");
        Ok(agreement)
    })
}
