//! Singular value thresholding inside a loop, for a matrix that is known only by its products.
//!
//! It keeps a subspace that is wider than the surviving values need, and refines it by one sweep of
//! subspace iteration as the matrix moves. The error is a fraction of that move, so it falls with the
//! loop's residual and is gone at a fixed point. Unlike `NuclearTracker`, it never decomposes the
//! whole of a large matrix, and its answer is in factors.

use lowrank_core::{Error, Real};
use lowrank_linalg::{
    ShortGram, column_of, converted, l2_norm, product, qr, random_basis, scale_columns, transposed,
};
use nalgebra::DMatrix;

use crate::factored::Factored;

/// The most sweeps that wait for the values to settle.
const MOST_SWEEPS: usize = 50;

/// A matrix `A`.
pub(crate) trait Operator<T: Real> {
    fn shape(&self) -> (usize, usize);

    /// `A M`.
    fn times(&self, other: &DMatrix<T>) -> Result<DMatrix<T>, Error>;

    /// `A'M`.
    fn transposed_times(&self, other: &DMatrix<T>) -> Result<DMatrix<T>, Error>;
}

impl<T: Real> Operator<T> for DMatrix<T> {
    fn shape(&self) -> (usize, usize) {
        (self.nrows(), self.ncols())
    }

    fn times(&self, other: &DMatrix<T>) -> Result<DMatrix<T>, Error> {
        product(self, other)
    }

    fn transposed_times(&self, other: &DMatrix<T>) -> Result<DMatrix<T>, Error> {
        product(transposed(self), other)
    }
}

impl<T: Real> Operator<T> for Factored<T> {
    fn shape(&self) -> (usize, usize) {
        (self.left.nrows(), self.right.ncols())
    }

    fn times(&self, other: &DMatrix<T>) -> Result<DMatrix<T>, Error> {
        self.left.times(&self.right.times(other)?)
    }

    fn transposed_times(&self, other: &DMatrix<T>) -> Result<DMatrix<T>, Error> {
        self.right.transposed_times(&self.left.transposed_times(other)?)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Thresholder<T: Real> {
    /// Its columns span the leading right singular vectors of the last matrix.
    subspace: DMatrix<T>,
    /// That matrix's leading singular values, and how many of them were above the threshold.
    values: Vec<T>,
    rank: usize,
    threshold: T,
}

impl<T: Real> Thresholder<T> {
    /// The nuclear norm of the last answer.
    pub fn nuclear_norm(&self) -> T {
        self.values[..self.rank].iter().map(|&value| value - self.threshold).sum()
    }

    /// The same state in another precision.
    pub fn cast<U: Real>(&self) -> Thresholder<U> {
        let cast = |value: &T| U::of(value.as_f64());
        Thresholder {
            subspace: converted(&self.subspace),
            values: self.values.iter().map(cast).collect(),
            rank: self.rank,
            threshold: cast(&self.threshold),
        }
    }

    /// `U max(S - threshold, 0) V'`, for a matrix that is near the last one.
    pub fn follow(&mut self, matrix: &dyn Operator<T>, threshold: T) -> Result<Factored<T>, Error> {
        let (rows, columns) = matrix.shape();
        let order = rows.min(columns);
        self.drop_vanished(threshold);
        loop {
            if self.is_narrow(order) {
                // A subspace of half the order saves nothing, and a complete one is exact.
                let wanted = self.rank + guard(self.rank) * 3 / 2;
                self.widen(columns, if 2 * wanted > order { order } else { wanted })?;
                // The new directions are random, so they need a sweep of their own.
                self.refine(matrix)?;
            }
            let answer = self.sweep(matrix, threshold)?;
            if !self.is_narrow(order) {
                return Ok(answer);
            }
        }
    }

    /// The same for any matrix: it sweeps until the values have settled.
    pub fn settle(&mut self, matrix: &dyn Operator<T>, threshold: T) -> Result<Factored<T>, Error> {
        let mut answer = self.follow(matrix, threshold)?;
        for _ in 1..MOST_SWEEPS {
            let earlier = self.values.clone();
            answer = self.follow(matrix, threshold)?;
            // The first value that does not survive has only to stay well short of the threshold.
            let allowed = |value: T| {
                (self.values[0] * T::of(64.0) * T::EPSILON).max((threshold - value) / T::of(64.0))
            };
            let mut pairs = self.values.iter().zip(earlier).take(self.rank + 1);
            if pairs.all(|(&value, earlier)| value - earlier <= allowed(value)) {
                break;
            }
        }
        Ok(answer)
    }

    /// A matrix of low rank leaves columns that are zero or only rounding, and lead nowhere.
    fn drop_vanished(&mut self, threshold: T) {
        let norm = |at| l2_norm(column_of(self.subspace.as_view(), at));
        let largest = self.values.first().map_or(T::zero(), |&first| first.min(threshold));
        let is_vanished = |&at: &usize| norm(at) <= largest * T::EPSILON.sqrt();
        let vanished = Vec::from_iter((0..self.subspace.ncols()).filter(is_vanished));
        self.subspace = std::mem::take(&mut self.subspace).remove_columns_at(&vanished);
    }

    fn is_narrow(&self, order: usize) -> bool {
        self.subspace.ncols() < order.min(self.rank + guard(self.rank))
    }

    fn widen(&mut self, length: usize, width: usize) -> Result<(), Error> {
        let known = self.subspace.ncols();
        let new = random_basis(length, width - known)?;
        self.subspace.resize_mut(length, width, T::zero());
        self.subspace.columns_range_mut(known..).copy_from(&new);
        Ok(())
    }

    /// Moves the subspace to `A'Q`, and returns `Q`: an orthonormal basis of its image.
    fn refine(&mut self, matrix: &dyn Operator<T>) -> Result<DMatrix<T>, Error> {
        let image = qr(&matrix.times(&self.subspace)?)?.q;
        self.subspace = matrix.transposed_times(&image)?;
        Ok(image)
    }

    /// Thresholds the part of the matrix that lies in the image of the subspace.
    fn sweep(&mut self, matrix: &dyn Operator<T>, threshold: T) -> Result<Factored<T>, Error> {
        let image = self.refine(matrix)?;
        let accuracy = T::EPSILON.cbrt().powi(2);
        let spectrum = ShortGram::new(self.subspace.as_view())?.spectrum(threshold, accuracy)?;
        let excess = spectrum.excess_over(threshold);
        (self.values, self.rank, self.threshold) =
            (spectrum.values().into(), excess.len(), threshold);

        let rotation = spectrum.leading_vectors(self.rank);
        let shares = excess.iter().zip(&self.values).map(|(&excess, &value)| excess / value);
        let left = scale_columns(product(&image, &rotation)?, shares);
        Ok(Factored { left, right: product(transposed(&rotation), transposed(&self.subspace))? })
    }
}

/// The directions beyond the survivors, which speed the iteration up and catch values that rise.
fn guard(rank: usize) -> usize {
    8 + rank / 4
}
