//! The matrix to split, checked and in units that cannot overflow.

use lowrank_core::{Place, Real, check};
use lowrank_linalg::{column_of, magnitude, scaled_copy};
use nalgebra::{DMatrix, DMatrixView};

use crate::{Error, Parts};

/// A checked matrix whose hidden entries read as zero.
pub(crate) struct Data<'a, T: Real> {
    original: DMatrixView<'a, T>,
    /// It replaces the original where entries are hidden or the units are extreme.
    copy: Option<DMatrix<T>>,
    mask: Option<DMatrix<bool>>,
    /// The power of two by which the values were divided.
    pub unit: T,
    pub observed_count: usize,
}

impl<'a, T: Real> Data<'a, T> {
    pub fn new(
        original: DMatrixView<'a, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Self, Error> {
        let visible = checked(original, observed)?;
        let observed_count =
            observed.map_or(original.len(), |mask| mask.iter().filter(|&&seen| seen).count());
        let mask = observed.filter(|_| observed_count < original.len());
        let values = visible.as_ref().map_or(original, |copy| copy.as_view());
        let unit = safe_unit(magnitude(values));
        let copy = if unit.is_one() { visible } else { Some(scaled_copy(values, unit.recip())) };
        Ok(Self { original, copy, mask: mask.map(|mask| mask.into_owned()), unit, observed_count })
    }

    /// Requires an observed entry in every row.
    pub fn check_rows(&self) -> Result<(), Error> {
        let rows = self.mask.iter().flat_map(|mask| mask.row_iter());
        let hidden = rows.into_iter().position(|row| !row.iter().any(|&seen| seen));
        hidden.map_or(Ok(()), |row| Err(Error::Unobserved(Place::Row(row))))
    }

    pub fn values(&self) -> DMatrixView<'_, T> {
        self.copy.as_ref().map_or(self.original.as_view(), |copy| copy.as_view())
    }

    /// A part of the values, in the caller's units.
    pub fn restored(&self, mut part: DMatrix<T>) -> DMatrix<T> {
        if !self.unit.is_one() {
            part.as_mut_slice().iter_mut().for_each(|entry| *entry *= self.unit);
        }
        part
    }

    pub fn restored_parts(&self, parts: Parts<T>) -> Parts<T> {
        Parts { low_rank: self.restored(parts.low_rank), sparse: self.restored(parts.sparse) }
    }

    pub fn shape(&self) -> (usize, usize) {
        self.original.shape()
    }

    pub fn share_observed(&self) -> f64 {
        self.observed_count as f64 / self.original.len() as f64
    }

    pub fn column(&self, at: usize) -> Column<'_, T> {
        let observed = self.mask.as_ref().map_or(&[][..], |mask| column_of(mask.as_view(), at));
        Column { values: column_of(self.values(), at), observed }
    }
}

/// One column of the [`Data`].
#[derive(Clone, Copy)]
pub(crate) struct Column<'a, T> {
    pub values: &'a [T],
    /// It is empty if nothing in the matrix is hidden.
    observed: &'a [bool],
}

impl<T: Real> Column<'_, T> {
    /// Sets the `entries` at this column's hidden places to zero.
    #[inline(always)]
    pub fn hide(self, entries: &mut [T]) {
        for (entry, &seen) in entries.iter_mut().zip(self.observed) {
            *entry = if seen { *entry } else { T::zero() };
        }
    }

    /// The row and the value of each observed entry.
    pub fn entries(self) -> impl Iterator<Item = (usize, T)> {
        let all = self.values.iter().copied().enumerate();
        all.filter(move |&(row, _)| self.observed.get(row) != Some(&false))
    }
}

/// Requires finite observed entries, and one in every column. Under a mask, it returns a copy with
/// zeros for the others.
pub(crate) fn checked<T: Real>(
    matrix: DMatrixView<'_, T>,
    observed: Option<DMatrixView<'_, bool>>,
) -> Result<Option<DMatrix<T>>, Error> {
    check::not_empty("the matrix", matrix)?;
    let Some(observed) = observed else {
        check::finite("the matrix", matrix)?;
        return Ok(None);
    };
    let visible = check::visible("the matrix", matrix, observed)?;
    match (0..matrix.ncols()).find(|&at| !column_of(observed, at).contains(&true)) {
        Some(column) => Err(Error::Unobserved(Place::Column(column))),
        None => Ok(Some(visible)),
    }
}

/// The divisor nearest to 1 that leaves room above and below the `largest` entry. Bringing that
/// entry to 1 would not do, because it may be an outlier 1e37 times the size of the rest.
fn safe_unit<T: Real>(largest: T) -> T {
    let range = -T::MIN_POSITIVE.as_f64().log2();
    let [least, most] = [-range / 4.0, range / 2.0].map(|power| T::of(power.floor().exp2()));
    largest / largest.clamp(least, most)
}
