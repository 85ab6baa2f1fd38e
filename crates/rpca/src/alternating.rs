//! Completion at a known rank, by alternating least squares on the observed entries.
//!
//! The rank grows only when the fit stops improving, so strong directions are settled before weak
//! ones are sought. A direction of singular value `s` has the ridge `(t / s)^2 + g / s`.
//! - `t` follows the declared noise. It removes directions below `2 t`, and hardly biases the rest.
//! - `g` follows the rest of the residual down to 0. It is the weight of a nuclear norm, which keeps
//!   the fit from growing spikes on hidden entries.

use lowrank_core::Iteration;
use lowrank_linalg::{
    Svd, frobenius_norm, join_columns, product, random_basis, scale_columns, svd,
};
use nalgebra::{DMatrix, DVector};

use crate::Error;
use crate::accuracy::{RELATIVE_GAP, relative};
use crate::entries::Entries;

/// The rank may grow after a round that leaves more than this share of the residual.
const SLOW: f64 = 0.9;
/// Passes of subspace iteration in the search for new directions.
const POWER_STEPS: usize = 6;

pub(crate) struct Alternating {
    by_column: Entries,
    by_row: Entries,
    share_observed: f64,
    max_rank: usize,
    /// The standard deviation that was declared.
    noise: f64,
    /// The norm that the tolerance is relative to, given the singular values and the tolerance.
    reference: fn(&[f64], f64) -> f64,
    tolerance: f64,
    /// What the entries were divided by.
    pub unit: f64,
    pub factors: Svd<f64>,
    /// The norm of the residual, as if every entry were observed.
    misfit: f64,
    is_slow: bool,
    /// The rank grows only below this misfit. It is lowered when a direction vanishes.
    growth_limit: f64,
    /// A factor in `g`. It falls while the bias of `g` may be what keeps the fit from being exact.
    soft_share: f64,
    has_stalled: bool,
}

impl Iteration for Alternating {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        if self.is_slow && self.may_grow() {
            self.grow()?;
        } else if self.is_slow && self.noise == 0.0 {
            self.soft_share *= SLOW;
        }
        let (before, rank) = (self.misfit, self.factors.values.len());
        let moved = self.refit_right(false)? + self.refit_right(true)?;
        if self.factors.values.len() < rank {
            self.growth_limit = self.misfit / 2.0;
        }
        self.is_slow = self.misfit > SLOW * before;

        let reference = (self.reference)(self.factors.values.as_slice(), self.tolerance);
        let misfit = relative(self.misfit, reference);
        // A change far below the noise is of no consequence.
        let moved = relative(moved, reference.max(100.0 * self.misfit));
        let is_final = self.is_slow && !self.may_grow();
        if is_final && (self.noise > 0.0 || misfit < RELATIVE_GAP) {
            return Ok(moved);
        }
        self.has_stalled = is_final && moved < self.tolerance;
        Ok(misfit.max(moved))
    }

    fn objective(&self) -> Result<f64, Error> {
        Ok((self.misfit * self.unit).powi(2) * self.share_observed / 2.0)
    }

    fn has_stalled(&self) -> bool {
        self.has_stalled
    }
}

impl Alternating {
    pub fn new(
        by_column: Entries,
        max_rank: usize,
        noise: f64,
        tolerance: f64,
        reference: fn(&[f64], f64) -> f64,
    ) -> Self {
        let (rows, columns) = (by_column.rows, by_column.columns.len());
        let share_observed = by_column.count() as f64 / (rows as f64 * columns as f64);
        let [left, right] = [rows, columns].map(|length| DMatrix::zeros(length, 0));
        Self {
            by_row: by_column.transposed(),
            misfit: by_column.norm() / share_observed.sqrt(),
            by_column,
            share_observed,
            max_rank,
            noise,
            reference,
            tolerance,
            unit: 1.0,
            factors: Svd { left, values: DVector::zeros(0), right },
            is_slow: true,
            growth_limit: f64::INFINITY,
            soft_share: 1.0,
            has_stalled: false,
        }
    }

