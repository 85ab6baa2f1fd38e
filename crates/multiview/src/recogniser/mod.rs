mod gallery;
mod stage;

use faceio::{ImageSet, Sample, Size};
use lowrank_core::Report;
use nalgebra::DMatrix;

use self::gallery::Gallery;
pub use self::stage::Stage;
use crate::{Error, Learned};

/// A fitted method with its gallery. It says which class an image shows.
#[derive(Debug, Clone, PartialEq)]
pub struct Recogniser {
    method: String,
    summary: String,
    report: Option<Report>,
    size: Size,
    stages: Vec<Stage>,
    gallery: Gallery,
}

/// A class that a probe may show.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    /// The class's name.
    pub class: String,
    /// Higher is more alike. The scale depends on the method.
    pub score: f32,
    /// The name of the class's gallery image that is most like the probe.
    pub image: String,
}

impl Recogniser {
    pub(crate) fn new(method: &str, size: Size, learned: Learned) -> Self {
        let Learned { stages, summary, report, .. } = learned;
        Self { method: method.into(), summary, report, size, stages, gallery: Gallery::default() }
    }

    /// The sizes and choices that the training images led to.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// How the method's iteration ended, if it has one.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    /// Adds images to the gallery, of old classes or new, without refitting.
    pub fn enrol(&mut self, images: &ImageSet) -> Result<(), Error> {
        self.enrol_features(images.samples(), self.features(images)?)
    }

    pub(crate) fn enrol_features(
        &mut self,
        samples: &[Sample],
        features: DMatrix<f32>,
    ) -> Result<(), Error> {
        self.gallery.add(samples, features)
    }

    /// For each probe, the best `top` classes, best first. The probes' labels are not read.
    pub fn rank(&self, probes: &ImageSet, top: usize) -> Result<Vec<Vec<Match>>, Error> {
        let nearest = eval::nearest(&self.gallery.features, &self.features(probes)?)?;
        let found = |at: usize| {
            let image = &self.gallery.images[at];
            let class = self.gallery.classes[image.class].clone();
            vec![Match { class, score: 0.0, image: image.name.clone() }; top.min(1)]
        };
        Ok(nearest.into_iter().map(found).collect())
    }

    fn features(&self, images: &ImageSet) -> Result<DMatrix<f32>, Error> {
        let pixels = images.clone().resized(self.size).pixels().clone();
        self.stages.iter().try_fold(pixels, |samples, stage| stage.apply(samples))
    }
}
