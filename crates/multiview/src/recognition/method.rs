use std::ops::ControlFlow;

use faceio::ImageSet;
use lowrank_core::{Progress, Real, Report, check, unobserved};
use lowrank_linalg::Projection;
use nalgebra::DMatrix;

use super::matcher::Matcher;
use super::needs::{Needs, Workload, check_gallery};
use super::stage::Stage;
use crate::Error;

/// A way to turn labelled images into a [`Recogniser`](crate::Recogniser).
#[derive(Debug, Clone)]
pub struct Method {
    /// What users type, in lower case.
    pub name: &'static str,
    /// Its heading in a table.
    pub title: &'static str,
    /// What it is, in one line.
    pub about: &'static str,
    /// What it asks of the training set.
    pub needs: Needs,
    /// Fits a training set that meets those needs.
    pub learn: fn(&ImageSet, &Context<'_>) -> Result<Learned, Error>,
}

/// Methods are told apart by their names.
impl PartialEq for Method {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// What a caller passes to any method.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Seeds whatever is random.
    pub seed: u64,
    /// The most dimensions to project to, in place of the method's own choice. Only a method
    /// whose needs say [`takes_dims`](Needs::takes_dims) reads it.
    pub dims: Option<usize>,
    /// Sees each round of an iterative method, and may cancel it.
    pub observer: &'a (dyn Fn(&Progress<'_>) -> ControlFlow<()> + Sync),
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self { seed: 0, dims: None, observer: &unobserved }
    }
}

/// What a method finds.
#[derive(Debug, Clone, Default)]
pub struct Learned {
    /// The steps from pixels to features.
    pub stages: Vec<Stage>,
    /// The steps that follow for an image of each view, if the method tells views apart.
    pub by_view: Vec<(String, Vec<Stage>)>,
    /// How features give scores.
    pub matcher: Matcher,
    /// Whether each gallery image's mirror is enrolled too.
    pub enrolls_mirrors: bool,
    /// The training images' features, if they are not what the stages make of them.
    pub gallery: Option<DMatrix<f32>>,
    /// The sizes and choices that the data led to, in words.
    pub summary: String,
    /// How its iteration ended, if it has one.
    pub report: Option<Report>,
    /// The method in the list that it chose to do the work, if it only chooses.
    pub chosen: Option<&'static Method>,
}

impl Learned {
    /// Scales each image to unit norm and projects it, for a search of the nearest neighbour.
    pub fn projecting<T: Real>(projection: &Projection<T>, report: Option<Report>) -> Self {
        Self {
            stages: vec![Stage::UnitNorm, Stage::Project(projection.cast())],
            summary: format!("{} dimensions", projection.basis.ncols()),
            report,
            ..Self::default()
        }
    }
}

impl Method {
    /// Refuses a training set that does not meet the method's needs.
    pub fn check(&self, train: &ImageSet) -> Result<(), Error> {
        check::data("the training set", train.pixels().as_view())?;
        let (views, classes) = (train.views().names.len(), train.classes().names.len());
        let (fewest, most) = (self.needs.views.start(), self.needs.views.end());
        let need = if classes < 2 {
            "at least 2 classes, and there is 1".into()
        } else if !self.needs.views.contains(&views) {
            let bound = if fewest == most { "exactly" } else { "at least" };
            format!("{bound} {fewest} views, not {views}")
        } else if self.needs.repeats && classes == train.len() {
            "a class with more than one training image".into()
        } else {
            return Ok(());
        };
        Err(Error::Misfit { method: self.name, need })
    }

    /// Refuses work whose gallery is too large for the method, or that would not fit in memory.
    pub fn check_size(&self, work: &Workload) -> Result<(), Error> {
        check_gallery(work.gallery, self.needs.largest_gallery)?;
        Ok(free_memory::check(self.needs.memory.bytes(work))?)
    }
}
