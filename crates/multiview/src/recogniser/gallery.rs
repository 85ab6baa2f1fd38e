use std::collections::HashMap;

use faceio::Sample;
use lowrank_core::check;
use lowrank_linalg::join_columns;
use nalgebra::DMatrix;

use crate::Error;

/// The images that probes are matched against.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Gallery {
    pub classes: Vec<String>,
    pub images: Vec<Enrolled>,
    /// A column for each image.
    pub features: DMatrix<f32>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Enrolled {
    pub name: String,
    /// A position in the gallery's classes.
    pub class: usize,
}

impl Gallery {
    pub fn add(&mut self, samples: &[Sample], features: DMatrix<f32>) -> Result<(), Error> {
        check::size("the number of feature vectors", samples.len(), features.ncols())?;
        self.features = if self.images.is_empty() {
            features
        } else {
            join_columns(&[self.features.as_view(), features.as_view()])?
        };
        let mut known: HashMap<String, usize> = self.classes.iter().cloned().zip(0..).collect();
        for sample in samples {
            let class = *known.entry(sample.class.clone()).or_insert_with(|| {
                self.classes.push(sample.class.clone());
                self.classes.len() - 1
            });
            self.images.push(Enrolled { name: sample.name.clone(), class });
        }
        Ok(())
    }
}
