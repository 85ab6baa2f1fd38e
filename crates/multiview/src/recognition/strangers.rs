//! How well people who are not in the gallery can score.
//!
//! A method separates the classes that it was fitted on better than any others, so their scores
//! against each other would promise too much. Instead it is refitted on each half of the classes,
//! and the other half plays the strangers.

use std::collections::HashSet;

use faceio::ImageSet;
use lowrank_core::check;

use super::gallery::Evidence;
use super::method::{Context, Method};
use super::needs::CALIBRATION_IMAGES;
use super::recogniser::{Recogniser, Strangers};
use crate::Error;
use crate::sampling::{evenly, sample_of};
use crate::settings::{Assignment, DIMS};

/// A half leaves the gallery in this many groups. A stranger has to be really absent, because a
/// sparse code would otherwise go to its own class and spare the others.
const GROUPS: usize = 4;
/// The most images from each group.
const PROBES: usize = 250;
/// One look-alike passes with many images at once, and a few dozen classes may hold none. So the
/// threshold aims at this share of the rate asked for.
const CAUTION: f64 = 0.5;
/// A threshold that fewer scores lie above comes from a fitted tail.
const FEWEST_ABOVE: usize = 10;

impl Recogniser {
    /// Prepares [`threshold`](Self::threshold), at the cost of two more fits of half the size. Pass
    /// what it was fitted with. It does nothing if half of the classes are too few to fit.
    pub fn calibrate(
        &mut self,
        method: &Method,
        train: &ImageSet,
        context: &Context<'_>,
    ) -> Result<(), Error> {
        // The same choices give scores on the same scale. A chosen method ran at its defaults.
        let given = self.record().given.iter().filter(|one| self.chosen.is_none() && one.0 != DIMS);
        let settings = &Vec::from_iter(given.map(|&(name, value)| Assignment::new(name, value)));
        let (dims, vectors) = (Some(self.gallery.features.nrows() / self.parts()), self.vectors());
        let context = Context { dims, settings, vectors: vectors.as_ref(), ..*context };
        let method = self.chosen.unwrap_or(method);
        let budget = CALIBRATION_IMAGES.min(method.needs.largest_gallery);
        let train = &train.select(&sample_of(&train.classes(), budget));
        let classes = train.classes();
        let (mut scores, mut met) = (Vec::new(), (usize::MAX, usize::MAX));
        for parity in 0..2 {
            let known: HashSet<&String> = classes.names.iter().skip(parity).step_by(2).collect();
            let is_known = |sample: &faceio::Sample| known.contains(&sample.class);
            let refitted = match method.fit_for(&train.filter(is_known), Some(train), &context) {
                // Half of the classes may be too few, or may lack one of the views.
                Err(Error::Misfit { .. } | Error::UnknownView { .. }) => return Ok(()),
                Err(Error::Numerical(error)) if error.is_degenerate_data() => return Ok(()),
                other => other?,
            };
            let others: Vec<&str> =
                classes.names.iter().skip(1 - parity).step_by(2).map(|name| &**name).collect();
            let (whole, copies) = (&refitted.gallery, refitted.copies());
            for group in others.chunks(others.len().div_ceil(GROUPS)) {
                let group: HashSet<&str> = group.iter().copied().collect();
                let gallery = whole.without(|class| group.contains(class));
                let is_stranger = |&at: &usize| group.contains(&*train.samples()[at].class);
                let strangers =
                    evenly(&Vec::from_iter((0..train.len()).filter(is_stranger)), PROBES);
                let features = whole.features_of(strangers.iter().map(|at| at * copies));
                let evidence = refitted.matcher.weigh(
                    &gallery,
                    &features,
                    &train.select(&strangers),
                    false,
                )?;
                let best = |of_classes: &Vec<Evidence>| {
                    of_classes.iter().map(|one| one.score).reduce(f32::max)
                };
                scores.extend(evidence.iter().filter_map(best));
                met = met.min((gallery.classes.len(), gallery.images.len()));
            }
        }
        scores.sort_by(|a, b| b.total_cmp(a));
        self.strangers = Some(Strangers { scores, classes: met.0, images: met.1 });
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
        let above = scores.len() as f64 * false_accept_rate * CAUTION / growth;
        let tail = FEWEST_ABOVE.min(scores.len() - 1);
        if above >= tail as f64 {
            return Ok(scores[above as usize]);
        }
        let mean_excess = scores[..tail].iter().sum::<f32>() / tail as f32 - scores[tail];
        Ok(scores[tail] + mean_excess * (tail as f64 / above).ln() as f32)
    }
}
