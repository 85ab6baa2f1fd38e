//! A planted problem of robust PCA, and the textbook solver that judges our answer to it.

use lowrank_core::{Error, Real};
use lowrank_linalg::{product, scale_columns, svd, transposed};
use nalgebra::DMatrix;
use rpca::{Decomposition, Outliers, Pcp};
use testkit::plain::{Matrix, shrink_columns, soft};
use testkit::{gaussian, low_rank, relative_error, sparse};

use crate::sweep::{Verdict, by_precision};

/// The textbook solver's limit.
pub const ROUNDS: usize = 1000;

#[derive(Clone)]
pub struct Problem {
    pub settings: Pcp,
    pub planted: Matrix,
    pub data: Matrix,
    pub observed: DMatrix<bool>,
    /// What was added to every entry. Errors are relative to the matrix without it.
    pub offset: f64,
    seed: u64,
}

impl Problem {
    pub fn new((rows, columns): (usize, usize), rank: usize, seed: u64) -> Self {
        Self::of(low_rank(rows, columns, rank, seed), seed)
    }

    pub fn of(planted: Matrix, seed: u64) -> Self {
        let (data, observed) = (planted.clone(), planted.map(|_| true));
        Self { settings: Pcp::default(), planted, data, observed, offset: 0.0, seed }
    }

    pub fn with_errors(mut self, share: f64) -> Self {
        self.data += sparse(self.data.nrows(), self.data.ncols(), share, 10.0, self.seed + 1);
        self
    }

    /// Adds noise that the solver is not told of.
    pub fn with_noise(mut self, deviation: f64) -> Self {
        self.data +=
            gaussian::<f64>(self.data.nrows(), self.data.ncols(), self.seed + 2) * deviation;
        self
    }

    /// Keeps this share of the entries, and one in every row and column.
    pub fn observing(mut self, share: f64) -> Self {
        let (rows, columns) = self.data.shape();
        let draws = sparse(rows, columns, share, 1.0, self.seed + 3);
        let is_diagonal = |row: usize, at: usize| row % rows.min(columns) == at % rows.min(columns);
        self.observed =
            draws.map_with_location(|row, at, draw| draw != 0.0 || is_diagonal(row, at));
        self
    }

    pub fn solved_by(self, settings: Pcp) -> Self {
        Self { settings, ..self }
    }

    /// Applies `change` to each entry of the data and of the planted matrix, given its column.
    pub fn mapped(self, change: impl Fn(usize, f64) -> f64) -> Self {
        let [planted, data] = [&self.planted, &self.data]
            .map(|matrix| matrix.map_with_location(|_, column, entry| change(column, entry)));
        Self { planted, data, ..self }
    }

    pub fn shifted(self, offset: f64) -> Self {
        Self { offset, ..self.mapped(|_, entry| entry + offset) }
    }

    pub fn fit<T: Real>(&self) -> Result<Decomposition<T>, Error> {
        self.settings.fit_masked(&self.data.map(T::of), &self.observed)
    }

    pub fn error(&self, found: &Matrix) -> f64 {
        relative_error(&found.add_scalar(-self.offset), &self.planted.add_scalar(-self.offset))
    }

    /// The error up to which the planted matrix counts as recovered. An offset costs digits.
    pub fn accuracy<T: Real>(&self) -> f64 {
        by_precision::<T, f64>(1e-3, 1e-4).max(100.0 * T::EPSILON.as_f64() * self.offset)
    }

    pub fn recovery<T: Real>(&self) -> Result<Verdict, Error> {
        let error = self.error(&self.fit::<T>()?.low_rank().map(T::as_f64));
        Ok(Verdict::at_most("the error", error, self.accuracy::<T>()))
    }

