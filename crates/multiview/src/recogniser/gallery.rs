use std::collections::HashMap;

use faceio::Sample;
use lowrank_core::check;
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
    /// A column for each image.
    #[serde(with = "stored::matrix")]
    pub features: DMatrix<f32>,
}

impl Gallery {
    pub fn add(&mut self, samples: &[Sample], features: DMatrix<f32>) -> Result<(), Error> {
        let length = if self.images.is_empty() { features.nrows() } else { self.features.nrows() };
        check::size("the number of feature vectors", samples.len(), features.ncols())?;
        check::size("the number of features", length, features.nrows())?;
        // Growing the vector in place keeps a long series of additions linear.
        let mut entries: Vec<f32> = std::mem::take(&mut self.features).data.into();
        entries.extend_from_slice(features.as_slice());
        self.features = DMatrix::from_vec(length, self.images.len() + samples.len(), entries);

        let mut known: HashMap<String, usize> = self.classes.iter().cloned().zip(0..).collect();
        for sample in samples {
            let class = *known.entry(sample.class.clone()).or_insert_with(|| {
                self.classes.push(sample.class.clone());
                self.classes.len() - 1
            });
            self.images.push(class);
        }
        Ok(())
    }

    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        let class = self.classes.iter().position(|other| other == name);
        let class = class.ok_or_else(|| Error::UnknownClass(name.into()))?;
        if self.classes.len() <= 2 {
            return Err(Error::LastClasses(name.into()));
        }
        let kept: Vec<usize> =
            (0..self.images.len()).filter(|&at| self.images[at] != class).collect();
        self.features = self.features.select_columns(&kept);
        self.images.retain(|&other| other != class);
        self.images.iter_mut().for_each(|other| *other -= usize::from(*other > class));
        self.classes.remove(class);
        Ok(())
    }

    /// The images of each class.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.len()];
        self.images.iter().for_each(|&class| sizes[class] += 1);
        sizes
    }

    /// Whether a gallery from a file has the invariants that `add` and `remove` keep.
    pub fn is_sound(&self) -> bool {
        self.images.len() == self.features.ncols()
            && !self.features.is_empty()
            && self.images.iter().all(|&class| class < self.classes.len())
            && !self.sizes().contains(&0)
    }
}
