//! How well people who are not in the gallery can score.
//!
//! A method separates the classes that it was fitted on better than any others, so their scores
//! against each other would promise too much. Instead it is refitted on each half of the classes,
//! and the other half plays the strangers.

use std::collections::HashSet;

use faceio::ImageSet;
use lowrank_core::check;
use serde::{Deserialize, Serialize};

use super::{Recogniser, evenly};
use crate::{Context, Error, Method};

/// The most strangers' images from each half.
const PROBES: usize = 1000;
/// A threshold that fewer scores lie above comes from a fitted tail.
const FEWEST_ABOVE: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Strangers {
    /// Each one's best score, highest first.
    scores: Vec<f32>,
    /// The size of the gallery that they met.
    classes: usize,
    images: usize,
}

impl Recogniser {
    /// Prepares [`threshold`](Self::threshold), at the cost of two more fits of half the size. Pass
    /// what it was fitted with. It does nothing if half of the classes are too few to fit.
    pub fn calibrate(
        &mut self,
        method: &Method,
        train: &ImageSet,
        context: &Context<'_>,
    ) -> Result<(), Error> {
        let classes = train.classes();
        let mut scores = Vec::new();
        for parity in 0..2 {
            let known: HashSet<&String> = classes.names.iter().skip(parity).step_by(2).collect();
            let is_known = |sample: &faceio::Sample| known.contains(&sample.class);
            // The same choices give scores on the same scale.
            let context = Context { dims: Some(self.gallery.features.nrows()), ..*context };
            let method = self.chosen.and_then(|name| Method::named(name).ok()).unwrap_or(method);
            let refitted = match method.fit_for(&train.filter(is_known), Some(train), &context) {
                Err(
                    Error::Misfit { .. }
                    | Error::LowRank { .. }
                    | Error::Subspace(_)
                    | Error::Coupled(_)
                    | Error::UnknownView { .. },
                ) => {
                    return Ok(());
                }
                other => other?,
            };
            let others: Vec<usize> =
                (0..train.len()).filter(|&at| !is_known(&train.samples()[at])).collect();
            let probes = train.select(&evenly(&others, PROBES));
            for (best, probe) in refitted.rank(&probes, 2)?.iter().zip(probes.samples()) {
                scores.extend(
                    best.iter().find(|found| found.class != probe.class).map(|found| found.score),
                );
            }
        }
        scores.sort_by(|a, b| b.total_cmp(a));
        let images = train.len() * self.copies();
        self.strangers = Some(Strangers { scores, classes: classes.names.len() - 1, images });
        Ok(())
    }

    /// The score that about this share of strangers' images would exceed, or fewer.
    pub fn threshold(&self, false_accept_rate: f64) -> Result<f32, Error> {
        let in_range = 0.0 < false_accept_rate && false_accept_rate < 1.0;
        check::parameter("the false-accept rate", false_accept_rate, "between 0 and 1", in_range)?;
        let strangers = self.strangers.as_ref().filter(|strangers| strangers.scores.len() > 1);
        let Strangers { scores, classes, images } = strangers.ok_or(Error::NotCalibrated)?;
        // A larger gallery gives a stranger more chances, in proportion at most.
        let growth = (self.gallery.classes.len() as f64 / *classes as f64)
            .max(self.gallery.images.len() as f64 / *images as f64)
            .max(1.0);
        let above = scores.len() as f64 * false_accept_rate / growth;
        let tail = FEWEST_ABOVE.min(scores.len() - 1);
        if above >= tail as f64 {
            return Ok(scores[above as usize]);
        }
        let mean_excess = scores[..tail].iter().sum::<f32>() / tail as f32 - scores[tail];
        Ok(scores[tail] + mean_excess * (tail as f64 / above).ln() as f32)
    }
}
