use lowrank_core::{Real, check};
use lowrank_linalg::frobenius_norm;
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::prox::check_call;
use crate::{Error, Prox};

/// Which entries vanish together. Papers use "l2,1" for either, so the choice is explicit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Groups {
    /// Each row is a group.
    Rows,
    /// Each column is a group.
    Columns,
}

/// The l2,1 norm, `f(X) = weight * (sum of the groups' lengths)`, which favours few groups.
///
/// Its operator scales each group `g` by `max(1 - step weight / |g|, 0)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GroupNorm<T> {
    weight: T,
    groups: Groups,
}

impl<T: Real> GroupNorm<T> {
    /// The sum of the lengths of `groups`, times a `weight` of at least 0.
    pub fn new(weight: T, groups: Groups) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        Ok(Self { weight, groups })
    }

    fn lengths(&self, matrix: DMatrixView<'_, T>) -> Result<Vec<T>, Error> {
        let lengths = match self.groups {
            Groups::Rows => lowrank_linalg::row_lengths(matrix),
            Groups::Columns => {
                (0..matrix.ncols()).map(|j| frobenius_norm(matrix.columns(j, 1))).collect()
            }
        };
        if !lengths.iter().all(T::is_finite) {
            check::finite("the matrix", matrix)?;
        }
        Ok(lengths)
    }
}

impl<T: Real> Prox<T> for GroupNorm<T> {
    fn value<'a>(&self, matrix: impl Into<DMatrixView<'a, T>>) -> Result<T, Error> {
        let matrix = matrix.into();
        check::not_empty("the matrix", matrix)?;
        Ok(self.weight * self.lengths(matrix)?.into_iter().sum())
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
        let shrinkage =
            |length| if length > threshold { T::one() - threshold / length } else { T::zero() };
        let factors: Vec<T> = self.lengths(matrix)?.into_iter().map(shrinkage).collect();
        for (j, (mut out, column)) in out.column_iter_mut().zip(matrix.column_iter()).enumerate() {
            let pairs = out.as_mut_slice().iter_mut().zip(column.as_slice());
            match self.groups {
                Groups::Rows => pairs.zip(&factors).for_each(|((out, &x), &by)| *out = x * by),
                Groups::Columns => pairs.for_each(|(out, &x)| *out = x * factors[j]),
            }
        }
        Ok(())
    }
}
