//! A matrix of low rank, held as the product of two thin factors.

use std::ops::Range;

use lowrank_core::{Error, Real};
use lowrank_linalg::{add_product, join_columns, product, qr_triangle, transposed};
use lowrank_prox::{Nuclear, Prox};
use nalgebra::DMatrix;

/// `L R`.
#[derive(Clone)]
pub(crate) struct Factored<T: Real> {
    pub left: DMatrix<T>,
    pub right: DMatrix<T>,
}

impl<T: Real> Factored<T> {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { left: DMatrix::zeros(rows, 0), right: DMatrix::zeros(0, columns) }
    }

    /// The sum of at least one term, each times its coefficient. Their factors are joined in order.
    pub fn sum(terms: &[(f64, &Self)]) -> Result<Self, Error> {
        let (rows, columns) = (terms[0].1.left.nrows(), terms[0].1.right.ncols());
        let rank = terms.iter().map(|(_, term)| term.left.ncols()).sum();
        let mut entries = Vec::with_capacity(rows * rank);
        for &(scale, Self { left, .. }) in terms {
            entries.extend(left.as_slice().iter().map(|&entry| entry * T::of(scale)));
        }
        let left = DMatrix::from_vec(rows, rank, entries);
        let mut entries = Vec::with_capacity(rank * columns);
        for at in 0..columns {
            for (_, Self { right, .. }) in terms {
                entries.extend_from_slice(&right.as_slice()[at * right.nrows()..][..right.nrows()]);
            }
        }
        Ok(Self { left, right: DMatrix::from_vec(rank, columns, entries) })
    }

    /// These columns alone.
    pub fn columns(&self, columns: Range<usize>) -> Result<Self, Error> {
        let right = join_columns(&[self.right.columns_range(columns)])?;
        Ok(Self { left: self.left.clone(), right })
    }

    /// The same as these columns of a matrix that has `count`, and is zero in the others.
    pub fn placed_at(self, columns: Range<usize>, count: usize) -> Self {
        let mut right = DMatrix::zeros(self.right.nrows(), count);
        right.columns_range_mut(columns).copy_from(&self.right);
        Self { right, ..self }
    }

    pub fn to_dense(&self) -> Result<DMatrix<T>, Error> {
        product(&self.left, &self.right)
    }

    /// `A'L R`.
    pub fn projected(&self, onto: &DMatrix<T>) -> Result<DMatrix<T>, Error> {
        product(&product(transposed(onto), &self.left)?, &self.right)
    }

    /// `out += scale A'L R`.
    pub fn add_projected(
        &self,
        out: &mut DMatrix<T>,
        scale: T,
        onto: &DMatrix<T>,
    ) -> Result<(), Error> {
        add_product(out, scale, &product(transposed(onto), &self.left)?, &self.right)
    }

    pub fn nuclear_norm(&self) -> Result<T, Error> {
        let is_thin = self.left.ncols() < self.left.nrows();
        let short = if is_thin { qr_triangle(&self.left)? } else { self.left.clone() };
        Nuclear::new(T::one())?.value(product(&short, &self.right)?)
    }
}
