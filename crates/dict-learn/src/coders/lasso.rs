use lowrank_core::{InputError, Real, check};
use lowrank_linalg::larger;

use crate::Codes;

/// Which coefficients a code may have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Signs {
    /// Any.
    #[default]
    Any,
    /// None below zero.
    #[doc(alias = "positive")]
    NonNegative,
}

impl Signs {
    /// A correlation's absolute value, or 0 if its sign is forbidden. An unused atom meets its
    /// optimality condition if this is at most the weight.
    #[inline(always)]
    pub(super) fn magnitude<T: Real>(self, correlation: T) -> T {
        larger(correlation, correlation * T::of(if self == Self::Any { -1.0 } else { 0.0 }))
    }
}

/// Codes each sample `x` by the minimiser of `|x - D a|^2 / 2 + weight |a|_1 + ridge |a|^2 / 2`.
///
/// It follows the exact path of solutions as the weight falls (LARS with the lasso's drops). A
/// code of `s` atoms out of `k` costs about `s^2 k` operations. Each code meets the optimality
/// conditions to within 1e-7 of the weight, or 1e-3 in `f32`, before it is rounded.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("lars", "elastic_net"))]
pub struct Lasso {
    /// λ: the weight of the l1 norm, above 0.
    #[doc(alias("lambda", "lambda1", "alpha"))]
    pub weight: f64,
    /// λ₂: above 0, this makes it the elastic net.
    #[doc(alias = "lambda2")]
    pub ridge: f64,
    /// Whether coefficients may be negative.
    pub signs: Signs,
}

impl Lasso {
    /// The plain lasso. A weight of 0.15 suits samples and atoms of unit norm.
    pub const fn new(weight: f64) -> Self {
        Self { weight, ridge: 0.0, signs: Signs::Any }
    }

    pub(super) fn check(&self) -> Result<(), InputError> {
        check::positive("the weight", self.weight)?;
        check::non_negative("the ridge", self.ridge)
    }

    /// The penalty on codes whose norm is `norm`.
    pub(super) fn with_norm<T: Real>(&self, norm: f64, codes: &Codes<T>) -> f64 {
        let squares: f64 = codes.0.values().iter().map(|value| value.as_f64().powi(2)).sum();
        self.weight * norm + self.ridge * squares / 2.0
    }
}
