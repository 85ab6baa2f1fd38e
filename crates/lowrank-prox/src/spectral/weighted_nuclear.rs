use lowrank_core::{Real, check};
use lowrank_linalg::soft_threshold;
use nalgebra::{DMatrixView, DMatrixViewMut};

use super::values::{replace, singular_values};
use crate::passes::sum;
use crate::{Error, Prox};

/// The weighted nuclear norm, `f(X) = sum of w_i s_i`, with the singular values largest first.
///
/// Its operator is `U max(s_i - step w_i, 0) V'`. That is exact because the weights do not fall,
/// though unequal ones make the penalty non-convex (Chen, Dong and Chan, 2013).
#[derive(Debug, Clone, PartialEq)]
#[doc(alias("wnnm"))]
pub struct WeightedNuclear<T> {
    weights: Vec<T>,
}

impl<T: Real> WeightedNuclear<T> {
    /// The `weights` are at least 0 and do not fall. The last one serves for any further values.
    pub fn new(weights: Vec<T>) -> Result<Self, Error> {
        check::count("the number of weights", weights.len())?;
        check::non_negative("the first weight", weights[0])?;
        for pair in weights.windows(2) {
            check::parameter("a weight", pair[1], "at least the one before", pair[1] >= pair[0])?;
        }
        Ok(Self { weights })
    }

    fn weight(&self, at: usize) -> T {
        self.weights[at.min(self.weights.len() - 1)]
    }
}

impl<T: Real> Prox<T> for WeightedNuclear<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(sum(singular_values(matrix)?.iter().enumerate().map(|(at, &s)| self.weight(at) * s)))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        let shrink = |at, _, value| soft_threshold(value, step * self.weight(at));
        replace(matrix, out, |values| Ok(values.map_with_location(shrink)))
    }

    fn is_convex(&self) -> bool {
        self.weights.first() == self.weights.last()
    }
}
