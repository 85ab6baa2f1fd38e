//! The leading singular values alone, by subspace iteration.

use lowrank_core::{Input, Real, check};
use nalgebra::{DMatrix, DMatrixView};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::spectrum::{upright, with_guard};
use crate::{Error, Spectrum, frobenius_norm, product, qr, svd, transposed, unit_columns};

/// Passes over the matrix for one estimate of its norm.
const MAX_POWER_STEPS: usize = 30;

impl<'a, T: Real> Spectrum<'a, T> {
    /// The singular values above `floor`, and a few more, starting from a `guess` at their vectors
    /// on the short side. The guess may have no columns.
    ///
    /// It iterates until the part of the matrix above the floor seems right to within `tolerance`
    /// times the largest value. It gives `None` once a complete decomposition would be cheaper.
    pub fn above(
        matrix: DMatrixView<'a, T>,
        floor: T,
        tolerance: T,
        guess: &DMatrix<T>,
    ) -> Result<Option<Self>, Error> {
        let (length, order) = upright(matrix).shape();
        check::size("the length of a guessed vector", order, guess.nrows())?;
        let (mut basis, mut width) = (guess.clone(), guess.ncols().max(with_guard(0)));
        let mut budget = complete_cost(length, order);
        // One pass is seldom enough, so there has to be room for two.
        while 2.0 * pass_cost(length, order, width) < budget {
            budget -= pass_cost(length, order, width);
            let is_fresh = basis.ncols() < width;
            if is_fresh {
                basis = widened(basis, width)?;
            }
            let left = qr(&product(upright(matrix), &basis)?)?.q;
            let next = svd(&product(transposed(upright(matrix)), &left)?)?;
            let found = Self { matrix, values: next.values, vectors: next.left };

            let survivors = found.count_above(floor);
            if survivors == width {
                width *= 2;
            } else if survivors + 2 > width {
                width = with_guard(survivors);
            } else if !is_fresh && found.error_since(&basis, floor)? <= tolerance {
                return Ok(Some(found));
            }
            basis = found.vectors;
        }
        Ok(None)
    }

    /// The vectors to pass to [`above`](Self::above) for a matrix near this one.
    pub fn guess(&self, floor: T) -> DMatrix<T> {
        self.leading_vectors(with_guard(self.count_above(floor)))
    }

    /// A pass cuts a vector's error by `(last value / its value)^2`, and its turn out of the
    /// `earlier` basis shows what that error was.
    fn error_since(&self, earlier: &DMatrix<T>, floor: T) -> Result<T, Error> {
        let overlaps = product(transposed(earlier), &self.vectors)?;
        let (largest, last) = (self.values[0], self.values[self.values.len() - 1]);
        let square = |at: usize| {
            let value = self.values[at];
            let turn_squared = (T::one() - overlaps.column(at).norm_squared()).abs();
            turn_squared * ((value - floor) / largest * (last / value).powi(2)).powi(2)
        };
        Ok((0..self.count_above(floor)).map(square).sum::<T>().sqrt())
    }
}

/// In the time of a product's operations. The factors allow for the slower decompositions.
fn complete_cost(length: usize, order: usize) -> f64 {
    (length + 12 * order) as f64 * (order as f64).powi(2)
}

fn pass_cost(length: usize, order: usize, width: usize) -> f64 {
    const OVERHEAD: f64 = 1e6;
    let (length, order, width) = (length as f64, order as f64, width as f64);
    (4.0 * length * order + (8.0 * length + 30.0 * order) * width) * width + OVERHEAD
}

/// `width` orthonormal columns in general position. They are the same on every call.
pub fn random_basis<T: Real>(length: usize, width: usize) -> Result<DMatrix<T>, Error> {
    widened(DMatrix::zeros(length, 0), width)
}

fn widened<T: Real>(basis: DMatrix<T>, width: usize) -> Result<DMatrix<T>, Error> {
    let known = basis.len();
    let mut basis = basis.resize_horizontally(width, T::zero());
    fill_with_noise(&mut basis.as_mut_slice()[known..], known);
    Ok(qr(&basis)?.q)
}

fn fill_with_noise<T: Real>(entries: &mut [T], seed: usize) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed as u64);
    entries.fill_with(|| T::of(rng.random_range(-1.0..1.0)));
}

/// The largest singular value, from below, to within a few percent.
pub fn estimate_spectral_norm<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> Result<T, Error> {
    let matrix = matrix.into();
    let matrix = matrix.view();
    check::not_empty("the matrix", matrix)?;
    let (mut right, mut norm) = (DMatrix::zeros(matrix.ncols(), 1), T::zero());
    fill_with_noise(right.as_mut_slice(), 0);
    for _ in 0..MAX_POWER_STEPS {
        let left = unit_columns(product(matrix, &unit_columns(right))?);
        right = product(transposed(matrix), &left)?;
        let earlier = std::mem::replace(&mut norm, frobenius_norm(&right));
        if !norm.is_finite() {
            check::finite("the matrix", matrix)?;
        }
        if norm <= earlier * T::of(1.005) {
            break;
        }
    }
    Ok(norm)
}
