use std::collections::HashMap;

use lowrank_core::{Real, check};
use lowrank_linalg::{
    Error as KernelError, add_scaled, centred, column_mean, gram, scale_columns, transposed,
};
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

    /// Takes `samples` apart into their deviations within the classes, their class means' deviations
    /// and their mean. Applies the linear `map` to each part with its coefficient, and adds them up.
    ///
    /// The matrices `M` of the supervised terms are multiples of the identity on each part. So this
    /// gives `X M`, and solves `A Z + B Z M = C`, without a square of the number of samples.
    pub fn map_parts<T: Real>(
        &self,
        samples: &DMatrix<T>,
        [within, between, overall]: [T; 3],
        map: impl Fn(T, DMatrix<T>) -> Result<DMatrix<T>, KernelError>,
    ) -> Result<DMatrix<T>, KernelError> {
        let (means, mean) = (self.means(samples.as_view()), column_mean(samples)?);
        let mut sum = map(within, self.deviations(samples.as_view(), &means))?;
        let means = map(between, centred(&means, &mean)?)?;
        let mean = map(overall, DMatrix::from_column_slice(mean.len(), 1, mean.as_slice()))?;
        for (mut sample, &id) in sum.column_iter_mut().zip(&self.ids) {
            add_scaled(sample.as_mut_slice(), T::one(), means.column(id).as_slice());
            add_scaled(sample.as_mut_slice(), T::one(), mean.as_slice());
        }
        Ok(sum)
    }

    /// `X M X'`, for coefficients of `M` that are not negative.
    pub fn weighted_scatter<T: Real>(
        &self,
        samples: &DMatrix<T>,
        coefficients: [T; 3],
    ) -> Result<DMatrix<T>, KernelError> {
        Ok(gram(transposed(&self.map_parts(samples, coefficients, |m, part| Ok(part * m.sqrt()))?)))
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
