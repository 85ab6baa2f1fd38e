use std::borrow::Cow;

use faceio::{ImageSet, Size};
use lowrank_core::{Report, check};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::embedding::Embedding;
use super::gallery::{Evidence, Gallery};
use super::matcher::Matcher;
use super::method::{Learned, Method};
use super::needs::{BATCH, check_gallery};
use super::record::Record;
use super::stored;
use super::vectors::{Columns, Vectors};
use crate::Error;

/// A fitted method with its gallery. It says which class an image shows.
///
/// A model file holds these fields in this order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recogniser {
    method: String,
    summary: String,
    #[serde(with = "stored::size")]
    size: Size,
    pub(super) embedding: Embedding,
    pub(super) matcher: Matcher,
    enrolls_mirrors: bool,
    pub(super) gallery: Gallery,
    pub(super) strangers: Option<Strangers>,
    #[serde(skip)]
    report: Option<Report>,
    #[serde(skip)]
    pub(super) chosen: Option<&'static Method>,
    #[serde(skip)]
    record: Record,
}

/// The scores that a calibration gave to strangers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Strangers {
    /// Each one's best score, highest first.
    pub scores: Vec<f32>,
    /// The size of the gallery that they met.
    pub classes: usize,
    pub images: usize,
}

/// A class that a probe may show.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    /// The class's name.
    pub class: String,
    /// Higher is more alike, and 1 is a perfect match. It is not a probability.
    pub score: f32,
    /// The position, in the order of enrolment, of the class's image that is most like the probe.
    pub image: usize,
}

impl Recogniser {
    /// Enrolls `images`, whose features `learned` may already hold.
    pub(super) fn new(
        method: &str,
        size: Size,
        learned: Learned,
        record: Record,
        images: &ImageSet,
    ) -> Result<Self, Error> {
        let Learned {
            stages,
            by_view,
            matcher,
            enrolls_mirrors,
            gallery: features,
            summary,
            settled: _,
            dictionaries,
            report,
            chosen,
        } = learned;
        let (gallery, strangers) = (Gallery::default(), None);
        let mut new = Self {
            method: method.into(),
            summary,
            size,
            embedding: Embedding { stages, by_view },
            matcher,
            enrolls_mirrors,
            gallery,
            strangers,
            report,
            chosen,
            record: Record { dictionaries, ..record },
        };
        match features {
            Some(features) => new.gallery.add(images.samples(), features)?,
            None => new.enroll(images)?,
        }
        Ok(new)
    }

    /// The name of the method that made it.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The sizes and choices that the training images led to.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// How the method's iteration ended, if it has one. A model file does not keep this.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    /// The settings that were used, and any dictionaries. It is empty in a model from a file.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The size that it brings images to.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether it has to be told each probe's view.
    pub fn needs_views(&self) -> bool {
        self.parts() == 1 && (!self.embedding.by_view.is_empty() || self.matcher.needs_views())
    }

    /// The feature vectors that it reads, unless it reads images.
    pub fn vectors(&self) -> Option<Vectors> {
        self.embedding.columns().map(Columns::vectors)
    }

    /// The features that it compares, with a column for each image.
    pub fn embed(&self, images: &ImageSet) -> Result<DMatrix<f32>, Error> {
        check::not_empty("the set of images", images.pixels().as_view())?;
        let length = self.gallery.features.nrows();
        self.check_features(images.len(), 0)?;
        let mut all = Vec::with_capacity(images.len() * length);
        for batch in self.batches(images)? {
            let features = self.embedding.features(&batch)?;
            check::size("the number of features", length, features.nrows())?;
            all.extend_from_slice(features.as_slice());
        }
        Ok(DMatrix::from_vec(length, images.len(), all))
    }

    /// Refuses this many more `images` if they would pass the gallery's limit, or would not fit in
    /// memory beside the `other_bytes` that the caller has yet to allocate.
    pub fn check_room(&self, images: usize, other_bytes: usize) -> Result<(), Error> {
        let added = images.saturating_mul(self.copies());
        check_gallery(
            added.saturating_add(self.gallery.images.len()),
            self.matcher.largest_gallery(),
        )?;
        self.check_features(added, other_bytes)
    }

    /// Refuses the features of this many `images` if they would not fit in memory beside the
    /// `other_bytes`.
    pub fn check_features(&self, images: usize, other_bytes: usize) -> Result<(), Error> {
        let bytes = images.saturating_mul(self.gallery.features.nrows() * size_of::<f32>());
        Ok(free_memory::check(bytes.saturating_add(other_bytes))?)
    }

