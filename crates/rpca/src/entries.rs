//! The observed entries alone, and least squares on them.

use lowrank_core::{Real, Work, threads};
use lowrank_linalg::{add_scaled, cholesky, column_of, dot, gram, l2_norm, transposed};
use nalgebra::{DMatrix, DMatrixView};

use crate::Error;
use crate::data::Data;

/// A sparse matrix: for each column, the rows and the values of its entries.
#[derive(Clone)]
pub(crate) struct Entries {
    pub rows: usize,
    pub columns: Vec<Vec<(usize, f64)>>,
}

impl Entries {
    /// The observed entries of the `data`, over `unit`.
    pub fn of<T: Real>(data: &Data<'_, T>, unit: f64) -> Self {
        let (rows, columns) = data.shape();
        let column =
            |at| data.column(at).entries().map(|(row, x)| (row, x.as_f64() / unit)).collect();
        Self { rows, columns: (0..columns).map(column).collect() }
    }

    pub fn transposed(&self) -> Self {
        let mut columns = vec![Vec::new(); self.rows];
        for (at, column) in self.columns.iter().enumerate() {
            column.iter().for_each(|&(row, value)| columns[row].push((at, value)));
        }
        Self { rows: self.columns.len(), columns }
    }

    pub fn count(&self) -> usize {
        self.columns.iter().map(Vec::len).sum()
    }

    pub fn norm(&self) -> f64 {
        self.columns.iter().flatten().map(|(_, value)| value * value).sum::<f64>().sqrt()
    }

    /// What is left of these entries after subtracting `left' right`.
    pub fn minus(&self, left: &DMatrix<f64>, right: &DMatrix<f64>) -> Self {
        let mut residual = self.clone();
        for (at, column) in residual.columns.iter_mut().enumerate() {
            let right = column_of(right.as_view(), at);
            for (row, value) in column {
                *value -= dot(column_of(left.as_view(), *row), right);
            }
        }
        residual
    }

    /// `factor` times this matrix.
    pub fn premultiplied(&self, factor: &DMatrix<f64>) -> DMatrix<f64> {
        let mut out = DMatrix::zeros(factor.nrows(), self.columns.len());
        for (out, column) in out.as_mut_slice().chunks_exact_mut(factor.nrows()).zip(&self.columns)
        {
            for &(row, value) in column {
                add_scaled(out, value, column_of(factor.as_view(), row));
            }
        }
        out
    }

    /// For each column `x`, the `c` that minimises `|x - design' c|^2 + sum of ridges[k] c[k]^2`
    /// over the column's entries. It also returns the norm of all the residuals.
    pub fn regress(
        &self,
        design: &DMatrix<f64>,
        ridges: &[f64],
    ) -> Result<(DMatrix<f64>, f64), Error> {
        let (rank, count) = (design.nrows(), self.columns.len());
        if rank == 0 {
            return Ok((DMatrix::zeros(0, count), self.norm()));
        }
        let mut coordinates = DMatrix::zeros(rank, count);
        let share = count.div_ceil(Work::entries(self.count() * rank).threads());
        let tasks =
            coordinates.as_mut_slice().chunks_mut(share * rank).zip(self.columns.chunks(share));
        let squares = threads::map(tasks, |(own, columns)| {
            let mut gathered = Vec::new();
            let pairs = own.chunks_exact_mut(rank).zip(columns);
            pairs
                .map(|(out, column)| regress(column, design, ridges, &mut gathered, out))
                .sum::<Result<f64, Error>>()
        });
        Ok((coordinates, squares.into_iter().sum::<Result<f64, Error>>()?.sqrt()))
    }
}

/// Solves one column's normal equations into `out`, and returns its sum of squared residuals.
fn regress(
    column: &[(usize, f64)],
    design: &DMatrix<f64>,
    ridges: &[f64],
    gathered: &mut Vec<f64>,
    out: &mut [f64],
) -> Result<f64, Error> {
    let rank = out.len();
    gathered.clear();
    for &(row, value) in column {
        let regressors = column_of(design.as_view(), row);
        gathered.extend_from_slice(regressors);
        add_scaled(out, value, regressors);
    }
    let mut normal = gram(transposed(DMatrixView::from_slice(gathered, rank, column.len())));
    // A column with fewer entries than the rank needs some ridge.
    let least = 1e-13 * l2_norm(normal.as_slice()) + f64::MIN_POSITIVE;
    ridges.iter().enumerate().for_each(|(k, ridge)| normal[(k, k)] += ridge.max(least));
    substitute(&cholesky(&normal)?, out);
    let pairs = column.iter().zip(gathered.chunks_exact(rank));
    Ok(pairs.map(|((_, value), regressors)| (value - dot(regressors, out)).powi(2)).sum())
}

/// Solves `lower lower' x = b` in place.
fn substitute(lower: &DMatrix<f64>, b: &mut [f64]) {
    for k in 0..b.len() {
        let (column, (solved, rest)) = (column_of(lower.as_view(), k), b.split_at_mut(k + 1));
        solved[k] /= column[k];
        add_scaled(rest, -solved[k], &column[k + 1..]);
    }
    for k in (0..b.len()).rev() {
        let column = column_of(lower.as_view(), k);
        b[k] = (b[k] - dot(&column[k + 1..], &b[k + 1..])) / column[k];
    }
}
