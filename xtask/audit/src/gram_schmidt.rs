//! Gram-Schmidt applied twice, for the oracles of the coders and of CCA.

/// The inner product.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The Euclidean norm, at any scale.
pub fn norm(vector: &[f64]) -> f64 {
    let largest = vector.iter().fold(f64::MIN_POSITIVE, |most, entry| most.max(entry.abs()));
    vector.iter().map(|entry| (entry / largest).powi(2)).sum::<f64>().sqrt() * largest
}

/// `out += factor vector`.
pub fn add(out: &mut [f64], factor: f64, vector: &[f64]) {
    out.iter_mut().zip(vector).for_each(|(out, entry)| *out += factor * entry);
}

/// The vector at a norm of 1, unless it is zero.
pub fn unit(vector: &[f64]) -> Vec<f64> {
    let norm = norm(vector).max(f64::MIN_POSITIVE);
    vector.iter().map(|entry| entry / norm).collect()
}

/// Orthonormal directions.
#[derive(Clone, Default)]
pub struct Span(pub Vec<Vec<f64>>);

impl Span {
    /// The part of `vector` that is orthogonal to the span.
    pub fn outside(&self, vector: &[f64]) -> Vec<f64> {
        let mut rest = vector.to_vec();
        for direction in self.0.iter().chain(&self.0) {
            let along = dot(direction, &rest);
            add(&mut rest, -along, direction);
        }
        rest
    }

    /// Adds a vector, and returns its new direction unless it depends on the others.
    pub fn push(&mut self, vector: &[f64]) -> Option<&[f64]> {
        let rest = self.outside(&unit(vector));
        (norm(&rest) > 1e-13).then(|| &self.0.push_mut(unit(&rest))[..])
    }
}

/// A copy of each column.
pub fn columns(matrix: &nalgebra::DMatrix<f64>) -> Vec<Vec<f64>> {
    matrix.as_slice().chunks_exact(matrix.nrows()).map(<[f64]>::to_vec).collect()
}
