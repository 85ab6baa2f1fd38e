use lowrank_core::{Real, check};
use lowrank_linalg::{ShortGram, Spectrum, frobenius_norm};
use nalgebra::{DMatrixView, DMatrixViewMut};

use super::values::{accuracy, singular_values};
use crate::passes::sum;
use crate::{Dual, Error, Prox};

/// The nuclear norm, `f(X) = weight * (sum of the singular values)`, which favours low rank.
///
/// Its operator is singular value thresholding: `U max(S - step weight, 0) V'`. The answer is
/// right to at least two thirds of the working digits, relative to the largest singular value.
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias("svt", "singular_value_thresholding", "trace_norm"))]
pub struct Nuclear<T> {
    weight: T,
}

impl<T: Real> Nuclear<T> {
    /// The nuclear norm times a `weight` λ of at least 0.
    pub fn new(weight: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        Ok(Self { weight })
    }
}

impl<T: Real> Prox<T> for Nuclear<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(sum(singular_values(matrix)?.iter().map(|&value| self.weight * value)))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        let threshold = step * self.weight;
        match spectrum_if_any_survives(matrix, threshold)? {
            None => out.fill(T::zero()),
            Some(spectrum) => spectrum.shrink_into(&spectrum.excess_over(threshold), out)?,
        }
        Ok(())
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(Dual::of_norm(self.weight, ShortGram::new(point)?.estimate()?.values()[0]))
    }

    fn is_convex(&self) -> bool {
        true
    }
}

/// Tries two bounds on the largest singular value, the cheaper first, before it decomposes.
fn spectrum_if_any_survives<T: Real>(
    matrix: DMatrixView<'_, T>,
    threshold: T,
) -> Result<Option<Spectrum<'_, T>>, Error> {
    if frobenius_norm(matrix) < threshold {
        return Ok(None);
    }
    let gram = ShortGram::new(matrix)?;
    if gram.is_below(threshold) {
        return Ok(None);
    }
    Ok(Some(gram.spectrum(threshold, accuracy())?))
}
