//! Samples described by their kernel values with some landmarks: Nyström's method.

use lowrank_core::{Error, Real, Work, check, memory, threads};
use lowrank_linalg::{
    Projection, cholesky, invert_lower, l2_norm, lower_triangle, product, row_norms, scale_rows,
    transposed, vectorised,
};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::components::paired;
use crate::views::{batches, inverses, selected, subtracted};

/// How alike two samples are. They are first centred, and scaled to a mean squared norm of 1.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Kernel {
    /// `exp(-|a - b|^2 / (2 width^2))`.
    Gaussian {
        /// σ: above 0. Start from 1.
        width: f64,
    },
    /// `(1 + a'b)^degree`.
    Polynomial {
        /// At least 1.
        degree: u8,
    },
}

impl Kernel {
    pub(crate) fn check(self) -> Result<(), Error> {
        Ok(match self {
            Self::Gaussian { width } => check::positive("the kernel's width", width),
            Self::Polynomial { degree } => check::count("the kernel's degree", degree.into()),
        }?)
    }

    /// Turns a sample's inner products with others into kernel values, given all their squared norms.
    fn apply(self, column: &mut [f64], own_square: f64, squares: &[f64]) {
        match self {
            Self::Gaussian { width } => {
                // This pass also clears the vector registers, which a matrix product leaves in a
                // state that makes each call of `exp` several times slower.
                vectorised(
                    #[inline(always)]
                    || {
                        for (entry, square) in column.iter_mut().zip(squares) {
                            *entry =
                                (*entry - (own_square + square) / 2.0).min(0.0) / (width * width);
                        }
                    },
                );
                column.iter_mut().for_each(|entry| *entry = entry.exp());
            }
            Self::Polynomial { degree } => {
                column.iter_mut().for_each(|entry| *entry = (1.0 + *entry).powi(degree.into()));
            }
        }
    }
}

/// A kernel matrix is too near singular for `f32`, so all of this is in `f64`.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Landmarks<T: Real> {
    kernel: Kernel,
    mean: DVector<T>,
    /// For each feature. They bring the centred samples to a mean squared norm of 1.
    scales: Vec<f64>,
    /// Centred and scaled.
    points: DMatrix<f64>,
}

impl<T: Real> Landmarks<T> {
    /// The kernel's values, with a row for each landmark and a column for each sample.
    pub fn values(&self, samples: DMatrixView<'_, T>) -> Result<DMatrix<f64>, Error> {
        check::size("the number of features", self.mean.len(), samples.nrows())?;
        kernel_matrix(
            self.kernel,
            &self.points,
            &scale_rows(subtracted(samples, &self.mean), &self.scales),
        )
    }
}

fn scales<T: Real>(
    standardise: bool,
    view: usize,
    samples: DMatrixView<'_, T>,
    mean: &DVector<T>,
) -> Result<Vec<f64>, Error> {
    let mut norms = vec![0.0; mean.len()];
    for batch in batches(samples.ncols()) {
        let own = row_norms(subtracted::<T, f64>(samples.columns_range(batch), mean));
        norms.iter_mut().zip(own).for_each(|(norm, own)| *norm = own.hypot(*norm));
    }
    let (whole, varying) = (l2_norm(&norms), norms.iter().filter(|&&norm| norm != 0.0).count());
    if varying == 0 {
        return Err(Error::NoVariance(view));
    }
    let unit = |own: &f64| if standardise { own * (varying as f64).sqrt() } else { whole };
    let root = (samples.ncols() as f64).sqrt();
    inverses(&Vec::from_iter(norms.iter().map(|own| unit(own) / root)), view)
}

fn kernel_matrix(
    kernel: Kernel,
    a: &DMatrix<f64>,
    b: &DMatrix<f64>,
) -> Result<DMatrix<f64>, Error> {
    let mut values = product(transposed(a), b)?;
    let (a_squares, b_squares, rows) = (paired(a, a), paired(b, b), a.ncols().max(1));
    // An exponential takes about as long as a pass over eight entries.
    let share = Work::entries(8 * rows).items_per_task();
    let shares = values.as_mut_slice().chunks_mut(share * rows).zip(b_squares.chunks(share));
    threads::map(shares, |(own, b_squares)| {
        for (column, &square) in own.chunks_exact_mut(rows).zip(b_squares) {
            kernel.apply(column, square, &a_squares);
        }
    });
    Ok(values)
}

/// Features whose inner products are the kernel's: `L^-1 k(landmarks, x)`, where `L L'` is the
/// landmarks' kernel matrix.
pub(crate) struct Space<T: Real> {
    pub landmarks: Landmarks<T>,
    lower: DMatrix<f64>,
    inverse: DMatrix<f64>,
}

impl<T: Real> Space<T> {
    pub fn new(
        kernel: Kernel,
        standardise: bool,
        view: usize,
        samples: DMatrixView<'_, T>,
        mean: &DVector<T>,
        chosen: &[usize],
    ) -> Result<Self, Error> {
        let held = chosen.len() + batches(samples.ncols()).next().map_or(0, |batch| batch.len());
        memory::check::<f64>((8 * chosen.len() + samples.nrows()).saturating_mul(held))?;
        let scales = scales(standardise, view, samples, mean)?;
        let points = scale_rows(subtracted(selected(samples, chosen).as_view(), mean), &scales);
        let mut among = kernel_matrix(kernel, &points, &points)?;
        // A kernel matrix is singular to rounding, which this much outweighs.
        let jitter = among.trace() * f64::EPSILON * 16.0;
        (0..chosen.len()).for_each(|at| among[(at, at)] += jitter);
        let lower = cholesky(&among)?;
        let landmarks = Landmarks { kernel, mean: mean.clone(), scales, points };
        Ok(Self { landmarks, inverse: invert_lower(&lower)?, lower })
    }

    pub fn features(&self, samples: DMatrixView<'_, T>) -> Result<DMatrix<f64>, Error> {
        product(lower_triangle(&self.inverse), &self.landmarks.values(samples)?)
    }

    /// A projection of the features, as one of the kernel's values.
    pub fn of_values(
        &self,
        Projection { mean, basis }: &Projection<f64>,
    ) -> Result<Projection<f64>, Error> {
        let basis = product(transposed(&self.inverse), basis)?;
        Ok(Projection { mean: &self.lower * mean, basis })
    }
}
