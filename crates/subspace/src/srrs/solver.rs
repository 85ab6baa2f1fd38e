//! The authors' augmented Lagrangian loop. With `X = U S Q'`, it works in the coordinates of `U` and
//! `Q`, where the step for `Z` is nearly diagonal.

use lowrank_core::{Error, Iteration};
use lowrank_linalg::{
    Svd, add_product, cholesky, column_mean, column_of, converted, eigh_leading, product,
    product_into, scale_rows, scatter, solve_shifted, transposed,
};
use lowrank_prox::{GroupNorm, Groups, Prox, Split};

use super::{Matrix, Srrs};
use crate::classes::Classes;
use crate::factored::Factored;
use crate::residual::bound_on_entries;
use crate::thresholder::Thresholder;

/// The authors' ridge on `X'P P'X`.
const RIDGE: f64 = 1e-4;
/// Above this residual, the error of thresholding in single precision is a negligible share of it.
const ROUGH_RESIDUAL: f64 = 5e-4;
/// A smaller matrix gains nothing by that.
const ROUGH_ENTRIES: usize = 2048;

pub(super) struct Solver<'a> {
    settings: &'a Srrs,
    factors: &'a Svd<f64>,
    classes: &'a Classes,
    /// `U'X` and `Q'Z`.
    data: Matrix,
    weights: Matrix,
    /// `U'(X - X Z)`.
    unexplained: Matrix,
    /// `E = X - X Z`.
    errors: Split<f64>,
    /// `J = Z`.
    low_rank: Split<f64>,
    error_penalty: GroupNorm<f64>,
    thresholder: Thresholder<f64>,
    /// The weight of the within-class term. The authors divide it by rho in every round.
    supervision: f64,
    /// Whether `X Z` has varied in every direction. Later rounds weaken some, but remove none.
    has_full_rank: bool,
    /// The last round's residual.
    residual: Option<f64>,
}

impl Iteration for Solver<'_> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        self.update_low_rank_copy()?;
        self.supervision /= self.errors.rho();
        self.update_weights()?;
        self.update_errors()?;
        let residual = self.update_multipliers()?;
        Ok(*self.residual.insert(residual))
    }

    fn objective(&self) -> Result<f64, Error> {
        Ok(self.thresholder.nuclear_norm() + self.error_penalty.value(self.errors.copy())?)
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
            unexplained: data.clone(),
            data,
            error_penalty: GroupNorm::new(settings.error_weight, Groups::Columns)?,
            thresholder: Thresholder::default(),
            supervision: settings.supervision,
            has_full_rank: false,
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
        self.low_rank.update_copy_with(&self.weights, &mut |shifted, step, copy| {
            if residual < ROUGH_RESIDUAL || shifted.len() < ROUGH_ENTRIES {
                let Factored { left, right } = self.thresholder.follow(shifted, step)?;
                return product_into(copy, &left, &right);
            }
            let mut rough = self.thresholder.cast::<f32>();
            let found = rough.follow(&converted(shifted), step as f32)?;
            (*copy, self.thresholder) = (converted(found.to_dense()?), rough.cast());
            Ok(())
        })
    }

    /// Solves `(X'X + I) Z + supervision (X'P P'X + ridge I) Z ((1 + eta) I - Hc) = C`.
    ///
    /// Within the loop `P` keeps every direction in which `X Z` varies. So `P P' = I - N N'` for
    /// the few that it lacks, and the system is diagonal but for those.
    fn update_weights(&mut self) -> Result<(), Error> {
        let (values, eta) = (&self.factors.values, self.settings.eta);
        let inverse_diagonal = |m: f64| values.map(|s| (s * s + 1.0 + m * (s * s + RIDGE)).recip());
        if self.supervision < f64::EPSILON {
            self.weights = scale_rows(self.take_right_side(), inverse_diagonal(0.0).as_slice());
            return Ok(());
        }
        let lacking = scale_rows(self.constant_directions()?, values.as_slice());
        let right_side = self.take_right_side();
        let coefficients = [1.0 + eta, eta, eta].map(|share| share * self.supervision);
        self.weights = self.classes.map_parts(&right_side, coefficients, |m, part| {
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
        })?;
        Ok(())
    }

    /// `C = X'(X - the anchor of E) + the anchor of Z`, in one pass and in the memory of `Z`.
    fn take_right_side(&mut self) -> Matrix {
        let mut right_side = std::mem::take(&mut self.weights);
        let (values, Self { data, errors, low_rank, .. }) =
            (self.factors.values.as_slice(), &*self);
        let (e, u) = (errors.copy(), errors.scaled_multiplier());
        let (j, v) = (low_rank.copy(), low_rank.scaled_multiplier());
        for (at, out) in right_side.as_mut_slice().chunks_exact_mut(values.len()).enumerate() {
            let [x, e, u, j, v] = [data, e, u, j, v].map(|all| column_of(all.as_view(), at));
            for (i, out) in out.iter_mut().enumerate() {
                *out = values[i] * (x[i] - e[i] + u[i]) + j[i] - v[i];
            }
        }
        right_side
    }

    /// An orthonormal basis of the directions in which `X Z` does not vary.
    fn constant_directions(&mut self) -> Result<Matrix, Error> {
        if !self.has_full_rank {
            let scatter = scatter_beyond_rounding(&self.cleaned())?;
            if cholesky(&scatter).is_err() {
                let count = |negated: &[f64]| negated.iter().take_while(|&&it| it >= 0.0).count();
                return Ok(eigh_leading(-scatter, count)?.vectors);
            }
            self.has_full_rank = true;
        }
        Ok(Matrix::zeros(self.data.nrows(), 0))
    }

    /// `E`, by shrinking the columns of `X - X Z` and its multiplier.
    fn update_errors(&mut self) -> Result<(), Error> {
        let values = self.factors.values.as_slice();
        for (at, out) in self.unexplained.as_mut_slice().chunks_exact_mut(values.len()).enumerate()
        {
            let [x, z] = [&self.data, &self.weights].map(|all| column_of(all.as_view(), at));
            for (((out, x), z), value) in out.iter_mut().zip(x).zip(z).zip(values) {
                *out = x - value * z;
            }
        }
        self.errors.update_copy(&self.unexplained, &self.error_penalty)
    }

    /// Returns the largest entry of either constraint's residual.
    fn update_multipliers(&mut self) -> Result<f64, Error> {
        let next_rho = self.settings.rho.after(self.errors.rho());
        let (Svd { left, right, .. }, tolerance) = (self.factors, self.settings.stopping.tolerance);
        let of_errors = self.errors.update_multiplier(&self.unexplained, next_rho)?;
        let of_weights = self.low_rank.update_multiplier(&self.weights, next_rho)?;
        bound_on_entries(&[(left, of_errors), (right, of_weights)], tolerance)
    }
}

/// The samples' scatter, lowered so that a direction in which they do not vary has no positive value.
pub(super) fn scatter_beyond_rounding(samples: &Matrix) -> Result<Matrix, Error> {
    let mut scatter = scatter(&[samples.as_view()], &[column_mean(samples)?])?;
    let rounding = scatter.trace() * f64::EPSILON * 16.0;
    scatter.set_diagonal(&scatter.diagonal().add_scalar(-rounding));
    Ok(scatter)
}
