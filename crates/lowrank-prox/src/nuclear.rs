use lowrank_core::{Real, check};
use lowrank_linalg::{ShortGram, Spectrum, frobenius_norm};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::prox::check_call;
use crate::{Error, Prox};

/// The nuclear norm, `f(X) = weight * (sum of the singular values)`, which favours low rank.
///
/// Its operator is singular value thresholding: `U max(S - step weight, 0) V'`. The answer is
/// right to at least two thirds of the working digits, relative to the largest singular value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Nuclear<T> {
    weight: T,
}

impl<T: Real> Nuclear<T> {
    /// The nuclear norm times a `weight` of at least 0.
    pub fn new(weight: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        Ok(Self { weight })
    }
}

impl<T: Real> Prox<T> for Nuclear<T> {
    fn value<'a>(&self, matrix: impl Into<DMatrixView<'a, T>>) -> Result<T, Error> {
        Ok(self.weight * Spectrum::exact(matrix)?.values().iter().copied().sum())
    }

    fn prox_into<'a, 'o>(
        &self,
        matrix: impl Into<DMatrixView<'a, T>>,
        step: T,
        out: impl Into<DMatrixViewMut<'o, T>>,
    ) -> Result<(), Error> {
        let (matrix, mut out) = (matrix.into(), out.into());
        check_call(matrix, step, &out)?;
        let threshold = step * self.weight;
        match spectrum_if_any_survives(matrix, threshold)? {
            None => out.fill(T::zero()),
            Some(spectrum) => spectrum.shrink_into(&spectrum.excess_over(threshold), out)?,
        }
        Ok(())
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
    Ok(Some(gram.spectrum(threshold, T::EPSILON.cbrt().powi(2))?))
}
