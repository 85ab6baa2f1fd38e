use std::ops::ControlFlow;

use faceio::ImageSet;
use lowrank_core::{Progress, Real, Report, check, unobserved};
use lowrank_linalg::Projection;
use nalgebra::DMatrix;

use super::matcher::Matcher;
use super::needs::{Needs, Reads, Workload, check_gallery};
use super::stage::Stage;
use super::vectors::Vectors;
use crate::Error;
use crate::settings::{Assignment, DIMS, Field, Tunable, Value, Values};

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
    /// Values in place of the defaults. Each has to apply to the method: see [`Method::share_of`].
    pub settings: &'a [Assignment],
    /// How the samples are laid out, if they are feature vectors and not images.
    pub vectors: Option<&'a Vectors>,
    /// Sees each round of an iterative method, and may cancel it.
    pub observer: &'a (dyn Fn(&Progress<'_>) -> ControlFlow<()> + Sync),
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self { seed: 0, dims: None, settings: &[], vectors: None, observer: &unobserved }
    }
}

impl Context<'_> {
    /// A method's `usual` settings, with the values that the caller gave.
    pub fn tune<T: Tunable>(&self, mut usual: T) -> Result<T, Error> {
        self.apply(&mut usual).map(|()| usual)
    }

    pub(super) fn apply(&self, settings: &mut dyn Tunable) -> Result<(), Error> {
        for Field { setting, mut set } in settings.fields() {
            if let Some(dims) = self.dims.filter(|_| setting.name == DIMS) {
                set(Value::Count(dims));
            }
            for assignment in self.settings.iter().filter(|one| setting.is_called(&one.name)) {
                match assignment.read(&setting).map_err(Error::BadSetting)?[..] {
                    [value] => set(value),
                    _ => return Err(Error::BadSetting(format!("{assignment} is not one value"))),
                }
            }
        }
        Ok(settings.check()?)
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
    /// The values that the data led to, for settings that were left at `auto`.
    pub settled: Values,
    /// Each view's dictionary, with an atom in each column, unless a stage holds it.
    pub dictionaries: Vec<(String, DMatrix<f32>)>,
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
        self.check_views(train, train.views().names.len())
    }

    /// Makes both [`check`](Self::check) and [`check_size`](Self::check_size), for images or for
    /// feature `vectors`. It reads only the samples of `train`, and takes the size from `work`.
    pub fn check_fit(
        &self,
        train: &ImageSet,
        work: &Workload,
        vectors: Option<&Vectors>,
    ) -> Result<(), Error> {
        match (vectors.map(|vectors| vectors.views.len()), self.needs.reads) {
            (Some(_), Reads::Pixels) => {
                let need = "images, and these are feature vectors".into();
                Err(Error::Misfit { method: self.name, need })
            }
            (Some(views @ 2..), Reads::Views) => {
                self.check_views(train, views)?;
                self.check_size(&Workload { train: work.train.saturating_mul(views), ..*work })
            }
            _ => self.check(train).and_then(|()| self.check_size(work)),
        }
    }

    fn check_views(&self, train: &ImageSet, views: usize) -> Result<(), Error> {
        check::data("the training set", train.pixels().as_view())?;
        let classes = train.classes().names.len();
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
