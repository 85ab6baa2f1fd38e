//! Feature vectors in place of images.
//!
//! A sample is one object, with its views one after another, so no split can part them. A method
//! that relates views gets each as a sample of its own, with zeros in the place of the others. One
//! projection of those samples is a projection for each view, whatever their widths.

use std::str::FromStr;

use eval::Split;
use faceio::{ImageSet, Sample};
use lowrank_core::check;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::sampling::sample_of;

/// The most samples on which [`Scaling::Auto`] decides.
const BUDGET: usize = 1000;
const FOLDS: usize = 5;

/// Says that a set's samples are feature vectors. The set's size is 1 by the sum of the widths.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Vectors {
    /// Each view's name and width, in the order in which a sample holds them.
    pub views: Vec<(String, usize)>,
    /// Each column's name, which may be empty, or no names at all. A model only keeps them.
    pub names: Vec<String>,
    /// What is done about the columns' units.
    pub scaling: Scaling,
}

/// What is done about the units of feature vectors. It is read from `auto`, `standard` or `none`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scaling {
    /// Whichever of the others lets more training samples find a neighbour of their class.
    #[default]
    Auto,
    /// Each column gets mean 0 and variance 1 over the training samples.
    Standard,
    /// The values stay as they are.
    None,
}

impl FromStr for Scaling {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.to_ascii_lowercase() {
            "auto" => Ok(Self::Auto),
            "standard" => Ok(Self::Standard),
            "none" => Ok(Self::None),
            _ => Err("choose from auto, standard and none"),
        }
    }
}

/// How a model reads feature vectors. A model file holds these fields in this order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Columns {
    pub(super) views: Vec<(String, usize)>,
    names: Vec<String>,
    /// Each column's mean and standard deviation, or nothing if the values stay as they are.
    pub(super) moments: Vec<(f64, f64)>,
    /// Whether the later stages see each view as a sample.
    apart: bool,
}

impl Columns {
    pub(super) fn fit(vectors: &Vectors, train: &ImageSet, apart: bool) -> Result<Self, Error> {
        let Vectors { views, names, .. } = vectors.clone();
        let plain = Self { views, names, moments: Vec::new(), apart };
        plain.check(train.pixels())?;
        let standard = Self { moments: moments(train.pixels()), ..plain.clone() };
        let is_standard = match vectors.scaling {
            Scaling::Auto => standard.helps(train)?,
            other => other == Scaling::Standard,
        };
        Ok(if is_standard { standard } else { plain })
    }

    /// With nothing to hold out, only several views are taken to differ in their units.
    fn helps(&self, train: &ImageSet) -> Result<bool, Error> {
        let sample = train.select(&sample_of(&train.classes(), BUDGET));
        let classes = sample.classes();
        let folds = eval::folds(&classes.members(), FOLDS);
        let right = |samples: DMatrix<f32>| {
            let samples = samples.map(f64::from);
            let of_fold = |Split { train, test }: &Split| {
                let nearest =
                    eval::nearest(&samples.select_columns(train), &samples.select_columns(test))?;
                let pairs = nearest.into_iter().zip(test);
                Ok(pairs.filter(|&(at, &to)| classes.ids[train[at]] == classes.ids[to]).count())
            };
            folds.iter().map(of_fold).sum::<Result<usize, Error>>()
        };
        let standard = right(self.scaled(sample.pixels().clone())?)?;
        let plain = right(sample.pixels().clone())?;
        Ok(standard > plain || (standard == plain && self.views.len() > 1))
    }

    fn check(&self, samples: &DMatrix<f32>) -> Result<(), Error> {
        let mut widths = self.views.iter().map(|view| view.1);
        let sum = widths.clone().fold(0, usize::saturating_add);
        widths.try_for_each(|width| check::count("the width of a view", width))?;
        Ok(check::size("the number of values in a sample", sum, samples.nrows())?)
    }

    pub(super) fn scaled(&self, mut samples: DMatrix<f32>) -> Result<DMatrix<f32>, Error> {
        self.check(&samples)?;
        for mut sample in samples.column_iter_mut() {
            for (value, (mean, deviation)) in sample.iter_mut().zip(&self.moments) {
                *value = ((f64::from(*value) - mean) / deviation) as f32;
            }
        }
        check::finite("the standardised samples", samples.as_view())?;
        Ok(samples)
    }

    /// What a caller would say of samples like those that it was fitted to.
    pub(super) fn vectors(&self) -> Vectors {
        let scaling = if self.moments.is_empty() { Scaling::None } else { Scaling::Standard };
        Vectors { views: self.views.clone(), names: self.names.clone(), scaling }
    }

    /// How many samples the later stages see of each object.
    pub(super) fn parts(&self) -> usize {
        if self.apart { self.views.len().max(1) } else { 1 }
    }

    /// The samples that the later stages see. Those of one object follow each other.
    pub(super) fn prepare(&self, objects: &ImageSet) -> Result<ImageSet, Error> {
        let scaled = self.scaled(objects.pixels().clone())?;
        let (mut values, mut samples) = (Vec::new(), Vec::new());
        free_memory::check(scaled.len().saturating_mul(self.parts() * size_of::<f32>()))?;
        values.reserve_exact(scaled.len() * self.parts());
        for (whole, sample) in scaled.as_slice().chunks_exact(scaled.nrows()).zip(objects.samples())
        {
            if self.parts() == 1 {
                values.extend_from_slice(whole);
                samples.push(sample.clone());
                continue;
            }
            let mut first = 0;
            for (name, width) in &self.views {
                let (start, own) = (values.len(), first..first + width);
                values.resize(start + whole.len(), 0.0);
                values[start..][own.clone()].copy_from_slice(&whole[own]);
                samples.push(Sample { view: Some(name.clone()), ..sample.clone() });
                first += width;
            }
        }
        Ok(ImageSet::new(objects.size(), values, samples).expect("each sample has its values"))
    }

    /// Puts the features of each object's parts one after another.
    pub(super) fn joined(&self, features: DMatrix<f32>) -> Result<DMatrix<f32>, Error> {
        let (rows, objects) = (features.nrows() * self.parts(), features.ncols() / self.parts());
        check::size("the number of feature vectors", objects * self.parts(), features.ncols())?;
        Ok(DMatrix::from_vec(rows, objects, features.data.into()))
    }

    /// What to add to the model's summary.
    pub(super) fn remark(&self) -> String {
        let each = if self.parts() > 1 { "views apart, " } else { "" };
        let scaled = if self.moments.is_empty() { "as given" } else { "standardised" };
        format!("; {each}columns {scaled}")
    }
}

/// A constant column gets an infinite deviation, so that it counts for nothing in any unit.
fn moments(samples: &DMatrix<f32>) -> Vec<(f64, f64)> {
    let (samples, count) = (samples.map(f64::from), samples.ncols() as f64);
    let first = samples.column(0).into_owned();
    // Shifting by one sample leaves a constant column exactly zero.
    let mut sums = vec![(0.0, 0.0); samples.nrows()];
    for sample in samples.column_iter() {
        for ((sum, squares), (value, origin)) in sums.iter_mut().zip(sample.iter().zip(&first)) {
            *sum += value - origin;
            *squares += (value - origin) * (value - origin);
        }
    }
    let of_column = |((sum, squares), origin): ((f64, f64), &f64)| {
        let variance = squares / count - (sum / count).powi(2);
        (origin + sum / count, if variance > 0.0 { variance.sqrt() } else { f64::INFINITY })
    };
    sums.into_iter().zip(&first).map(of_column).collect()
}
