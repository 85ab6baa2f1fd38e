use lowrank_core::Real;
use lowrank_linalg::zeros;
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::{Error, GroupNorm, L1Norm, Prox};

/// The sparse group norm, which favours few groups and few entries within them.
///
/// It is the sum of the two norms. Its operator is the first one's and then the second one's,
/// through one matrix of scratch space.
#[derive(Debug, Clone, PartialEq)]
#[doc(alias("sparse_group_lasso"))]
pub struct SparseGroupNorm<T> {
    /// The penalty on the entries.
    pub entries: L1Norm<T>,
    /// The penalty on the groups.
    pub groups: GroupNorm<T>,
}

impl<T: Real> Prox<T> for SparseGroupNorm<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(self.entries.evaluate(matrix)? + self.groups.evaluate(matrix)?)
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.groups.prox_into(&self.entries.prox(matrix, step)?, step, out)
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn tie_rows(&self, scales: &mut [f64]) {
        self.groups.tie_rows(scales);
    }

    fn apply_by_row(
        &self,
        matrix: DMatrixView<'_, T>,
        steps: &[T],
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        let mut thresholded = zeros(matrix.nrows(), matrix.ncols());
        self.entries.apply_by_row(matrix, steps, thresholded.as_view_mut())?;
        self.groups.apply_by_row(thresholded.as_view(), steps, out)
    }
}