    /// Right if the objective at `found` is within 0.1% of that at `rival`, apart from the offset.
    pub fn optimality<T: Real>(&self, found: &Matrix, rival: &Matrix) -> Result<Verdict, Error> {
        let (ours, theirs) = (self.objective(found)?, self.objective(rival)?);
        let scale = theirs - self.offset * (self.data.len() as f64).sqrt();
        // Under an offset, the least tolerance of `T` alone can cost this much.
        let short_side = self.data.nrows().min(self.data.ncols()) as f64;
        let resolved = 16.0 * T::EPSILON.as_f64() * short_side.sqrt() * theirs / scale;
        let excess =
            Verdict::at_most("the objective's excess", (ours - theirs) / scale, resolved.max(1e-3));
        if self.settings.outliers != Outliers::None || self.settings.noise > 0.0 {
            return Ok(excess);
        }
        let misfit = self.visible(&(&self.data - found)).norm() / self.visible(&self.data).norm();
        Ok(excess.and(Verdict::at_most("the misfit", misfit, 1e-4)))
    }

    pub fn visible(&self, matrix: &Matrix) -> Matrix {
        matrix.zip_map(&self.observed, |entry, seen| if seen { entry } else { 0.0 })
    }

    /// The documented weight of the outliers, and the level of the noise.
    fn weights(&self) -> (f64, f64) {
        let (rows, columns) = (self.data.nrows() as f64, self.data.ncols() as f64);
        let share = self.observed.map(f64::from).mean();
        let weight = match self.settings.outliers {
            Outliers::Columns => 0.7 * (rows / columns).min(1.0).sqrt(),
            _ => (rows.max(columns) * share).powf(-0.5),
        };
        (weight, self.settings.noise * (rows.sqrt() + columns.sqrt()) * share.sqrt())
    }

    /// The outliers that best explain a `residual`, if the rest costs its square over `2 level`.
    fn outliers(&self, residual: &Matrix, level: f64) -> Matrix {
        let threshold = self.weights().0 * level;
        match self.settings.outliers {
            Outliers::Entries => soft(residual, threshold),
            Outliers::Columns => shrink_columns(residual, threshold.max(f64::MIN_POSITIVE)),
            _ => residual * 0.0,
        }
    }

    fn objective(&self, low_rank: &Matrix) -> Result<f64, Error> {
        let ((weight, level), residual) = (self.weights(), self.visible(&(&self.data - low_rank)));
        let outliers = self.outliers(&residual, level);
        let noise =
            if level > 0.0 { (residual - &outliers).norm_squared() / 2.0 / level } else { 0.0 };
        let size = match self.settings.outliers {
            Outliers::Columns => outliers.column_iter().map(|column| column.norm()).sum(),
            _ => outliers.abs().sum(),
        };
        Ok(svd(low_rank)?.values.sum() + weight * size + noise)
    }

    /// ADMM on complete SVDs, at the fixed rho of Candès, Li, Ma and Wright. It returns `L`, with
    /// the observed entries put back where those are a constraint.
    pub fn textbook(&self) -> Result<Matrix, Error> {
        let (x, level) = (&self.data, self.weights().1);
        let centred = self.visible(&x.add_scalar(-self.offset));
        let step = 4.0 * centred.abs().sum()
            / self.observed.map(f64::from).sum()
            / self.observed.map(f64::from).mean();
        let (mut clean, mut multiplier) = (centred.add_scalar(self.offset), x * 0.0);
        for _ in 0..ROUNDS {
            let found = svd(&(&clean + &multiplier * step))?;
            let values = found.values.iter().map(|value| (value - step).max(0.0));
            let low_rank = product(&scale_columns(found.left, values), transposed(&found.right))?;
            let shifted = self.visible(&(x - &low_rank + &multiplier * step));
            let next = (&shifted - self.outliers(&shifted, step + level)) / (step + level);
            let residual = (&next - &multiplier) * step;
            let moved = (&low_rank + &residual - &clean).norm();
            (clean, multiplier) = (low_rank + &residual, next);
            if residual.norm().max(moved) < 1e-8 * centred.norm() {
                break;
            }
        }
        Ok(clean)
    }
}
