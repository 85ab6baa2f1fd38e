mod embedding;
mod file;
mod gallery;
mod matcher;
mod sparse;
mod stage;
mod stored;
mod strangers;

use std::borrow::Cow;

use faceio::{ImageSet, Size};
use lowrank_core::{Report, check};
use serde::{Deserialize, Serialize};

use self::embedding::Embedding;
pub use self::file::ModelFault;
use self::gallery::Gallery;
use self::matcher::Evidence;
pub use self::matcher::Matcher;
pub use self::stage::Stage;
pub(crate) use self::stage::{describe_each, without_own_means};
use self::strangers::Strangers;
use crate::{Error, Learned};

/// The images whose features are held at once.
const BATCH: usize = 2048;

/// A fitted method with its gallery. It says which class an image shows.
///
/// A model file holds these fields in this order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recogniser {
    method: String,
    summary: String,
    #[serde(with = "stored::size")]
    size: Size,
    embedding: Embedding,
    matcher: Matcher,
    enrolls_mirrors: bool,
    gallery: Gallery,
    strangers: Option<Strangers>,
    #[serde(skip)]
    report: Option<Report>,
    #[serde(skip)]
    chosen: Option<&'static str>,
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
    pub(crate) fn new(
        method: &str,
        size: Size,
        learned: Learned,
        images: &ImageSet,
    ) -> Result<Self, Error> {
        let Learned {
            stages,
            by_view,
            matcher,
            enrolls_mirrors,
            gallery: features,
            summary,
            report,
            chosen,
        } = learned;
        let (method, chosen) = (method.into(), chosen.map(|method| method.name));
        let (gallery, strangers) = (Gallery::default(), None);
        let mut new = Self {
            method,
            summary,
            size,
            embedding: Embedding { stages, by_view },
            matcher,
            enrolls_mirrors,
            gallery,
            strangers,
            report,
            chosen,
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

    /// The size that it brings images to.
    pub fn size(&self) -> Size {
        self.size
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
        for mut batch in batches(images, self.size) {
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
        for batch in batches(probes, self.size) {
            ranked
                .extend(self.weigh(&batch, false)?.iter().map(|evidence| self.best(evidence, top)));
        }
        Ok(ranked)
    }

    /// The best `top` classes for several images of one subject, by their mean score.
    pub fn rank_together(&self, probes: &ImageSet, top: usize) -> Result<Vec<Match>, Error> {
        check::not_empty("the set of images", probes.pixels().as_view())?;
        let mut fused = vec![Evidence { score: 0.0, image: 0 }; self.gallery.classes.len()];
        for batch in batches(probes, self.size) {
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
    fn copies(&self) -> usize {
        1 + usize::from(self.enrolls_mirrors)
    }
}

fn batches(images: &ImageSet, size: Size) -> impl Iterator<Item = Cow<'_, ImageSet>> {
    let batch = move |first: usize| match images.len() <= BATCH && images.size() == size {
        true => Cow::Borrowed(images),
        false => Cow::Owned(images.select(&Vec::from_iter(first..first + BATCH)).resized(size)),
    };
    (0..images.len()).step_by(BATCH).map(batch)
}
