//! ADMM for `|W|_* + weight |S C|_2,1` with `W + C = Q'`.
//!
//! The rows of `Q'` are orthonormal, so the constraint is well scaled whatever the samples are.
//! The dual problem maximises `<Y, Q'>` with `|Y|_2 <= 1`, and `|S^-1 y| <= weight` in each column.

use lowrank_core::{Iteration, Place};
use lowrank_linalg::{Svd, dot, frobenius_norm, scale_rows, signed_sum};
use lowrank_prox::{NuclearTracker, Split};

use super::column_norms;
use super::ellipsoid::Ellipsoid;
use crate::Error;

type Matrix = nalgebra::DMatrix<f64>;

/// Over-relaxation. It saves about a third of the rounds.
const RELAXATION: f64 = 1.5;
/// The step for `J` may be off by this share of the last gap.
const STEP_ERROR: f64 = 1e-2;
/// Rho is reconsidered once in so many rounds.
const PERIOD: usize = 5;

pub(super) struct Solver<'a> {
    /// `S`, and `S` over its largest value.
    values: &'a [f64],
    axes: Vec<f64>,
    /// The weight times that value.
    weight: f64,
    /// `Q'`.
    data: Matrix,
    /// `W` and `C`.
    coefficients: Matrix,
    remainders: Matrix,
    /// `J`, the copy of `W` that carries its nuclear norm.
    low_rank: Split<f64>,
    tracker: NuclearTracker<f64>,
    rounds: usize,
    /// The objective is at most the first with `W` as the answer, and is the second with `J`.
    objectives: [f64; 2],
    gap: f64,
}

impl Iteration for Solver<'_> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        self.rounds += 1;
        let (rho, step_error) = (self.low_rank.rho(), (STEP_ERROR * self.gap).max(1e-14));
        let subgradient = self.update_coefficients()?;
        self.update_low_rank(step_error)?;
        self.objectives = self.upper_bounds()?;
        let gap = 1.0 - self.lower_bound(&subgradient, rho)? / self.objective()?;
        self.gap = gap.clamp(step_error, 1.0);
        Ok(self.gap)
    }

    fn objective(&self) -> Result<f64, Error> {
        Ok(self.objectives[0].min(self.objectives[1]))
    }

    fn gap(&self) -> Option<f64> {
        Some(self.gap)
    }
}

impl<'a> Solver<'a> {
    pub fn new(factors: &'a Svd<f64>, weight: f64) -> Result<Self, Error> {
        let (values, data) = (factors.values.as_slice(), factors.right.transpose());
        // From far below this weight on, the answer has no errors.
        let weight = (weight * values[0]).min(1e100);
        if weight < 1e-250 {
            return Err(Error::OutOfRange(Place::View(0)));
        }
        Ok(Self {
            values,
            axes: values.iter().map(|value| value / values[0]).collect(),
            weight,
            coefficients: Matrix::default(),
            remainders: Matrix::default(),
            low_rank: Split::new(data.shape(), 1.0),
            data,
            tracker: NuclearTracker::default(),
            rounds: 0,
            objectives: [f64::INFINITY; 2],
            gap: 1.0,
        })
    }

    /// `Q'Z` and `U'E`, from whichever of `W` and `J` is better.
    pub fn into_coefficients_and_errors(self) -> (Matrix, Matrix) {
        let (coefficients, remainders) = match self.objectives[0] <= self.objectives[1] {
            true => (self.coefficients, self.remainders),
            false => (self.low_rank.copy().clone(), self.data - self.low_rank.copy()),
        };
        (coefficients, scale_rows(remainders, self.values))
    }

    /// `C = prox(Q' - anchor)` and `W = Q' - C`. Returns the errors' subgradient, over rho.
    fn update_coefficients(&mut self) -> Result<Matrix, Error> {
        let ellipsoid = Ellipsoid { axes: &self.axes, radius: self.weight / self.low_rank.rho() };
        let unexplained = signed_sum(&[&self.data], &[&self.low_rank.anchor()])?;
        let [subgradient, remainders] = ellipsoid.projections_and_remainders(unexplained);
        self.coefficients = signed_sum(&[&self.data], &[&remainders])?;
        self.remainders = remainders;
        Ok(subgradient)
    }

    /// `J = svt(W + Y / rho)` at the relaxed `W`, and then the multiplier.
    fn update_low_rank(&mut self, step_error: f64) -> Result<(), Error> {
        let earlier = self.low_rank.copy().clone();
        let relaxed =
            self.coefficients.zip_map(&earlier, |new, old| old + RELAXATION * (new - old));
        self.low_rank.update_copy_with(&relaxed, &mut |shifted, step, copy| {
            self.tracker.threshold_into(shifted, step, step_error, copy)
        })?;
        let next_rho = match self.rounds.is_multiple_of(PERIOD) {
            true => self.low_rank.balanced_rho(&relaxed, &earlier)?,
            false => self.low_rank.rho(),
        };
        self.low_rank.update_multiplier(&relaxed, next_rho).map(drop)
    }

    /// Both answers meet the constraint. `|W|_*` is at most `|J|_* + sqrt(rank) |W - J|`.
    fn upper_bounds(&self) -> Result<[f64; 2], Error> {
        let (copy, nuclear_norm) =
            (self.low_rank.copy(), self.tracker.values().iter().sum::<f64>());
        let of_errors = |remainders: Matrix| {
            self.weight * column_norms(&scale_rows(remainders, &self.axes)).sum::<f64>()
        };
        let primal_residual = frobenius_norm(&signed_sum(&[&self.coefficients], &[copy])?);
        let excess = (self.axes.len() as f64).sqrt() * primal_residual;
        Ok([
            nuclear_norm + excess + of_errors(self.remainders.clone()),
            nuclear_norm + of_errors(signed_sum(&[&self.data], &[copy])?),
        ])
    }

    /// The errors' subgradient meets the dual's bound on each column. It is within the dual
    /// residual of the multiplier, whose spectral norm is at most 1.
    fn lower_bound(&self, scaled_subgradient: &Matrix, rho: f64) -> Result<f64, Error> {
        let multiplier = self.low_rank.scaled_multiplier() * (self.low_rank.rho() / rho);
        let dual_residual =
            rho * frobenius_norm(&signed_sum(&[scaled_subgradient], &[&multiplier])?);
        Ok(rho * dot(scaled_subgradient.as_slice(), self.data.as_slice()) / (1.0 + dual_residual))
    }
}