    /// Each class in the gallery, with the number of its images.
    pub fn classes(&self) -> impl Iterator<Item = (&str, usize)> {
        let sizes = self.gallery.sizes().into_iter().map(|size| size / self.copies());
        self.gallery.classes.iter().map(String::as_str).zip(sizes)
    }

    /// Adds images to the gallery, of old classes or new, without refitting. After an error, some
    /// may have been added.
    pub fn enroll(&mut self, images: &ImageSet) -> Result<(), Error> {
        check::not_empty("the set of images", images.pixels().as_view())?;
        self.check_room(images.len(), 0)?;
        for mut batch in self.batches(images)? {
            if self.enrolls_mirrors {
                // Each image's mirror follows it.
                let order: Vec<usize> =
                    (0..batch.len()).flat_map(|at| [at, batch.len() + at]).collect();
                batch = Cow::Owned(batch.chain(&batch.mirrored()).select(&order));
            }
            self.gallery.add(batch.samples(), self.embedding.features(&batch)?)?;
        }
        Ok(())
    }

    /// Takes a class out of the gallery. At least two must remain.
    pub fn remove(&mut self, class: &str) -> Result<(), Error> {
        if !self.gallery.classes.iter().any(|other| other == class) {
            return Err(Error::UnknownClass(class.into()));
        }
        if self.gallery.classes.len() <= 2 {
            return Err(Error::LastClasses(class.into()));
        }
        self.gallery = self.gallery.without(|other| other == class);
        Ok(())
    }

    /// For each probe, the best `top` classes, best first. The probes' classes are not read.
    pub fn rank(&self, probes: &ImageSet, top: usize) -> Result<Vec<Vec<Match>>, Error> {
        let mut ranked = Vec::with_capacity(probes.len());
        for batch in self.batches(probes)? {
            ranked
                .extend(self.weigh(&batch, false)?.iter().map(|evidence| self.best(evidence, top)));
        }
        Ok(ranked)
    }

    /// The best `top` classes for several images of one subject, by their mean score.
    pub fn rank_together(&self, probes: &ImageSet, top: usize) -> Result<Vec<Match>, Error> {
        check::not_empty("the set of images", probes.pixels().as_view())?;
        let mut fused = vec![Evidence { score: 0.0, image: 0 }; self.gallery.classes.len()];
        for batch in self.batches(probes)? {
            for evidence in self.weigh(&batch, true)? {
                for (sum, one) in fused.iter_mut().zip(evidence) {
                    *sum = Evidence { score: sum.score + one.score / probes.len() as f32, ..one };
                }
            }
        }
        Ok(self.best(&fused, top))
    }

    fn weigh(&self, probes: &ImageSet, together: bool) -> Result<Vec<Vec<Evidence>>, Error> {
        self.matcher.weigh(&self.gallery, &self.embedding.features(probes)?, probes, together)
    }

    fn best(&self, evidence: &[Evidence], top: usize) -> Vec<Match> {
        let mut order: Vec<usize> = (0..evidence.len()).collect();
        let better =
            |a: &usize, b: &usize| evidence[*b].score.total_cmp(&evidence[*a].score).then(a.cmp(b));
        if top < order.len() {
            order.select_nth_unstable_by(top, better);
            order.truncate(top);
        }
        order.sort_by(better);
        let found = |class: usize| Match {
            class: self.gallery.classes[class].clone(),
            score: evidence[class].score,
            image: evidence[class].image / self.copies(),
        };
        order.into_iter().map(found).collect()
    }

    /// The gallery's entries for each image.
    pub(super) fn copies(&self) -> usize {
        1 + usize::from(self.enrolls_mirrors)
    }

    /// How many views' features lie one after another in a sample's.
    pub(super) fn parts(&self) -> usize {
        self.embedding.columns().map_or(1, Columns::parts)
    }

    /// Images are brought to its size, but feature vectors have to have it.
    fn batches<'a>(
        &self,
        images: &'a ImageSet,
    ) -> Result<impl Iterator<Item = Cow<'a, ImageSet>> + use<'a>, Error> {
        let mut size = self.size;
        if self.embedding.columns().is_some() {
            check::size("the number of values in a sample", size.pixels(), images.size().pixels())?;
            size = images.size();
        }
        let batch = move |first: usize| match images.len() <= BATCH && images.size() == size {
            true => Cow::Borrowed(images),
            false => Cow::Owned(images.select(&Vec::from_iter(first..first + BATCH)).resized(size)),
        };
        Ok((0..images.len()).step_by(BATCH).map(batch))
    }
}
