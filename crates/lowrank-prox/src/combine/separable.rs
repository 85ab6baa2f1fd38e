use std::ops::Range;

use lowrank_core::{Real, check};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::{Error, Prox};

/// A penalty of its own for each block of rows: `f(X) = f_1(X_1) + f_2(X_2) + ...`.
///
/// Its operator applies each block's. This leaves an intercept in the first row free:
///
/// ```
/// # use lowrank_prox::{L1Norm, Prox, SeparableSum, nalgebra::DMatrix};
/// let penalty = SeparableSum::default().then(1, L1Norm::new(0.0)?).then(2, L1Norm::new(1.0)?);
/// let shrunk = penalty.prox(&DMatrix::from_element(3, 1, 3.0), 1.0)?;
/// assert_eq!(shrunk.as_slice(), [3.0, 2.0, 2.0]);
/// # Ok::<(), lowrank_prox::Error>(())
/// ```
#[derive(Default)]
pub struct SeparableSum<T: Real> {
    blocks: Vec<(Range<usize>, Box<dyn Prox<T> + Send>)>,
    rows: usize,
}

impl<T: Real> SeparableSum<T> {
    /// Puts `penalty` on the next `rows` rows.
    #[must_use]
    pub fn then(mut self, rows: usize, penalty: impl Prox<T> + Send + 'static) -> Self {
        let first = self.rows;
        self.rows = first.saturating_add(rows);
        if rows > 0 {
            self.blocks.push((first..self.rows, Box::new(penalty)));
        }
        self
    }
}

impl<T: Real> Prox<T> for SeparableSum<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        check::size("the matrix's row count", self.rows, matrix.nrows())?;
        self.blocks.iter().map(|(rows, own)| own.evaluate(matrix.rows_range(rows.clone()))).sum()
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        check::size("the matrix's row count", self.rows, matrix.nrows())?;
        check::finite("the matrix", matrix)?;
        self.blocks.iter().try_for_each(|(rows, own)| {
            own.apply(matrix.rows_range(rows.clone()), step, out.rows_range_mut(rows.clone()))
        })
    }
}
