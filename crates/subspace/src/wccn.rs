use lowrank_core::{Input, Observer, Real, Run, check, memory};
use lowrank_linalg::{cholesky, gram, invert_lower, magnitude, transposed};
use nalgebra::{DMatrix, DMatrixView};

use crate::axes::within_range;
use crate::classes::Classes;
use crate::closed_form::{Solved, one_round};
use crate::{Error, Projection};

/// Within-class covariance normalisation (Hatch, Kajarekar and Stolcke, 2006): a square map that
/// whitens `Sw + ridge I`.
///
/// It shrinks what varies within a class and drops nothing. So, unlike LDA, it serves classes
/// that it has not seen.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Wccn {
    /// λ, the ridge, as a multiple of the mean within-class variance of a feature.
    #[doc(alias("lambda", "shrinkage"))]
    pub ridge: f64,
}

impl Wccn {
    /// Fits samples that are columns, with a class number for each. The basis is upper triangular.
    /// Where nothing varies within a class, it is the identity.
    pub fn fit<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        labels: &[usize],
    ) -> Result<Projection<T>, Error> {
        Ok(self.solve(samples.into().view(), labels)?.0)
    }

    /// Like [`fit`](Self::fit), with a report of one round. Its objective is the logarithm of the
    /// determinant of the matrix that was whitened.
    pub fn run<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        labels: &[usize],
        observer: impl Observer,
    ) -> Result<Run<Projection<T>>, Error> {
        one_round(self.solve(samples.into().view(), labels), observer)
    }

    fn solve<T: Real>(
        &self,
        samples: DMatrixView<'_, T>,
        labels: &[usize],
    ) -> Solved<Projection<T>> {
        check::data("the samples", samples)?;
        check::positive("the ridge", self.ridge)?;
        // The scatter, its factor and that factor's inverse, and the deviations.
        memory::check::<T>(samples.nrows().saturating_mul(3 * samples.nrows() + samples.ncols()))?;
        let classes = Classes::new(labels, samples.ncols())?;
        let means = classes.means(samples);
        let mut scatter = scatter_up_to_scale(means.deviations());
        let variance = scatter.diagonal().mean();
        within_range(&[variance])?;
        if variance > T::zero() {
            scatter /= variance;
            scatter.set_diagonal(&scatter.diagonal().add_scalar(T::of(self.ridge)));
        } else {
            scatter.fill_with_identity();
        }
        let lower = cholesky(scatter)?;
        let log_determinant = lower.diagonal().iter().map(|it| 2.0 * it.as_f64().ln()).sum();
        let basis = invert_lower(lower)?.transpose();
        Ok((Projection { mean: means.balanced_mean()?, basis }, log_determinant))
    }
}

/// A multiple of `D D'` that neither overflows nor vanishes.
fn scatter_up_to_scale<T: Real>(deviations: DMatrix<T>) -> DMatrix<T> {
    let scatter = gram(transposed(&deviations));
    let least = T::MIN_POSITIVE.sqrt();
    if (least..least.recip()).contains(&scatter.trace()) {
        return scatter;
    }
    let unit = magnitude(deviations.as_view());
    gram(transposed(&(deviations / unit)))
}
