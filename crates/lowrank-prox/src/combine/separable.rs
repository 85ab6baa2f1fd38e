use std::ops::Range;

use lowrank_core::{Real, check};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::{Dual, Error, Prox};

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
pub struct SeparableSum<'a, T: Real> {
    blocks: Vec<(Range<usize>, Box<dyn Prox<T> + 'a>)>,
    rows: usize,
}

impl<'a, T: Real> SeparableSum<'a, T> {
    /// Puts `penalty` on the next `rows` rows.
    #[must_use]
    pub fn then(mut self, rows: usize, penalty: impl Prox<T> + 'a) -> Self {
        let first = self.rows;
        self.rows = first.saturating_add(rows);
        if rows > 0 {
            self.blocks.push((first..self.rows, Box::new(penalty)));
        }
        self
    }
}

impl<T: Real> Prox<T> for SeparableSum<'_, T> {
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

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        check::size("the matrix's row count", self.rows, point.nrows())?;
        let terms = Vec::from_iter(
            self.blocks.iter().map(|(rows, own)| (own.as_ref(), point.rows_range(rows.clone()))),
        );
        Dual::of_sum(&terms)
    }

    fn is_convex(&self) -> bool {
        self.blocks.iter().all(|(_, own)| own.is_convex())
    }

    fn tie_rows(&self, scales: &mut [f64]) {
        if scales.len() == self.rows {
            self.blocks.iter().for_each(|(rows, own)| own.tie_rows(&mut scales[rows.clone()]));
        }
    }

    fn apply_by_row(
        &self,
        matrix: DMatrixView<'_, T>,
        steps: &[T],
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        check::size("the matrix's row count", self.rows, matrix.nrows())?;
        self.blocks.iter().try_for_each(|(rows, own)| {
            let (block, steps) = (matrix.rows_range(rows.clone()), &steps[rows.clone()]);
            own.apply_by_row(block, steps, out.rows_range_mut(rows.clone()))
        })
    }
}
