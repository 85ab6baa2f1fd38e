use lowrank_core::{Input, Output, Real, check};
use lowrank_linalg::{ShortGram, Spectrum, Svd};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::Error;
use crate::prox::check_call;

/// Singular value thresholding for a solver's loop, where each matrix is near the last one.
///
/// While few values survive, it refines their vectors from the last call and decomposes nothing
/// large. Otherwise it does what [`Nuclear`](crate::Nuclear) does.
#[derive(Debug, Clone, Default)]
pub struct NuclearTracker<T: Real> {
    /// On the short side: those that survived, and then some more.
    vectors: DMatrix<T>,
    values: Vec<T>,
}

impl<T: Real> NuclearTracker<T> {
    /// Writes `U max(S - threshold, 0) V'` into `out`. Its error is about `tolerance` times the
    /// largest singular value, or less.
    pub fn threshold_into<'a, 'o>(
        &mut self,
        matrix: impl Into<Input<'a, T>>,
        threshold: T,
        tolerance: T,
        out: impl Into<Output<'o, T>>,
    ) -> Result<(), Error> {
        out.into().write(|out| self.threshold(matrix.into().view(), threshold, tolerance, out))
    }

    fn threshold(
        &mut self,
        matrix: DMatrixView<'_, T>,
        threshold: T,
        tolerance: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        check_call(matrix, threshold, &out)?;
        check::positive("the tolerance", tolerance)?;
        let order = matrix.nrows().min(matrix.ncols());
        if self.vectors.nrows() != order {
            self.vectors = DMatrix::zeros(order, 0);
        }
        let spectrum = match Spectrum::above(matrix, threshold, tolerance, &self.vectors) {
            Ok(Some(spectrum)) => spectrum,
            // The complete route also says where a bad entry is.
            Ok(None) | Err(_) => ShortGram::new(matrix)?.spectrum(threshold, tolerance)?,
        };
        self.vectors = spectrum.guess(threshold);
        self.values = spectrum.excess_over(threshold);
        spectrum.shrink_roughly_into(&self.values, tolerance, out)
    }

    /// The last answer's singular values above zero, largest first.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The thin SVD of the last `answer`, at a cost in proportion to its rank.
    pub fn factors<'a>(&self, answer: impl Into<Input<'a, T>>) -> Result<Svd<T>, Error> {
        Svd::within(answer, self.vectors.columns(0, self.values.len()))
    }
}
