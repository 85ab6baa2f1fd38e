use lowrank_core::{Input, Real, check};
use lowrank_linalg::{frobenius_norm, signed_sum};
use nalgebra::DMatrix;

use crate::{Error, Prox};

/// Balancing moves ρ if one residual exceeds the other by more than this factor.
const IMBALANCE: f64 = 5.0;
const MOST_CHANGES: usize = 20;

/// One constraint `V = C` of an augmented Lagrangian, for writing an ADMM of your own.
///
/// The solver keeps the variable `V`. The split keeps the copy `C`, which carries a penalty `f`, the
/// parameter ρ, and the scaled multiplier `U = Y / ρ`. Together they add
/// `f(C) + ρ |V - C + U|^2 / 2` to the objective.
///
/// ```
/// use lowrank_prox::nalgebra::DMatrix;
/// use lowrank_prox::{L1Norm, Split};
///
/// // Minimises |x - target|^2 / 2 + |x|_1.
/// let (target, rho) = (DMatrix::from_column_slice(2, 1, &[3.0f64, 0.5]), 1.0);
/// let mut sparse = Split::new(target.shape(), rho);
/// for _ in 0..50 {
///     let x = (&target + sparse.anchor() * rho) / (1.0 + rho);
///     sparse.update_copy(&x, &L1Norm::new(1.0)?)?;
///     sparse.update_multiplier(&x, rho)?;
/// }
/// assert!((sparse.copy()[0] - 2.0).abs() < 1e-9 && sparse.copy()[1] == 0.0);
/// # Ok::<(), lowrank_prox::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Split<T: Real> {
    copy: DMatrix<T>,
    multiplier: DMatrix<T>,
    /// `V + U`, the operator's argument.
    shifted: DMatrix<T>,
    residual: DMatrix<T>,
    rho: f64,
    /// How often balancing has moved ρ.
    changes: usize,
}

impl<T: Real> Split<T> {
    /// A copy and a multiplier of this shape, both zero.
    pub fn new((rows, columns): (usize, usize), rho: f64) -> Self {
        let [copy, multiplier, shifted, residual] = [(); 4].map(|()| DMatrix::zeros(rows, columns));
        Self { copy, multiplier, shifted, residual, rho, changes: 0 }
    }

    /// `C`.
    pub fn copy(&self) -> &DMatrix<T> {
        &self.copy
    }

    /// `U = Y / ρ`.
    pub fn scaled_multiplier(&self) -> &DMatrix<T> {
        &self.multiplier
    }

    /// `V - C`, as of the last [`update_multiplier`](Self::update_multiplier).
    pub fn residual(&self) -> &DMatrix<T> {
        &self.residual
    }

    /// ρ.
    pub fn rho(&self) -> f64 {
        self.rho
    }

    /// `C - U`: the value of `V` at which the augmented term is zero.
    pub fn anchor(&self) -> DMatrix<T> {
        let pairs = self.copy.as_slice().iter().zip(self.multiplier.as_slice());
        let entries = pairs.map(|(&copy, &multiplier)| copy - multiplier).collect();
        DMatrix::from_vec(self.copy.nrows(), self.copy.ncols(), entries)
    }

    /// `V - C + U`: the augmented term's gradient in `V`, divided by ρ.
    pub fn gradient<'a>(&self, variable: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
        let mut gradient = variable.into().into_owned();
        check::shape("the variable", self.copy.shape(), gradient.shape())?;
        let pairs = self.copy.as_slice().iter().zip(self.multiplier.as_slice());
        for (entry, (&copy, &multiplier)) in gradient.as_mut_slice().iter_mut().zip(pairs) {
            *entry = *entry - copy + multiplier;
        }
        Ok(gradient)
    }

    /// `C = prox(V + U)`, with a step of `1 / ρ`.
    pub fn update_copy(
        &mut self,
        variable: &DMatrix<T>,
        penalty: &dyn Prox<T>,
    ) -> Result<(), Error> {
        self.update_copy_with(variable, &mut |shifted, step, copy| {
            penalty.apply(shifted.as_view(), step, copy.as_view_mut())
        })
    }

    /// The same with any `operator`. It gets `V + U` and the step, and overwrites `C`.
    #[allow(clippy::type_complexity, reason = "it is the signature of an operator")]
    pub fn update_copy_with(
        &mut self,
        variable: &DMatrix<T>,
        operator: &mut dyn FnMut(&DMatrix<T>, T, &mut DMatrix<T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check(variable)?;
        let pairs = variable.as_slice().iter().zip(self.multiplier.as_slice());
        for (shifted, (&entry, &multiplier)) in self.shifted.as_mut_slice().iter_mut().zip(pairs) {
            *shifted = entry + multiplier;
        }
        operator(&self.shifted, T::of(self.rho.recip()), &mut self.copy)?;
        Ok(check::shape("the copy", variable.shape(), self.copy.shape())?)
    }

    /// The ρ under which the relative primal and dual residuals would fall together, just after the
    /// copy has moved from `earlier_copy`. Pass it to [`update_multiplier`](Self::update_multiplier).
    ///
    /// ADMM converges if ρ stays fixed in the end, so this stops moving it after 20 changes.
    pub fn balanced_rho(
        &mut self,
        variable: &DMatrix<T>,
        earlier_copy: &DMatrix<T>,
    ) -> Result<f64, Error> {
        let norm = |matrix: &DMatrix<T>| frobenius_norm(matrix).as_f64();
        let primal = norm(&signed_sum(&[variable], &[&self.copy])?);
        let dual = norm(&signed_sum(&[&self.copy], &[earlier_copy])?);
        let size = norm(variable).max(norm(&self.copy));
        let ratio = (primal / size) / (dual / norm(&self.gradient(variable)?));
        let is_unbalanced = ratio.max(ratio.recip()) > IMBALANCE;
        if !is_unbalanced || self.changes == MOST_CHANGES {
            return Ok(self.rho);
        }
        self.changes += 1;
        Ok(self.rho * ratio.sqrt().clamp(0.1, 10.0))
    }

    /// `Y += ρ (V - C)`, after which ρ becomes `next_rho`. Returns the residual `V - C`.
    pub fn update_multiplier(
        &mut self,
        variable: &DMatrix<T>,
        next_rho: f64,
    ) -> Result<&DMatrix<T>, Error> {
        self.check(variable)?;
        check::positive("rho", next_rho)?;
        let rescaling = T::of(std::mem::replace(&mut self.rho, next_rho) / next_rho);
        let inputs = variable.as_slice().iter().zip(self.copy.as_slice());
        let outputs = self.residual.as_mut_slice().iter_mut().zip(self.multiplier.as_mut_slice());
        for ((residual, multiplier), (&entry, &copy)) in outputs.zip(inputs) {
            *residual = entry - copy;
            *multiplier = (*multiplier + *residual) * rescaling;
        }
        Ok(&self.residual)
    }

    fn check(&self, variable: &DMatrix<T>) -> Result<(), Error> {
        check::not_empty("the variable", variable.as_view())?;
        check::shape("the variable", self.copy.shape(), variable.shape())?;
        Ok(check::positive("rho", self.rho)?)
    }
}
