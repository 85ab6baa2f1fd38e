//! Loops over entries, written so that the compiler vectorises them.

use lowrank_core::Real;
use nalgebra::DMatrixView;

/// Independent partial results, which let a reduction fill the vector registers.
const LANES: usize = 16;

/// Runs `work` compiled for the best instruction set that this processor has. Only code that is
/// inlined into the closure gains, so mark it `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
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
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(&a, &b)| a * b)).sum()
}

/// `out += scale x`, over the length of the shorter slice.
#[inline(always)]
pub fn add_scaled<T: Real>(out: &mut [T], scale: T, x: &[T]) {
    for (out, &x) in out.iter_mut().zip(x) {
        *out += scale * x;
    }
}

/// The largest absolute value. NaN is ignored.
pub fn largest_entry<'a, T: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> T {
    let matrix = matrix.into();
    let larger = |best: T, entry: T| if entry.abs() > best { entry.abs() } else { best };
    let mut lanes = [T::zero(); LANES];
    for column in columns_of(matrix) {
        let (blocks, rest) = column.as_chunks::<LANES>();
        for block in blocks {
            for lane in 0..LANES {
                lanes[lane] = larger(lanes[lane], block[lane]);
            }
        }
        lanes[0] = rest.iter().copied().fold(lanes[0], larger);
    }
    lanes.into_iter().fold(T::zero(), larger)
}

/// The square root of the sum of squares, even where those overflow or vanish.
pub fn frobenius_norm<'a, T: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> T {
    let matrix = matrix.into();
    let squares: T = columns_of(matrix).map(|column| dot(column, column)).sum();
    if is_moderate(squares) {
        return squares.sqrt();
    }
    let scale = magnitude(matrix);
    columns_of(matrix).flatten().map(|&entry| (entry / scale).powi(2)).sum::<T>().sqrt() * scale
}

/// The length of each row, even where the squares overflow or vanish.
pub fn row_lengths<'a, T: Real>(matrix: impl Into<DMatrixView<'a, T>>) -> Vec<T> {
    let matrix = matrix.into();
    let mut squares = vec![T::zero(); matrix.nrows()];
    for column in columns_of(matrix) {
        squares.iter_mut().zip(column).for_each(|(sum, &entry)| *sum += entry * entry);
    }
    let length = |(row, squares): (usize, T)| {
        if is_moderate(squares) { squares.sqrt() } else { frobenius_norm(matrix.rows(row, 1)) }
    };
    squares.into_iter().enumerate().map(length).collect()
}

/// Whether a sum of squares is far from both overflow and underflow.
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

#[allow(unsafe_code, reason = "nalgebra ties a column's slice to the view, not to the data")]
fn column_of<T: Real>(matrix: DMatrixView<'_, T>, index: usize) -> &[T] {
    let column = matrix.column(index);
    // SAFETY: a column of this view is contiguous, and is borrowed for the view's lifetime.
    unsafe { std::slice::from_raw_parts(column.as_ptr(), column.len()) }
}
