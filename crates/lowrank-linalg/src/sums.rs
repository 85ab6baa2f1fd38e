//! Sums and copies of whole matrices, each in one pass.

use lowrank_core::{Input, Real, Work, check, memory, threads};
use nalgebra::{DMatrix, DMatrixView};

use crate::{Error, add_scaled, zeros};

/// Entries that stay in the cache while each term is added.
const CHUNK: usize = 1 << 12;

/// The sum of the `plus` terms, less the sum of the `minus` terms.
pub fn signed_sum<T: Real>(
    plus: &[&DMatrix<T>],
    minus: &[&DMatrix<T>],
) -> Result<DMatrix<T>, Error> {
    let (rows, columns) = plus.iter().chain(minus).next().map_or((0, 0), |term| term.shape());
    let mut sum = zeros(rows, columns);
    accumulate(&mut sum, plus, minus, T::one())?;
    Ok(sum)
}

/// `out = (out + the plus terms - the minus terms) * scale`.
pub fn accumulate<T: Real>(
    out: &mut DMatrix<T>,
    plus: &[&DMatrix<T>],
    minus: &[&DMatrix<T>],
    scale: T,
) -> Result<(), Error> {
    for term in plus.iter().chain(minus) {
        check::size("a term's row count", out.nrows(), term.nrows())?;
        check::size("a term's column count", out.ncols(), term.ncols())?;
    }
    let share = out.len().div_ceil(Work::entries(out.len()).threads()).max(1);
    threads::map(out.as_mut_slice().chunks_mut(share).zip((0..).step_by(share)), |(own, first)| {
        for (out, at) in own.chunks_mut(CHUNK).zip((first..).step_by(CHUNK)) {
            for (terms, sign) in [(plus, T::one()), (minus, -T::one())] {
                terms.iter().for_each(|term| add_scaled(out, sign, &term.as_slice()[at..]));
            }
            out.iter_mut().for_each(|entry| *entry *= scale);
        }
    });
    Ok(())
}

/// A copy in another precision.
pub fn converted<'a, T: Real, U: Real>(matrix: impl Into<Input<'a, T>>) -> DMatrix<U> {
    let matrix = matrix.into();
    let matrix = matrix.view();
    let mut entries = Vec::with_capacity(matrix.len());
    for column in matrix.column_iter().filter(|column| !column.is_empty()) {
        entries.extend(column.as_slice().iter().map(|entry| U::of(entry.as_f64())));
    }
    DMatrix::from_vec(matrix.nrows(), matrix.ncols(), entries)
}

/// `factor * matrix`.
pub fn scaled_copy<T: Real>(matrix: DMatrixView<'_, T>, factor: T) -> DMatrix<T> {
    let mut entries = memory::room_for(matrix.len()).unwrap_or_default();
    for column in matrix.column_iter().filter(|column| !column.is_empty()) {
        entries.extend(column.as_slice().iter().map(|&entry| entry * factor));
    }
    DMatrix::from_vec(matrix.nrows(), matrix.ncols(), entries)
}
