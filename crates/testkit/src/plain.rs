//! Slow, obvious versions of the routines and operators, for writing a specification out as it stands.

use nalgebra::{DMatrix, DVector};

/// The one matrix type here.
pub type Matrix = DMatrix<f64>;

/// The identity of this order.
pub fn identity(order: usize) -> Matrix {
    Matrix::identity(order, order)
}

/// The inverse of a regular matrix.
#[allow(clippy::disallowed_methods, reason = "an oracle must not share the routines under test")]
pub fn inverse(matrix: Matrix) -> Matrix {
    matrix.lu().try_inverse().expect("the matrix is regular")
}

/// `U`, the singular values in descending order, and `V`, by one-sided Jacobi rotations.
/// A column of the long side whose value is zero is zero.
pub fn svd(matrix: &Matrix) -> (Matrix, DVector<f64>, Matrix) {
    let order = matrix.ncols();
    if matrix.nrows() < order {
        let (left, values, right) = svd(&matrix.transpose());
        return (right, values, left);
    }
    let (mut long, mut short) = (matrix.clone(), identity(order));
    for (i, j) in (0..30).flat_map(|_| (0..order).flat_map(|i| (0..i).map(move |j| (i, j)))) {
        let (a, b) = (long.column(i), long.column(j));
        if a.dot(&b).abs() > 1e-15 * a.norm() * b.norm() {
            let angle = (2.0 * a.dot(&b) / (a.norm_squared() - b.norm_squared())).atan() / 2.0;
            for side in [&mut long, &mut short] {
                let (a, b) = (side.column(i).into_owned(), side.column(j).into_owned());
                side.set_column(i, &(&a * angle.cos() + &b * angle.sin()));
                side.set_column(j, &(b * angle.cos() - a * angle.sin()));
            }
        }
    }
    let mut ranks: Vec<usize> = (0..order).collect();
    ranks.sort_by(|&i, &j| long.column(j).norm().total_cmp(&long.column(i).norm()));
    let values = DVector::from_iterator(order, ranks.iter().map(|&at| long.column(at).norm()));
    (unit_columns(long.select_columns(&ranks)), values, short.select_columns(&ranks))
}

/// Each column at unit norm, unless it is zero.
pub fn unit_columns(mut matrix: Matrix) -> Matrix {
    matrix.column_iter_mut().for_each(|mut column| column /= column.norm().max(1e-300));
    matrix
}

/// Singular value thresholding.
pub fn svt(matrix: &Matrix, threshold: f64) -> Matrix {
    let (left, values, right) = svd(matrix);
    left * Matrix::from_diagonal(&values.map(|value| (value - threshold).max(0.0)))
        * right.transpose()
}

/// `U V'`.
pub fn polar(matrix: &Matrix) -> Matrix {
    let (left, _, right) = svd(matrix);
    left * right.transpose()
}

/// Soft thresholding of the entries.
pub fn soft(matrix: &Matrix, threshold: f64) -> Matrix {
    matrix.map(|entry| entry.signum() * (entry.abs() - threshold).max(0.0))
}

/// Soft thresholding of the columns' norms.
pub fn shrink_columns(matrix: &Matrix, threshold: f64) -> Matrix {
    matrix.map_with_location(|_, j, entry| {
        entry * (1.0 - threshold / matrix.column(j).norm()).max(0.0)
    })
}

/// The matrix that averages over the samples that share a label.
pub fn averaging(labels: &[usize]) -> Matrix {
    let size = |label| labels.iter().filter(|&&other| other == label).count() as f64;
    Matrix::from_fn(labels.len(), labels.len(), |i, j| {
        f64::from(labels[i] == labels[j]) / size(labels[i])
    })
}

/// Solves `A Z + B Z M = C` for a positive definite `M`, along each of its eigenvectors in turn.
pub fn sylvester(a: &Matrix, b: &Matrix, m: &Matrix, c: &Matrix) -> Matrix {
    let (_, values, vectors) = svd(m);
    let solve = |(vector, &value)| inverse(a + b * value) * (c * vector);
    let solved: Vec<DVector<f64>> = vectors.column_iter().zip(&values).map(solve).collect();
    Matrix::from_columns(&solved) * vectors.transpose()
}

/// The elastic net's codes, by coordinate descent.
pub fn lasso(samples: &Matrix, atoms: &Matrix, weight: f64, ridge: f64) -> Matrix {
    let (gram, correlations) = (atoms.transpose() * atoms, atoms.transpose() * samples);
    let mut codes = &correlations * 0.0;
    for atom in (0..3000).flat_map(|_| 0..gram.nrows()) {
        let others = gram.rows(atom, 1) * &codes - codes.rows(atom, 1) * gram[(atom, atom)];
        let row =
            soft(&(correlations.rows(atom, 1) - others), weight) / (gram[(atom, atom)] + ridge);
        codes.rows_mut(atom, 1).copy_from(&row);
    }
    codes
}

/// One matrix above the other.
pub fn stacked(top: &Matrix, bottom: &Matrix) -> Matrix {
    let mut both = top.clone().resize_vertically(top.nrows() + bottom.nrows(), 0.0);
    both.rows_mut(top.nrows(), bottom.nrows()).copy_from(bottom);
    both
}
