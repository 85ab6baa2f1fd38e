//! Loops over entries, written so that the compiler vectorises them.

use lowrank_core::Real;
use nalgebra::DMatrixView;
use rayon::prelude::*;

/// Independent partial results, which let a reduction fill the vector registers.
const LANES: usize = 16;
/// A pass over fewer entries takes less time than waking a thread.
const TASK: usize = 1 << 18;

/// Runs `work` compiled for the best instruction set that this processor has. Only code that is
/// inlined into the closure gains, so mark it `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// `a` if it is above `b`, or else `b`. Unlike `max`, that is one instruction.
#[inline(always)]
pub fn larger<T: Real>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The nearest number to `value` within ±`bound`.
#[inline(always)]
pub fn clip<T: Real>(value: T, bound: T) -> T {
    larger(if value < bound { value } else { bound }, -bound)
}

/// `value` moved towards zero by `threshold`, and no further.
#[inline(always)]
pub fn soft_threshold<T: Real>(value: T, threshold: T) -> T {
    value - clip(value, threshold)
}

/// Joins `term` of each entry, in a fixed order of its own. `neutral` must not change the result.
#[inline(always)]
pub fn fold_lanes<T: Real>(
    entries: &[T],
    neutral: T,
    term: impl Fn(T) -> T,
    join: impl Fn(T, T) -> T,
) -> T {
    let (blocks, rest) = entries.as_chunks::<LANES>();
    let mut lanes = [neutral; LANES];
    for block in blocks {
        for lane in 0..LANES {
            lanes[lane] = join(term(block[lane]), lanes[lane]);
        }
    }
    rest.iter().fold(join_lanes(lanes, &join), |all, &entry| join(term(entry), all))
}

/// Joins by halves, which waits for four results where a loop would wait for sixteen.
#[inline(always)]
fn join_lanes<T: Real>(lanes: [T; LANES], join: impl Fn(T, T) -> T) -> T {
    let eight: [T; 8] = std::array::from_fn(|at| join(lanes[at], lanes[at + 8]));
    let four: [T; 4] = std::array::from_fn(|at| join(eight[at], eight[at + 4]));
    join(join(four[0], four[2]), join(four[1], four[3]))
}

/// The inner product, over the length of the shorter slice.
#[inline(always)]
pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    let length = a.len().min(b.len());
    let (a_blocks, a_rest) = a[..length].as_chunks::<LANES>();
    let (b_blocks, b_rest) = b[..length].as_chunks::<LANES>();
    let mut sums = [T::zero(); LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    a_rest.iter().zip(b_rest).fold(join_lanes(sums, |a, b| a + b), |sum, (&a, &b)| sum + a * b)
}

/// `out += scale x`, over the length of the shorter slice.
#[inline(always)]
pub fn add_scaled<T: Real>(out: &mut [T], scale: T, x: &[T]) {
    for (out, &x) in out.iter_mut().zip(x) {
        *out += scale * x;
    }
}

/// The l1 norm.
#[inline(always)]
pub fn sum_of_sizes<T: Real>(entries: &[T]) -> T {
    fold_lanes(entries, T::zero(), |x: T| x.abs(), |a, b| a + b)
}

/// The largest absolute value. NaN is ignored.
#[inline(always)]
pub fn largest_size<T: Real>(entries: &[T]) -> T {
    fold_lanes(entries, T::zero(), |x: T| x.abs(), larger)
}

/// The Euclidean length, even where the squares overflow or vanish.
#[inline(always)]
pub fn length<T: Real>(entries: &[T]) -> T {
    let squares = fold_lanes(entries, T::zero(), |x| x * x, |a, b| a + b);
    if is_moderate(squares) {
        return squares.sqrt();
    }
    frobenius_norm(DMatrixView::from_slice(entries, entries.len(), 1))
}

/// The largest absolute value in a matrix. NaN is ignored.
pub fn largest_entry<'a, T: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> T {
    columns_of(matrix.into()).map(largest_size).fold(T::zero(), larger)
}

/// The square root of the sum of squares, even where those overflow or vanish.
pub fn frobenius_norm<'a, T: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> T {
    let matrix = matrix.into();
    let squares: T = columns_of(matrix).map(|column| dot(column, column)).sum();
    if is_moderate(squares) {
        return squares.sqrt();
    }
    if squares.is_zero() && largest_entry(matrix).is_zero() {
        return squares;
    }
    let scale = magnitude(matrix);
    columns_of(matrix).flatten().map(|&entry| (entry / scale).powi(2)).sum::<T>().sqrt() * scale
}

/// The length of each row, even where the squares overflow or vanish.
pub fn row_lengths<'a, T: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> Vec<T> {
    let matrix = matrix.into();
    let length = |(row, squares): (usize, T)| {
        if is_moderate(squares) { squares.sqrt() } else { frobenius_norm(matrix.rows(row, 1)) }
    };
    row_squares(matrix).into_iter().enumerate().map(length).collect()
}

fn row_squares<T: Real>(matrix: DMatrixView<'_, T>) -> Vec<T> {
    let half = matrix.ncols() / 2;
    if matrix.len() > TASK && half >= LANES {
        let (mut sums, others) = rayon::join(
            || row_squares(matrix.columns_range(..half)),
            || row_squares(matrix.columns_range(half..)),
        );
        add_scaled(&mut sums, T::one(), &others);
        return sums;
    }
    let mut sums = vec![T::zero(); matrix.nrows()];
    for column in columns_of(matrix) {
        sums.iter_mut().zip(column).for_each(|(sum, &entry)| *sum += entry * entry);
    }
    sums
}

/// Whether a sum of squares is far from both overflow and underflow.
#[inline(always)]
pub(crate) fn is_moderate<T: Real>(squares: T) -> bool {
    let least = T::MIN_POSITIVE / (T::EPSILON * T::EPSILON);
    least < squares && squares < least.recip()
}

/// A power of two near the largest entry. Dividing by it is exact.
pub(crate) fn magnitude<T: Real>(matrix: DMatrixView<'_, T>) -> T {
    let largest = largest_entry(matrix).clamp(T::MIN_POSITIVE, T::MIN_POSITIVE.recip());
    T::of(largest.as_f64().log2().floor().exp2())
}

fn columns_of<T: Real>(matrix: DMatrixView<'_, T>) -> impl Iterator<Item = &[T]> {
    let count = if matrix.is_empty() { 0 } else { matrix.ncols() };
    (0..count).map(move |index| column_of(matrix, index))
}

/// A column's entries, for as long as the view borrows them.
///
/// # Panics
/// If there is no such column, as indexing does.
#[allow(unsafe_code, reason = "nalgebra ties a column's slice to the view, not to the data")]
#[inline(always)]
pub fn column_of<T>(matrix: DMatrixView<'_, T>, index: usize) -> &[T] {
    let column = matrix.column(index);
    // SAFETY: a column of this view is contiguous, and is borrowed for the view's lifetime.
    unsafe { std::slice::from_raw_parts(column.as_ptr(), column.len()) }
}

/// `A'x`: each column's inner product with `vector`.
pub fn dot_columns<T: Real>(matrix: DMatrixView<'_, T>, vector: &[T]) -> Vec<T> {
    let columns =
        (0..matrix.ncols()).into_par_iter().with_min_len(TASK / 4 / vector.len().max(1) + 1);
    let of_column = |at| {
        vectorised(
            #[inline(always)]
            || dot(column_of(matrix, at), vector),
        )
    };
    columns.map(of_column).collect()
}