    fn may_grow(&self) -> bool {
        let Svd { values, .. } = &self.factors;
        let is_exact =
            self.misfit <= self.tolerance * (self.reference)(values.as_slice(), self.tolerance);
        values.len() < self.max_rank && self.misfit < self.growth_limit && !is_exact
    }

    /// `t` and `g`, from the largest singular value that noise of a given deviation would have.
    fn thresholds(&self) -> (f64, f64) {
        let (rows, columns) = (self.by_column.rows as f64, self.by_row.rows as f64);
        let variance = self.misfit.powi(2) / (rows * columns);
        let unexplained = (variance - self.noise.powi(2)).max(0.0).sqrt();
        let half_edge = (rows.sqrt() + columns.sqrt()) / 2.0;
        let soft = self.soft_share * unexplained * half_edge * self.share_observed.sqrt();
        (1.1 * self.noise * half_edge, soft)
    }

    /// Adds the residual's leading directions: up to a quarter as many again, if they are nearly tied.
    fn grow(&mut self) -> Result<(), Error> {
        let Svd { left, values, right } = &self.factors;
        let scaled = scale_columns(left.clone(), values.iter().copied());
        let residual = self.by_column.minus(&scaled.transpose(), &right.transpose());
        let width = (1 + values.len() / 4).min(self.max_rank - values.len());
        let new = leading_directions(&residual, width)?;
        let tied = new.values.iter().take_while(|&&value| value >= 0.8 * new.values[0]).count();
        let new = new.truncated(tied);

        let added = scale_columns(new.left, new.values.iter().map(|s| s / self.share_observed));
        let left = svd(&join_columns(&[scaled.as_view(), added.as_view()])?)?;
        let right = product(&join_columns(&[right.as_view(), new.right.as_view()])?, &left.right)?;
        self.factors = with_right(&left.left, &scale_columns(right, left.values.iter().copied()))?;
        Ok(())
    }

    /// Refits the right factor of the matrix, or of its transpose. Returns how far `L` moved.
    fn refit_right(&mut self, is_transposed: bool) -> Result<f64, Error> {
        let oriented = |svd: Svd<f64>| if is_transposed { svd.transposed() } else { svd };
        let entries = if is_transposed { &self.by_row } else { &self.by_column };
        let Svd { left, values, right } = oriented(self.factors.clone());
        let (hard, soft) = self.thresholds();
        let ridges = Vec::from_iter(values.iter().map(|s| (hard / s).powi(2) + soft / s));
        let (coordinates, residual) = entries.regress(&left.transpose(), &ridges)?;
        let coordinates = coordinates.transpose();
        let moved = frobenius_norm(&coordinates - scale_columns(right, values.iter().copied()));

        let refitted = with_right(&left, &coordinates)?;
        let surviving =
            refitted.values.iter().take_while(|&&value| value > hard.max(soft) / 2.0).count();
        self.factors = oriented(refitted.truncated(surviving));
        self.misfit = residual / self.share_observed.sqrt();
        Ok(moved)
    }
}

/// The SVD of `left right'`, where `left` has orthonormal columns.
fn with_right(left: &DMatrix<f64>, right: &DMatrix<f64>) -> Result<Svd<f64>, Error> {
    if left.is_empty() {
        return Ok(Svd { left: left.clone(), values: DVector::zeros(0), right: right.clone() });
    }
    let small = svd(right)?;
    Ok(Svd { left: product(left, &small.right)?, values: small.values, right: small.left })
}

/// A rough truncated SVD.
fn leading_directions(matrix: &Entries, width: usize) -> Result<Svd<f64>, Error> {
    let by_row = matrix.transposed();
    let mut left = random_basis(matrix.rows, width)?;
    for _ in 1..POWER_STEPS {
        let right = svd(&matrix.premultiplied(&left.transpose()))?.right;
        left = svd(&by_row.premultiplied(&right.transpose()))?.right;
    }
    with_right(&left, &matrix.premultiplied(&left.transpose()).transpose())
}
