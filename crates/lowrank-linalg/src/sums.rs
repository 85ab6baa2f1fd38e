//! Sums and copies of whole matrices, each in one pass.

use lowrank_core::{Real, check};
use nalgebra::{DMatrix, DMatrixView};
use rayon::prelude::*;

use crate::{Error, add_scaled, zeros};

/// Entries that stay in the cache while each term is added.
const CHUNK: usize = 1 << 12;
/// Chunks that are worth a thread.
const CHUNKS_PER_TASK: usize = 32;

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
    let chunks = out.as_mut_slice().par_chunks_mut(CHUNK).with_min_len(CHUNKS_PER_TASK);
    chunks.enumerate().for_each(|(at, out)| {
        for (terms, sign) in [(plus, T::one()), (minus, -T::one())] {
            terms.iter().for_each(|term| add_scaled(out, sign, &term.as_slice()[at * CHUNK..]));
        }
        out.iter_mut().for_each(|entry| *entry *= scale);
    });
    Ok(())
}

/// A copy in another precision.
pub fn converted<'a, T: Real, U: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> DMatrix<U> {
    let matrix = matrix.into();
    let mut entries = Vec::with_capacity(matrix.len());
    for column in matrix.column_iter().filter(|column| !column.is_empty()) {
        entries.extend(column.as_slice().iter().map(|entry| U::of(entry.as_f64())));
    }
    DMatrix::from_vec(matrix.nrows(), matrix.ncols(), entries)
}
