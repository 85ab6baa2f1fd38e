use lowrank_core::{Input, Real, check};
use lowrank_linalg::{cholesky, column_mean, gram, invert_lower, transposed};

use crate::classes::Classes;
use crate::{Error, Projection};

/// Within-class covariance normalisation (Hatch, Kajarekar and Stolcke, 2006): a square map that
/// whitens `Sw + ridge I`.
///
/// It shrinks what varies within a class and drops nothing. So, unlike LDA, it serves classes
/// that it has not seen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wccn {
    /// The ridge, as a multiple of the mean within-class variance of a feature.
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
        let samples = samples.into();
        let samples = samples.view();
        check::data("the samples", samples)?;
        check::positive("the ridge", self.ridge)?;
        let classes = Classes::new(labels, samples.ncols())?;
        let means = classes.means(samples);
        let mut scatter = gram(transposed(&classes.deviations(samples, &means)));
        let variance = scatter.diagonal().mean();
        if variance > T::MIN_POSITIVE {
            scatter /= variance;
            scatter.set_diagonal(&scatter.diagonal().add_scalar(T::of(self.ridge)));
        } else {
            scatter.fill_with_identity();
        }
        let basis = invert_lower(&cholesky(&scatter)?)?.transpose();
        Ok(Projection { mean: column_mean(&means)?, basis })
    }
}
