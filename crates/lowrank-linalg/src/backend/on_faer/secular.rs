//! The eigendecomposition of `diag(poles) + strength z z'`.
//!
//! Its eigenvalues are the roots of `f(x) = 1 / strength + sum z_j^2 / (poles_j - x)`: one between
//! each two poles, and one above the last.

use lowrank_core::{Real, Work, threads};
use nalgebra::DVector;

use crate::{Eigen, dot, vectorised, zeros};

const LANES: usize = 8;
const MAX_STEPS: usize = 200;

/// The poles ascend strictly, no entry of `z` is zero, and `strength` is positive.
pub fn rank_one_update<T: Real>(poles: &[T], z: &[T], strength: T) -> Option<Eigen<T>> {
    let count = poles.len();
    let squares: Vec<T> = z.iter().map(|&entry| entry * entry * strength).collect();
    let mut gaps = zeros(count, count);
    let root = |(index, gaps): (usize, &mut [T])| {
        vectorised(
            #[inline(always)]
            || find_root(poles, &squares, index, gaps),
        )
    };
    let columns = gaps.as_mut_slice().chunks_exact_mut(count.max(1)).enumerate();
    // A root takes about five steps, each a pass over the poles.
    let values: Option<Vec<T>> = if Work::entries(5 * count * count).is_worth_splitting() {
        threads::map(columns, root).into_iter().collect()
    } else {
        columns.map(root).collect()
    };
    vectorised(
        #[inline(always)]
        || gaps_to_vectors(poles, z, strength, gaps.as_mut_slice()),
    );
    Some(Eigen { values: DVector::from_vec(values?), vectors: gaps })
}

/// Finds root `index`, and leaves `poles - root` in `gaps`, each to full relative precision: the
/// root is sought as an offset from the nearer pole.
#[inline(always)]
fn find_root<T: Real>(poles: &[T], squares: &[T], index: usize, gaps: &mut [T]) -> Option<T> {
    let (zero, one, two) = (T::zero(), T::one(), T::of(2.0));
    if let [pole] = *poles {
        gaps[0] = -squares[0];
        return Some(pole + squares[0]);
    }
    let is_last = index + 1 == poles.len();
    let (left, right) = if is_last { (index - 1, index) } else { (index, index + 1) };
    let span =
        if is_last { squares.iter().copied().sum::<T>() * two } else { poles[right] - poles[left] };
    let (mut origin, mut offset, mut bracket) = (poles[index], span / two, (zero, span));

    for step in 0..MAX_STEPS {
        let (below, below_slope) = terms(&poles[..right], &squares[..right], origin, offset);
        let (above, above_slope) = terms(&poles[right..], &squares[right..], origin, offset);
        let value = one + below + above;
        let size = one + below.abs() + above.abs() + offset.abs() * (below_slope + above_slope);
        if value.abs() <= T::of(4.0) * T::EPSILON * size {
            gaps.iter_mut().zip(poles).for_each(|(gap, &pole)| *gap = pole - origin - offset);
            return Some(origin + offset);
        }
        if step == 0 && !is_last && value < zero {
            (origin, offset, bracket) = (poles[right], -offset, (-span, zero));
        }
        bracket = if value < zero { (offset, bracket.1) } else { (bracket.0, offset) };

        // Model f by a constant and the two nearest poles: with their own weights at first, and
        // then with weights that match the slope on each side.
        let (a, b) = (poles[left] - origin, poles[right] - origin);
        let (to_a, to_b) = (a - offset, b - offset);
        let (a_weight, b_weight) = match step {
            0 => (squares[left], squares[right]),
            _ => (below_slope * to_a * to_a, above_slope * to_b * to_b),
        };
        let constant = value - a_weight / to_a - b_weight / to_b;
        // One of a and b is zero, so the model's roots solve constant x^2 - linear x + last = 0.
        let (linear, last) =
            (constant * (a + b) + a_weight + b_weight, a_weight * b + b_weight * a);
        let spread = (linear * linear - two * two * constant * last).abs().sqrt();
        let far = (linear + spread.copysign(linear)) / two;
        let inside =
            [last / far, far / constant].into_iter().find(|&x| bracket.0 < x && x < bracket.1);
        offset = inside.unwrap_or((bracket.0 + bracket.1) / two);
    }
    None
}

/// The sum of `squares / (poles - x)` at `x = origin + offset`, and its slope.
#[inline(always)]
fn terms<T: Real>(poles: &[T], squares: &[T], origin: T, offset: T) -> (T, T) {
    let term = |pole: T, square: T| {
        let inverse = T::one() / (pole - origin - offset);
        (square * inverse, square * inverse * inverse)
    };
    let (pole_blocks, pole_rest) = poles.as_chunks::<LANES>();
    let (square_blocks, square_rest) = squares.as_chunks::<LANES>();
    let (mut values, mut slopes) = ([T::zero(); LANES], [T::zero(); LANES]);
    for (poles, squares) in pole_blocks.iter().zip(square_blocks) {
        for lane in 0..LANES {
            let (value, slope) = term(poles[lane], squares[lane]);
            values[lane] += value;
            slopes[lane] += slope;
        }
    }
    let rest = pole_rest.iter().zip(square_rest).map(|(&pole, &square)| term(pole, square));
    let lanes: (T, T) = (values.into_iter().sum(), slopes.into_iter().sum());
    rest.fold(lanes, |sum, term| (sum.0 + term.0, sum.1 + term.1))
}

/// Turns each root's gaps into its eigenvector `z / gaps`. `z` is first recomputed as the vector
/// for which the roots found are exact, which keeps the vectors orthogonal (Gu and Eisenstat).
#[inline(always)]
fn gaps_to_vectors<T: Real>(poles: &[T], z: &[T], strength: T, gaps: &mut [T]) {
    let count = poles.len().max(1);
    let mut exact = vec![-strength.recip(); poles.len()];
    for (root, gaps) in gaps.chunks_exact(count).enumerate() {
        let own = poles[root];
        for ((square, &gap), &pole) in exact.iter_mut().zip(gaps).zip(poles) {
            *square *= gap / if pole == own { T::one() } else { pole - own };
        }
    }
    exact.iter_mut().zip(z).for_each(|(entry, &sign)| *entry = entry.abs().sqrt().copysign(sign));
    for vector in gaps.chunks_exact_mut(count) {
        vector.iter_mut().zip(&exact).for_each(|(entry, &weight)| *entry = weight / *entry);
        let scale = dot(vector, vector).sqrt().recip();
        vector.iter_mut().for_each(|entry| *entry *= scale);
    }
}
