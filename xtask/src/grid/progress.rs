//! What a long run says on standard error while it works.

use std::time::Duration;

use anyhow::Result;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::cell::Timed;

/// The work of one method, counted in training images, since larger cases take longer.
#[derive(Clone, Copy, Default)]
struct Tally {
    images_left: usize,
    images_timed: usize,
    seconds: f64,
}

pub struct Progress {
    bar: ProgressBar,
    methods: Vec<Tally>,
    workers: usize,
}

impl Progress {
    /// `images` is, for each method, the number of training images over all its fits.
    pub fn new(fits: usize, images: impl Iterator<Item = usize>, workers: usize) -> Result<Self> {
        let style = ProgressStyle::with_template("{bar:20} {pos}/{len} {elapsed} {msg}")?;
        let methods = images.map(|images_left| Tally { images_left, ..Tally::default() }).collect();
        Ok(Self { bar: ProgressBar::new(fits as u64).with_style(style), methods, workers })
    }

    /// A fit of so many `images` has ended, with no result if it failed.
    pub fn fitted(&mut self, task: &str, column: usize, images: usize, result: Option<&Timed>) {
        let tally = &mut self.methods[column];
        tally.images_left -= images;
        if let Some(Timed { score, seconds }) = result {
            if let Some(seconds) = seconds {
                tally.images_timed += images;
                tally.seconds += seconds;
            }
            let note = if seconds.is_none() { ", from an earlier run" } else { "" };
            self.say(&format!("{task}: {:.2}%, {:.1} s{note}", score.accuracy, score.fit_seconds));
        }
        self.bar.set_message(self.time_left().unwrap_or_default());
        self.bar.inc(1);
    }

    /// A case has ended.
    pub fn row(&self, row: &str) {
        self.say(&format!("\n{row}{}\n", self.time_left().map_or_default(|left| left + ".")));
    }

    fn say(&self, line: &str) {
        self.bar.suspend(|| eprintln!("{line}"));
    }

    /// Known once each method that has work left has been timed.
    fn time_left(&self) -> Option<String> {
        let pending = self.methods.iter().filter(|tally| tally.images_left > 0);
        let seconds = pending.map(|it| it.seconds * it.images_left as f64 / it.images_timed as f64);
        let left = Duration::try_from_secs_f64(seconds.sum::<f64>() / self.workers as f64).ok()?;
        (!left.is_zero()).then(|| format!("About {} left", HumanDuration(left)))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
