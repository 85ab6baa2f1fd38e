//! Loops over entries, written so that the compiler vectorises them.

use lowrank_core::{Input, Real, Work, threads};
use nalgebra::DMatrixView;

/// Independent partial results, which let a reduction fill the vector registers.
const LANES: usize = 16;
/// A longer sum is cut into pieces that are joined in `f64`, to bound its rounding error.
const PIECE: usize = 4096;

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

/// The sum of `term` over the entries. Its rounding error does not grow with their number.
#[inline(always)]
pub fn sum_of<T: Real>(entries: &[T], term: impl Fn(T) -> T) -> T {
    let mut sum = 0.0;
    for piece in entries.chunks(PIECE) {
        sum += fold_lanes(piece, T::zero(), &term, |a, b| a + b).as_f64();
    }
    T::of(sum)
}

/// The inner product, over the entries of the shorter slice.
#[inline(always)]
pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    let mut sum = 0.0;
    for (a, b) in a.chunks(PIECE).zip(b.chunks(PIECE)) {
        sum += short_dot(a, b).as_f64();
    }
    T::of(sum)
}

#[inline(always)]
fn short_dot<T: Real>(a: &[T], b: &[T]) -> T {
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
pub fn l1_norm<T: Real>(entries: &[T]) -> T {
    sum_of(entries, |x: T| x.abs())
}

/// The l-infinity norm: the largest absolute value. NaN is ignored.
#[inline(always)]
pub fn linf_norm<T: Real>(entries: &[T]) -> T {
    fold_lanes(entries, T::zero(), |x: T| x.abs(), larger)
}

/// The Euclidean norm, even where the squares overflow or vanish.
#[inline(always)]
pub fn l2_norm<T: Real>(entries: &[T]) -> T {
    let squares = sum_of(entries, |x| x * x);
    if is_moderate(squares) {
        return squares.sqrt();
    }
    frobenius_norm(DMatrixView::from_slice(entries, entries.len(), 1))
}

/// The largest absolute value in a matrix. NaN is ignored.
pub fn largest_entry<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> T {
    columns_of(matrix.into().view()).map(linf_norm).fold(T::zero(), larger)
}

/// The square root of the sum of squares, even where those overflow or vanish.
pub fn frobenius_norm<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> T {
    frobenius_norm_of(matrix.into().view())
}

fn frobenius_norm_of<T: Real>(matrix: DMatrixView<'_, T>) -> T {
    let squares = T::of(columns_of(matrix).map(|column| dot(column, column).as_f64()).sum());
    if is_moderate(squares) {
        return squares.sqrt();
    }
    if squares.is_zero() && largest_entry(matrix).is_zero() {
        // An empty sum is -0.0.
        return T::zero();
    }
    let scale = magnitude(matrix);
    let squares = columns_of(matrix).flatten().map(|&entry| (entry / scale).as_f64().powi(2));
    T::of(squares.sum::<f64>().sqrt()) * scale
}

/// The Euclidean norm of each row, even where the squares overflow or vanish.
pub fn row_norms<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> Vec<T> {
    let matrix = matrix.into();
    let matrix = matrix.view();
    let norm = |(row, squares): (usize, T)| {
        if is_moderate(squares) { squares.sqrt() } else { frobenius_norm(matrix.rows(row, 1)) }
    };
    row_squares(matrix).into_iter().enumerate().map(norm).collect()
}

fn row_squares<T: Real>(matrix: DMatrixView<'_, T>) -> Vec<T> {
    let half = matrix.ncols() / 2;
    let is_large = Work::entries(matrix.len()).is_worth_splitting() && half >= 2 * LANES;
    if is_large || matrix.ncols() > PIECE / LANES {
        let left = || row_squares(matrix.columns_range(..half));
        let right = || row_squares(matrix.columns_range(half..));
        let (mut sums, others) =
            if is_large { threads::join(left, right) } else { (left(), right()) };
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
pub fn magnitude<T: Real>(matrix: DMatrixView<'_, T>) -> T {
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
    let mut products = vec![T::zero(); matrix.ncols()];
    let share = matrix.ncols().div_ceil(Work::entries(matrix.len()).threads()).max(1);
    threads::map(products.chunks_mut(share).zip((0..).step_by(share)), |(own, first)| {
        vectorised(
            #[inline(always)]
            || {
                for (product, at) in own.iter_mut().zip(first..) {
                    *product = dot(column_of(matrix, at), vector);
                }
            },
        );
    });
    products
}
