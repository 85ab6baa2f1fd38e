use lowrank_core::{InputError, Real, check};
use lowrank_linalg::{l1_norm, larger};
use nalgebra::DMatrixView;

use super::batches::code_all;
use super::path::Path;
use crate::{Coder, Codes, Error};

/// Which coefficients a code may have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Signs {
    /// Any.
    #[default]
    Any,
    /// None below zero.
    NonNegative,
}

impl Signs {
    /// How strongly a correlation draws its atom in. It is linear on each side of zero.
    #[inline(always)]
    pub(super) fn pull<T: Real>(self, correlation: T) -> T {
        larger(correlation, correlation * T::of(if self == Self::Any { -1.0 } else { 0.0 }))
    }
}

/// Codes each sample `x` by the minimiser of `|x - D a|^2 / 2 + weight |a|_1 + ridge |a|^2 / 2`.
///
/// It follows the exact path of solutions as the weight falls (LARS with the lasso's drops). A
/// code of `s` atoms out of `k` costs about `s^2 k` operations.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lasso {
    /// The weight of the l1 norm, above 0.
    pub weight: f64,
    /// Above 0, this makes it the elastic net.
    pub ridge: f64,
    /// Whether coefficients may be negative.
    pub signs: Signs,
}

impl Lasso {
    /// The plain lasso. A weight of 0.15 suits samples and atoms of unit length.
    pub const fn new(weight: f64) -> Self {
        Self { weight, ridge: 0.0, signs: Signs::Any }
    }

    pub(super) fn check<T: Real>(&self) -> Result<(), InputError> {
        check::positive("the weight", T::of(self.weight))?;
        check::non_negative("the ridge", T::of(self.ridge))
    }

    /// The penalty on codes whose norm is `norm`.
    pub(super) fn with_norm<T: Real>(&self, norm: f64, codes: &Codes<T>) -> f64 {
        let squares: f64 = codes.0.values().iter().map(|value| value.as_f64().powi(2)).sum();
        self.weight * norm + self.ridge * squares / 2.0
    }
}

impl<T: Real> Coder<T> for Lasso {
    fn encode(
        &self,
        dictionary: DMatrixView<'_, T>,
        samples: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Codes<T>, Error> {
        self.check::<T>()?;
        code_all(dictionary, samples, observed, 1, || Path::new(self))
    }

    fn penalty(&self, codes: &Codes<T>) -> f64 {
        self.with_norm(l1_norm(codes.0.values()).as_f64(), codes)
    }
}
