//! The authors' augmented Lagrangian loop. With `X = U S Q'`, it works in the coordinates of `U` and
//! `Q`, where the step for `Z` is nearly diagonal.

use lowrank_core::{Error, Iteration};
use lowrank_linalg::{
    Svd, add_product, centred, cholesky, column_mean, eigh, gram, product, scale_rows, signed_sum,
    solve_shifted, transposed,
};
use lowrank_prox::{GroupNorm, Groups, NuclearTracker, Prox, Split};

use super::{Matrix, Srrs};
use crate::classes::Classes;
use crate::residual::bound_on_entries;

/// The authors' ridge on `X'P P'X`.
const RIDGE: f64 = 1e-4;
/// The step for `J` may be off by this share of the last residual.
const STEP_ERROR: f64 = 1e-3;

pub(super) struct Solver<'a> {
    settings: &'a Srrs,
    factors: &'a Svd<f64>,
    classes: &'a Classes,
    /// `U'X` and `Q'Z`.
    data: Matrix,
    weights: Matrix,
    /// `E = X - X Z`.
    errors: Split<f64>,
    /// `J = Z`.
    low_rank: Split<f64>,
    error_penalty: GroupNorm<f64>,
    tracker: NuclearTracker<f64>,
    /// The weight of the within-class term. The authors divide it by rho in every round.
    supervision: f64,
    /// The last round's residual.
    residual: Option<f64>,
}

impl Iteration for Solver<'_> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        self.update_low_rank_copy()?;
        self.supervision /= self.errors.rho();
        self.weights = self.next_weights()?;
        let unexplained = signed_sum(&[&self.data], &[&self.cleaned()])?;
        self.errors.update_copy(&unexplained, &self.error_penalty)?;
        let residual = self.update_multipliers(&unexplained)?;
        Ok(*self.residual.insert(residual))
    }

    fn objective(&self) -> Result<f64, Error> {
        let nuclear_norm: f64 = self.tracker.values().iter().sum();
        Ok(nuclear_norm + self.error_penalty.value(self.errors.copy())?)
    }
}

impl<'a> Solver<'a> {
    /// `Z` starts at `Q Q'`.
    pub fn new(
        settings: &'a Srrs,
        factors: &'a Svd<f64>,
        classes: &'a Classes,
    ) -> Result<Self, Error> {
        let data = factors.coordinates();
        Ok(Self {
            settings,
            factors,
            classes,
            weights: factors.right.transpose(),
            errors: Split::new(data.shape(), settings.rho.first),
            low_rank: Split::new(data.shape(), settings.rho.first),
            data,
            error_penalty: GroupNorm::new(settings.error_weight, Groups::Columns)?,
            tracker: NuclearTracker::default(),
            supervision: settings.supervision,
            residual: None,
        })
    }

    /// `U'X Z`.
    pub fn cleaned(&self) -> Matrix {
        scale_rows(self.weights.clone(), self.factors.values.as_slice())
    }

    /// `J`, by singular value thresholding. It stays zero in the first round.
    fn update_low_rank_copy(&mut self) -> Result<(), Error> {
        let Some(residual) = self.residual else { return Ok(()) };
        let allowed = STEP_ERROR * residual.min(1.0).max(100.0 * self.settings.stopping.tolerance);
        self.low_rank.update_copy_with(&self.weights, &mut |shifted, step, copy| {
            self.tracker.threshold_into(shifted, step, allowed, copy)
        })
    }

    /// Solves `(X'X + I) Z + supervision (X'P P'X + ridge I) Z ((1 + eta) I - Hc) = C`, where `C` is
    /// `X'(X - the anchor of E) + the anchor of Z`.
    ///
    /// Within the loop `P` keeps every direction in which `X Z` varies. So `P P' = I - N N'` for
    /// the few that it lacks, and the system is diagonal but for those.
    fn next_weights(&self) -> Result<Matrix, Error> {
        let (values, eta) = (&self.factors.values, self.settings.eta);
        let wanted = signed_sum(&[&self.data], &[&self.errors.anchor()])?;
        let right_side = scale_rows(wanted, values.as_slice()) + self.low_rank.anchor();
        let inverse_diagonal = |m: f64| values.map(|s| (s * s + 1.0 + m * (s * s + RIDGE)).recip());
        if self.supervision < f64::EPSILON {
            return Ok(scale_rows(right_side, inverse_diagonal(0.0).as_slice()));
        }
        let lacking = scale_rows(constant_directions(&self.cleaned())?, values.as_slice());
        let coefficients = [1.0 + eta, eta, eta].map(|share| share * self.supervision);
        self.classes.map_parts(&right_side, coefficients, |m, part| {
            let inverse = inverse_diagonal(m);
            let mut solved = scale_rows(part, inverse.as_slice());
            if !lacking.is_empty() {
                // Woodbury's identity.
                let scaled = scale_rows(lacking.clone(), inverse.as_slice());
                let core = product(transposed(&lacking), &scaled)? * -m;
                let correction = solve_shifted(core, 1.0, product(transposed(&lacking), &solved)?)?;
                add_product(&mut solved, m, &scaled, &correction)?;
            }
            Ok(solved)
        })
    }

    /// Returns the largest entry of either constraint's residual.
    fn update_multipliers(&mut self, unexplained: &Matrix) -> Result<f64, Error> {
        let next_rho = self.settings.rho.after(self.errors.rho());
        let (Svd { left, right, .. }, tolerance) = (self.factors, self.settings.stopping.tolerance);
        let of_errors = self.errors.update_multiplier(unexplained, next_rho)?;
        let of_weights = self.low_rank.update_multiplier(&self.weights, next_rho)?;
        let largest = |basis, residual| bound_on_entries(basis, residual, tolerance);
        Ok(largest(left, of_errors)?.max(largest(right, of_weights)?))
    }
}

/// An orthonormal basis of the directions in which the samples do not vary.
pub(super) fn constant_directions(samples: &Matrix) -> Result<Matrix, Error> {
    let mut scatter = gram(transposed(&centred(samples, &column_mean(samples)?)?));
    let rounding = scatter.trace() * f64::EPSILON * 16.0;
    scatter.set_diagonal(&scatter.diagonal().add_scalar(-rounding));
    if cholesky(&scatter).is_ok() {
        return Ok(Matrix::zeros(samples.nrows(), 0));
    }
    let eigen = eigh(scatter)?;
    let varying = eigen.values.iter().take_while(|&&value| value > 0.0).count();
    Ok(eigen.vectors.columns_range(varying..).into_owned())
}
