use std::collections::HashMap;

use lowrank_core::{Real, check};
use lowrank_linalg::{add_scaled, scale_columns};
use nalgebra::{DMatrix, DMatrixView};

use crate::Error;

/// Each sample's class, renumbered from 0 without gaps.
pub(crate) struct Classes {
    ids: Vec<usize>,
    sizes: Vec<usize>,
}

impl Classes {
    pub fn new(labels: &[usize], samples: usize) -> Result<Self, Error> {
        check::size("the number of labels", samples, labels.len())?;
        let (mut known, mut sizes) = (HashMap::new(), Vec::new());
        let number = |&label: &usize| {
            let id = *known.entry(label).or_insert(sizes.len());
            sizes.resize(known.len(), 0);
            sizes[id] += 1;
            id
        };
        Ok(Self { ids: labels.iter().map(number).collect(), sizes })
    }

    /// Requires what a discriminant needs: scatter both between and within the classes.
    pub fn several_with_repeats(self) -> Result<Self, Error> {
        let (classes, samples) = (self.count(), self.ids.len());
        if (2..samples).contains(&classes) {
            Ok(self)
        } else {
            Err(Error::Classes { classes, samples })
        }
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// A column for each class.
    pub fn means<T: Real>(&self, samples: DMatrixView<'_, T>) -> DMatrix<T> {
        let mut sums = DMatrix::zeros(samples.nrows(), self.count());
        for (sample, &id) in samples.column_iter().zip(&self.ids) {
            add_scaled(sums.column_mut(id).as_mut_slice(), T::one(), sample.as_slice());
        }
        scale_columns(sums, self.sizes.iter().map(|&size| T::of(size as f64).recip()))
    }

    /// Each sample less its class's column of `means`.
    pub fn deviations<T: Real>(
        &self,
        samples: DMatrixView<'_, T>,
        means: &DMatrix<T>,
    ) -> DMatrix<T> {
        let mut entries = Vec::with_capacity(samples.len());
        for (sample, &id) in samples.column_iter().zip(&self.ids) {
            let mean = means.column(id);
            entries.extend(sample.as_slice().iter().zip(mean.as_slice()).map(|(&x, &m)| x - m));
        }
        DMatrix::from_vec(samples.nrows(), samples.ncols(), entries)
    }
}
