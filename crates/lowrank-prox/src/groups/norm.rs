use std::collections::HashSet;

use lowrank_core::{Real, check};
use lowrank_linalg::{l2_norm, row_norms};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::passes::{columns, map_columns, sum, update_entries};
use crate::prox::tie;
use crate::vector::shrinkage;
use crate::{Dual, Error, L2Norm, Prox};

/// Which entries vanish together. Papers use "l2,1" for rows or columns, so the choice is explicit.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Groups {
    /// Each row is a group.
    Rows,
    /// Each column is a group.
    Columns,
    /// Within each column, each of these sets of rows is a group. A row in no set is not penalised.
    Sets(Vec<Vec<usize>>),
}

/// The l2,1 norm, `f(X) = weight * (sum of the groups' norms)`, which favours few groups.
///
/// Its operator scales each group `g` by `max(1 - step weight / |g|, 0)`.
#[derive(Debug, Clone, PartialEq)]
#[doc(alias("l21", "group_lasso", "block_soft_threshold"))]
pub struct GroupNorm<T> {
    weight: T,
    groups: Groups,
}

impl<T: Real> GroupNorm<T> {
    /// The sum of the norms of `groups`, times a `weight` λ of at least 0.
    pub fn new(weight: T, groups: Groups) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        let mut seen = HashSet::new();
        let norm = Self { weight, groups };
        let repeated = norm.listed_rows().find(|&row| !seen.insert(row));
        repeated.map_or(Ok(norm), |row| Err(Error::Overlap(row)))
    }

    fn listed_rows(&self) -> impl Iterator<Item = usize> {
        let sets = if let Groups::Sets(sets) = &self.groups { &sets[..] } else { &[] };
        sets.iter().flatten().copied()
    }

    fn check(&self, matrix: DMatrixView<'_, T>) -> Result<(), Error> {
        let last = self.listed_rows().max().unwrap_or(0);
        Ok(check::parameter("a group's row", last as f64, "in the matrix", last < matrix.nrows())?)
    }

    fn norms(&self, matrix: DMatrixView<'_, T>) -> Result<Vec<T>, Error> {
        self.check(matrix)?;
        let mut group = Vec::new();
        Ok(match &self.groups {
            Groups::Rows => row_norms(matrix),
            Groups::Columns => columns(matrix).map(l2_norm).collect(),
            Groups::Sets(sets) => columns(matrix)
                .flat_map(|column| sets.iter().map(move |set| (column, set)))
                .map(|(column, set)| set_norm(column, set, &mut group))
                .collect(),
        })
    }

    /// The operator, given each row's step.
    fn shrink(
        &self,
        matrix: DMatrixView<'_, T>,
        step: &(dyn Fn(usize) -> T + Sync),
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.check(matrix)?;
        match &self.groups {
            Groups::Columns => L2Norm::new(self.weight)?.apply(matrix, step(0), out),
            Groups::Rows => {
                let mut factors = row_norms(matrix);
                for (row, factor) in factors.iter_mut().enumerate() {
                    *factor = shrinkage(*factor, step(row) * self.weight);
                }
                map_columns(
                    matrix,
                    out,
                    #[inline(always)]
                    |_, column, out| {
                        let entries = out.iter_mut().zip(column).zip(&factors);
                        entries.for_each(|((out, &x), &factor)| *out = x * factor);
                    },
                )
            }
            Groups::Sets(sets) => map_columns(matrix, out, |_, column, out| {
                out.copy_from_slice(column);
                let mut group = Vec::new();
                for set in sets.iter().filter(|set| !set.is_empty()) {
                    let threshold = step(set[0]) * self.weight;
                    let factor = shrinkage(set_norm(column, set, &mut group), threshold);
                    set.iter().for_each(|&row| out[row] *= factor);
                }
            }),
        }
    }
}

#[inline(always)]
fn set_norm<T: Real>(column: &[T], set: &[usize], group: &mut Vec<T>) -> T {
    group.clear();
    group.extend(set.iter().map(|&row| column[row]));
    l2_norm(group)
}

impl<T: Real> Prox<T> for GroupNorm<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(sum(self.norms(matrix)?.into_iter().map(|norm| self.weight * norm)))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.shrink(matrix, &|_| step, out)
    }

    fn apply_complement(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        if self.groups == Groups::Columns {
            return L2Norm::new(self.weight)?.apply_complement(matrix, step, out);
        }
        check::finite("the matrix", matrix)?;
        let norms = self.norms(matrix)?;
        let part = |x: T, norm: T| {
            if norm > step * self.weight { x / norm * (step * self.weight) } else { x }
        };
        if let Groups::Sets(sets) = &self.groups {
            out.fill(T::zero());
            let groups =
                (0..matrix.ncols()).flat_map(|column| sets.iter().map(move |set| (column, set)));
            for ((column, set), norm) in groups.zip(norms) {
                set.iter().for_each(|&row| out[(row, column)] = part(matrix[(row, column)], norm));
            }
        } else {
            update_entries(out, |at, _| part(matrix[at], norms[at.0]));
        }
        Ok(())
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        let has_free_rows =
            matches!(self.groups, Groups::Sets(_)) && self.listed_rows().count() < point.nrows();
        let largest = self.norms(point)?.into_iter().fold(T::zero(), T::max);
        Ok(Dual::of_norm(self.weight, largest).filter(|_| !has_free_rows))
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn tie_rows(&self, scales: &mut [f64]) {
        match &self.groups {
            Groups::Rows => {}
            Groups::Columns => tie(scales, 0..scales.len()),
            Groups::Sets(sets) => sets.iter().for_each(|set| tie(scales, set.iter().copied())),
        }
    }

    fn apply_by_row(
        &self,
        matrix: DMatrixView<'_, T>,
        steps: &[T],
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.shrink(matrix, &|row| steps[row], out)
    }
}
