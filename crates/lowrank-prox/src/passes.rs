//! Passes over a matrix that are threaded where it is large, vectorised, and check its entries.

use lowrank_core::{Real, Work, check, threads};
use lowrank_linalg::{column_of, vectorised};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::Error;

/// Entries that are still in the fastest cache when they have been checked.
const PIECE: usize = 512;

/// Calls `map(column index, column, its output)` for each column.
pub(crate) fn map_columns<T: Real>(
    matrix: DMatrixView<'_, T>,
    out: DMatrixViewMut<'_, T>,
    map: impl Fn(usize, &[T], &mut [T]) + Sync,
) -> Result<(), Error> {
    pass::<T, false>(
        matrix,
        out,
        #[inline(always)]
        |(_, column), entries, out| map(column, entries, out),
    )
}

/// Sets each entry of `out` to `map((row, column), entry)`.
pub(crate) fn map_entries<T: Real>(
    matrix: DMatrixView<'_, T>,
    out: DMatrixViewMut<'_, T>,
    map: impl Fn(Position, T) -> T + Sync + Copy,
) -> Result<(), Error> {
    pass::<T, true>(
        matrix,
        out,
        #[inline(always)]
        |(first, column), entries, out| {
            // A copy on the stack cannot alias the output, so its fields stay in registers.
            let own = map;
            for (row, (out, &entry)) in out.iter_mut().zip(entries).enumerate() {
                *out = own((first + row, column), entry);
            }
        },
    )
}

/// A copy with `map((row, column), entry)` for each entry.
pub(crate) fn mapped<T: Real, U: Real>(
    matrix: DMatrixView<'_, T>,
    map: impl Fn(Position, T) -> U,
) -> DMatrix<U> {
    let mut entries = Vec::with_capacity(matrix.len());
    for (at, column) in columns(matrix).enumerate() {
        entries.extend(column.iter().enumerate().map(|(row, &entry)| map((row, at), entry)));
    }
    DMatrix::from_vec(matrix.nrows(), matrix.ncols(), entries)
}

/// Replaces each entry by `map((row, column), entry)`.
pub(crate) fn update_entries<T: Real>(
    mut matrix: DMatrixViewMut<'_, T>,
    map: impl Fn(Position, T) -> T,
) {
    for at in 0..matrix.ncols() {
        for (row, entry) in matrix.column_mut(at).as_mut_slice().iter_mut().enumerate() {
            *entry = map((row, at), *entry);
        }
    }
}

/// Each column's entries.
pub(crate) fn columns<T: Real>(matrix: DMatrixView<'_, T>) -> impl Iterator<Item = &[T]> {
    (0..matrix.ncols()).map(move |at| column_of(matrix, at))
}

/// `weight` times the sum of `term` over the columns, in double precision.
pub(crate) fn sum_columns<T: Real>(
    weight: T,
    matrix: DMatrixView<'_, T>,
    term: impl Fn(&[T]) -> T,
) -> T {
    T::of(weight.as_f64() * columns(matrix).map(|column| term(column).as_f64()).sum::<f64>())
}

/// The largest `term` of any column, or 0.
pub(crate) fn max_columns<T: Real>(matrix: DMatrixView<'_, T>, term: impl Fn(&[T]) -> T) -> T {
    columns(matrix).map(term).fold(T::zero(), T::max)
}

/// The sum, in double precision.
pub(crate) fn sum<T: Real>(terms: impl Iterator<Item = T>) -> T {
    T::of(terms.map(T::as_f64).sum())
}

/// `<A, B>`, in double precision.
pub(crate) fn inner_product<T: Real>(a: DMatrixView<'_, T>, b: DMatrixView<'_, T>) -> f64 {
    let pairs = columns(a).zip(columns(b)).flat_map(|(a, b)| a.iter().zip(b));
    pairs.map(|(a, b)| a.as_f64() * b.as_f64()).sum()
}

/// A row and a column.
type Position = (usize, usize);

/// Maps a block that starts at this position, and says whether all of it was finite.
type Task<'a, T> = &'a (dyn Fn(DMatrixView<'_, T>, DMatrixViewMut<'_, T>, Position) -> bool + Sync);

#[inline(always)]
fn pass<T: Real, const CUTS_COLUMNS: bool>(
    matrix: DMatrixView<'_, T>,
    out: DMatrixViewMut<'_, T>,
    map: impl Fn(Position, &[T], &mut [T]) + Sync,
) -> Result<(), Error> {
    let task: Task<'_, T> = &|block, mut out, (top, left)| {
        let piece = if CUTS_COLUMNS { PIECE } else { block.nrows() };
        vectorised(
            #[inline(always)]
            || {
                for column in 0..block.ncols() {
                    let mut out = out.column_mut(column);
                    let outs = out.as_mut_slice().chunks_mut(piece);
                    let pieces = column_of(block, column).chunks(piece);
                    for (at, (entries, out)) in pieces.zip(outs).enumerate() {
                        if !check::all_finite(entries) {
                            return false;
                        }
                        map((top + at * piece, left + column), entries, out);
                    }
                }
                true
            },
        )
    };
    if !share(matrix, out, (0, 0), CUTS_COLUMNS, task) {
        check::finite("the matrix", matrix)?;
    }
    Ok(())
}

/// Halves the work until it is small. The task is a trait object, so that this is compiled once
/// for all operators.
fn share<T: Real>(
    matrix: DMatrixView<'_, T>,
    mut out: DMatrixViewMut<'_, T>,
    (top, left): Position,
    cuts_columns: bool,
    task: Task<'_, T>,
) -> bool {
    let (rows, columns) = matrix.shape();
    let is_large = Work::entries(matrix.len()).is_worth_splitting();
    let (first, second, corner) = if is_large && columns > 1 {
        let half = columns / 2;
        let (a, b) = out.columns_range_pair_mut(..half, half..);
        ((matrix.columns_range(..half), a), (matrix.columns_range(half..), b), (top, left + half))
    } else if is_large && cuts_columns {
        let half = rows / 2;
        let (a, b) = out.rows_range_pair_mut(..half, half..);
        ((matrix.rows_range(..half), a), (matrix.rows_range(half..), b), (top + half, left))
    } else {
        return task(matrix, out, (top, left));
    };
    let (a, b) = threads::join(
        || share(first.0, first.1, (top, left), cuts_columns, task),
        || share(second.0, second.1, corner, cuts_columns, task),
    );
    a && b
}
