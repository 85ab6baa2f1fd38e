//! Slow decompositions in `f64` that cope with a long side.

use lowrank_core::Real;
use nalgebra::DMatrix;
use testkit::plain::{Matrix, identity, inverse, svd};

pub fn widened<T: Real>(matrix: &DMatrix<T>) -> Matrix {
    matrix.map(T::as_f64)
}

/// The second pass removes what rounding left of the mean.
pub fn centred(samples: &Matrix) -> Matrix {
    let once = |samples: &Matrix| {
        let mean = samples.column_mean();
        samples.map_with_location(|row, _, entry| entry - mean[row])
    };
    once(&once(samples))
}

/// The `R` of a tall matrix's QR decomposition, by Gram-Schmidt applied twice.
fn triangle(mut tall: Matrix) -> Matrix {
    let (rows, order) = tall.shape();
    let mut triangle = Matrix::zeros(order, order);
    for j in 0..order {
        let (earlier, own) = tall.as_mut_slice()[..(j + 1) * rows].split_at_mut(j * rows);
        for (i, other) in (0..j).chain(0..j).map(|i| (i, &earlier[i * rows..][..rows])) {
            let along: f64 = other.iter().zip(&*own).map(|(a, b)| a * b).sum();
            own.iter_mut().zip(other).for_each(|(own, other)| *own -= along * other);
            triangle[(i, j)] += along;
        }
        let norm = own.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
        own.iter_mut().for_each(|entry| *entry /= norm.max(f64::MIN_POSITIVE));
        triangle[(j, j)] = norm;
    }
    triangle
}

/// Largest first.
pub fn singular_values(matrix: &Matrix) -> Vec<f64> {
    let tall = if matrix.nrows() < matrix.ncols() { matrix.transpose() } else { matrix.clone() };
    svd(&triangle(tall)).1.as_slice().to_vec()
}

/// A map to scores whose rows are orthonormal, within the `most` leading directions.
pub fn whitening(samples: &Matrix, most: usize) -> Matrix {
    if samples.nrows() <= most {
        return inverse(triangle(samples.transpose())).transpose();
    }
    let (_, values, right) = svd(&triangle(samples.clone()));
    let scaled = Matrix::from_fn(right.nrows(), most, |i, j| right[(i, j)] / values[j].powi(2));
    (samples * scaled).transpose()
}

/// The largest entry of `B'B - I`.
pub fn distance_from_orthonormal(basis: &Matrix) -> f64 {
    largest((basis.transpose() * basis - identity(basis.ncols())).iter().copied())
}

/// The largest absolute value, or NaN if there is one.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
}
