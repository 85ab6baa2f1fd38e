//! Passes over a matrix that are threaded where it is large, vectorised, and check its entries.

use lowrank_core::{Real, check};
use lowrank_linalg::{l2_norm, vectorised};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::Error;

/// Fewer entries take less time than waking a thread.
const TASK: usize = 1 << 16;
/// Entries that are still in the fastest cache when they have been checked.
const PIECE: usize = 512;

/// Calls `map(column index, column, its output)` for each column.
pub(crate) fn map_columns<T: Real>(
    matrix: DMatrixView<'_, T>,
    out: DMatrixViewMut<'_, T>,
    map: impl Fn(usize, &[T], &mut [T]) + Sync,
) -> Result<(), Error> {
    let whole = Pass::<_, false>(
        #[inline(always)]
        |(_, column), entries: &[T], out: &mut [T]| map(column, entries, out),
    );
    whole.run(matrix, out)
}

/// Multiplies each column by `factor(its length)`.
pub(crate) fn scale_by_norm<T: Real>(
    matrix: DMatrixView<'_, T>,
    out: DMatrixViewMut<'_, T>,
    factor: impl Fn(T) -> T + Sync,
) -> Result<(), Error> {
    map_columns(
        matrix,
        out,
        #[inline(always)]
        |_, column, out| {
            let factor = factor(l2_norm(column));
            out.iter_mut().zip(column).for_each(|(out, &x)| *out = x * factor);
        },
    )
}

/// Sets each entry of `out` to `map((row, column), entry)`.
pub(crate) fn map_entries<T: Real>(
    matrix: DMatrixView<'_, T>,
    out: DMatrixViewMut<'_, T>,
    map: impl Fn((usize, usize), T) -> T + Sync + Copy,
) -> Result<(), Error> {
    let in_pieces = Pass::<_, true>(
        #[inline(always)]
        |(first, column), entries: &[T], out: &mut [T]| {
            // A copy on the stack cannot alias the output, so its fields stay in registers.
            let own = map;
            for (row, (out, &entry)) in out.iter_mut().zip(entries).enumerate() {
                *out = own((first + row, column), entry);
            }
        },
    );
    in_pieces.run(matrix, out)
}

/// The sum of `term` over the columns, in double precision.
pub(crate) fn sum_columns<T: Real>(matrix: DMatrixView<'_, T>, term: impl Fn(&[T]) -> T) -> T {
    T::of(matrix.column_iter().map(|column| term(column.as_slice()).as_f64()).sum())
}

/// The largest `term` of any column, or 0.
pub(crate) fn max_columns<T: Real>(matrix: DMatrixView<'_, T>, term: impl Fn(&[T]) -> T) -> T {
    matrix.column_iter().map(|column| term(column.as_slice())).fold(T::zero(), T::max)
}

/// The sum of `term` over the entries, in double precision.
pub(crate) fn sum<T: Real>(entries: &[T], term: impl Fn(T) -> T) -> T {
    T::of(entries.iter().map(|&entry| term(entry).as_f64()).sum())
}

struct Pass<Map, const CUTS_COLUMNS: bool>(Map);

impl<Map, const CUTS_COLUMNS: bool> Pass<Map, CUTS_COLUMNS> {
    fn run<T: Real>(
        &self,
        matrix: DMatrixView<'_, T>,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error>
    where
        Map: Fn((usize, usize), &[T], &mut [T]) + Sync,
    {
        if !self.share(matrix, out, (0, 0)) {
            check::finite("the matrix", matrix)?;
        }
        Ok(())
    }

    /// Halves the work until it is small. Says whether all was finite.
    fn share<T: Real>(
        &self,
        matrix: DMatrixView<'_, T>,
        mut out: DMatrixViewMut<'_, T>,
        (top, left): (usize, usize),
    ) -> bool
    where
        Map: Fn((usize, usize), &[T], &mut [T]) + Sync,
    {
        let (rows, columns) = matrix.shape();
        let (first, second, corner) = if matrix.len() > TASK && columns > 1 {
            let half = columns / 2;
            let (a, b) = out.columns_range_pair_mut(..half, half..);
            let corner = (top, left + half);
            ((matrix.columns_range(..half), a), (matrix.columns_range(half..), b), corner)
        } else if matrix.len() > TASK && CUTS_COLUMNS {
            let half = rows / 2;
            let (a, b) = out.rows_range_pair_mut(..half, half..);
            ((matrix.rows_range(..half), a), (matrix.rows_range(half..), b), (top + half, left))
        } else {
            let piece = if CUTS_COLUMNS { PIECE } else { rows };
            return vectorised(
                #[inline(always)]
                || {
                    for column in 0..columns {
                        let (entries, mut out) = (matrix.column(column), out.column_mut(column));
                        let outs = out.as_mut_slice().chunks_mut(piece);
                        for (at, (entries, out)) in
                            entries.as_slice().chunks(piece).zip(outs).enumerate()
                        {
                            if !check::all_finite(entries) {
                                return false;
                            }
                            (self.0)((top + at * piece, left + column), entries, out);
                        }
                    }
                    true
                },
            );
        };
        let (a, b) = rayon::join(
            || self.share(first.0, first.1, (top, left)),
            || self.share(second.0, second.1, corner),
        );
        a && b
    }
}
