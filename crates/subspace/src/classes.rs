use std::collections::HashMap;

use lowrank_core::{Real, check};
use lowrank_linalg::{add_scaled, column_mean, column_of, gram, transposed, vectorised, zeros};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::Error;

/// Each sample's class, renumbered from 0 without gaps.
pub(crate) struct Classes {
    ids: Vec<usize>,
    sizes: Vec<usize>,
    /// The position of each class's first sample.
    firsts: Vec<usize>,
}

impl Classes {
    pub fn new(labels: &[usize], samples: usize) -> Result<Self, Error> {
        check::size("the number of labels", samples, labels.len())?;
        let (mut known, mut sizes, mut firsts) = (HashMap::new(), Vec::new(), Vec::new());
        let number = |(at, &label): (usize, &usize)| {
            let id = *known.entry(label).or_insert(sizes.len());
            sizes.resize(known.len(), 0);
            firsts.resize(known.len(), at);
            sizes[id] += 1;
            id
        };
        Ok(Self { ids: labels.iter().enumerate().map(number).collect(), sizes, firsts })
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

    pub fn means<'a, T: Real>(&'a self, samples: DMatrixView<'a, T>) -> Means<'a, T> {
        let features = samples.nrows();
        let mut sums = vec![0.0; features * self.count()];
        vectorised(
            #[inline(always)]
            || {
                for (at, &id) in self.ids.iter().enumerate() {
                    let pairs = column_of(samples, at).iter().zip(self.first(samples, id));
                    for (sum, (&entry, &first)) in sums[id * features..].iter_mut().zip(pairs) {
                        *sum += (entry - first).as_f64();
                    }
                }
            },
        );
        let mut shifts = Vec::with_capacity(sums.len());
        for (sums, &size) in sums.chunks(features).zip(&self.sizes) {
            shifts.extend(sums.iter().map(|sum| T::of(sum / size as f64)));
        }
        Means { classes: self, samples, shifts: DMatrix::from_vec(features, self.count(), shifts) }
    }

    #[inline(always)]
    fn first<'a, T>(&self, samples: DMatrixView<'a, T>, class: usize) -> &'a [T] {
        column_of(samples, self.firsts[class])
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
        map: impl Fn(T, DMatrix<T>) -> Result<DMatrix<T>, Error>,
    ) -> Result<DMatrix<T>, Error> {
        let (means, mean) = (self.means(samples.as_view()), column_mean(samples)?);
        let mut sum = map(within, means.deviations())?;
        let means = map(between, means.centred())?;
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
    ) -> Result<DMatrix<T>, Error> {
        Ok(gram(transposed(&self.map_parts(samples, coefficients, |m, part| Ok(part * m.sqrt()))?)))
    }
}

/// The class means, each held as a shift from its class's first sample. So no digits are lost to an
/// offset or to a long sum, and a class of equal samples has no deviations at all.
pub(crate) struct Means<'a, T: Real> {
    classes: &'a Classes,
    samples: DMatrixView<'a, T>,
    shifts: DMatrix<T>,
}

impl<T: Real> Means<'_, T> {
    /// Each class's mean less the mean of all samples.
    pub fn centred(&self) -> DMatrix<T> {
        let Self { classes, samples, shifts } = self;
        let (mut means, mut overall) = (shifts.clone(), vec![0.0; shifts.nrows()]);
        for (class, mean) in means.as_mut_slice().chunks_mut(shifts.nrows()).enumerate() {
            let share = classes.sizes[class] as f64 / classes.ids.len() as f64;
            let firsts = classes.first(*samples, class).iter().zip(column_of(*samples, 0));
            for ((mean, overall), (&first, &origin)) in
                mean.iter_mut().zip(&mut overall).zip(firsts)
            {
                *mean += first - origin;
                *overall += share * mean.as_f64();
            }
        }
        for mean in means.as_mut_slice().chunks_mut(shifts.nrows()) {
            mean.iter_mut().zip(&overall).for_each(|(mean, &overall)| *mean -= T::of(overall));
        }
        means
    }

    /// The mean of the class means, in which each class counts once.
    pub fn balanced_mean(&self) -> Result<DVector<T>, Error> {
        let mut means = self.shifts.clone();
        for (class, mean) in means.as_mut_slice().chunks_mut(self.shifts.nrows()).enumerate() {
            add_scaled(mean, T::one(), self.classes.first(self.samples, class));
        }
        column_mean(means)
    }

    /// Each sample less its class's mean.
    pub fn deviations(&self) -> DMatrix<T> {
        let Self { classes, samples, shifts } = self;
        let mut deviations = zeros(samples.nrows(), samples.ncols());
        for (at, own) in deviations.as_mut_slice().chunks_mut(samples.nrows()).enumerate() {
            let id = classes.ids[at];
            let mean = classes.first(*samples, id).iter().zip(column_of(shifts.as_view(), id));
            let entries = own.iter_mut().zip(column_of(*samples, at));
            for ((own, &entry), (&first, &shift)) in entries.zip(mean) {
                *own = entry - first - shift;
            }
        }
        deviations
    }
}
