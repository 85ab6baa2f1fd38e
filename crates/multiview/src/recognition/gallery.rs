use faceio::{Labels, Sample};
use lowrank_core::check;
use lowrank_linalg::zeros;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::stored;
use crate::Error;

/// The images that probes are matched against. Every class has at least one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Gallery {
    pub classes: Vec<String>,
    /// For each image, a position in the classes.
    pub images: Vec<usize>,
    pub view_names: Vec<String>,
    /// For each image, a position in the views' names.
    pub views: Vec<usize>,
    /// A column for each image.
    #[serde(with = "stored::matrix")]
    pub features: DMatrix<f32>,
}

/// What one probe shows of one class.
#[derive(Debug, Clone, Copy)]
pub(super) struct Evidence {
    pub score: f32,
    /// The position of the class's most similar image in the gallery.
    pub image: usize,
}

impl Gallery {
    pub fn add(&mut self, samples: &[Sample], features: DMatrix<f32>) -> Result<(), Error> {
        let length = if self.images.is_empty() { features.nrows() } else { self.features.nrows() };
        check::size("the number of feature vectors", samples.len(), features.ncols())?;
        check::size("the number of features", length, features.nrows())?;
        let mut entries: Vec<f32> = std::mem::take(&mut self.features).data.into();
        if entries.capacity() - entries.len() < features.len() {
            // Growing by a share keeps a long series of additions linear. Doubling would waste memory.
            entries.reserve_exact(features.len().max(entries.len() / 8));
        }
        entries.extend_from_slice(features.as_slice());
        self.features = DMatrix::from_vec(length, self.images.len() + samples.len(), entries);

        self.images.extend(numbered(&mut self.classes, samples.iter().map(|one| &*one.class)));
        let views = samples.iter().map(|one| one.view.as_deref().unwrap_or_default());
        self.views.extend(numbered(&mut self.view_names, views));
        Ok(())
    }

    /// A copy without the classes that `leaves` picks.
    pub fn without(&self, leaves: impl Fn(&str) -> bool) -> Self {
        let class = |image: usize| self.classes[self.images[image]].as_str();
        let kept: Vec<usize> = (0..self.images.len()).filter(|&at| !leaves(class(at))).collect();
        let Labels { names: classes, ids: images } = kept.iter().map(|&at| class(at)).collect();
        Self {
            classes,
            images,
            view_names: self.view_names.clone(),
            views: kept.iter().map(|&at| self.views[at]).collect(),
            features: self.features_of(kept.iter().copied()),
        }
    }

    pub fn features_of(&self, images: impl ExactSizeIterator<Item = usize>) -> DMatrix<f32> {
        let mut features = zeros(self.features.nrows(), images.len());
        for (mut out, image) in features.column_iter_mut().zip(images) {
            out.as_mut_slice().copy_from_slice(self.features.column(image).as_slice());
        }
        features
    }

    /// `scores` has one for each image. The first wins a tie.
    pub fn best_of_each_class(&self, scores: impl Iterator<Item = f32>) -> Vec<Evidence> {
        let mut best = vec![Evidence { score: f32::NEG_INFINITY, image: 0 }; self.classes.len()];
        for (image, (score, &class)) in scores.zip(&self.images).enumerate() {
            if score > best[class].score {
                best[class] = Evidence { score, image };
            }
        }
        best
    }

    /// The images of each class.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.len()];
        self.images.iter().for_each(|&class| sizes[class] += 1);
        sizes
    }

    /// Whether a gallery from a file has the invariants that `add` keeps.
    pub fn is_sound(&self) -> bool {
        self.images.len() == self.features.ncols()
            && self.images.len() == self.views.len()
            && !self.features.is_empty()
            && self.images.iter().all(|&class| class < self.classes.len())
            && !self.sizes().contains(&0)
    }
}

/// Each label's position in `names`, to which new ones are added.
fn numbered<'a>(names: &mut Vec<String>, labels: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let (known, labels): (usize, Vec<&str>) = (names.len(), labels.collect());
    let mut all: Labels = names.iter().map(String::as_str).chain(labels).collect();
    *names = all.names;
    all.ids.split_off(known)
}
