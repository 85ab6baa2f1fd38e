use lowrank_core::Error;
use lowrank_linalg::{
    cholesky, frobenius_norm, gram, invert_lower, polar, product, qr, scale_columns, upper_triangle,
};

use super::Matrix;

/// How `P'P = I` is restored after Eq. 9, which the paper leaves open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Orthonormalisation {
    /// The `Q` of the QR decomposition whose triangle has a positive diagonal. Where Eq. 9's matrix
    /// is nearly singular, only the last columns are left to chance.
    #[default]
    Qr,
    /// The nearest matrix with orthonormal columns. It suits [`QUICK`](super::Cslrjsr::QUICK). On
    /// the paper's schedule, its accuracy varies widely from one start to the next.
    Polar,
}

impl Orthonormalisation {
    /// The columns may fall short of being orthonormal by `allowed`, where that saves time.
    pub(super) fn apply(self, matrix: &Matrix, allowed: f64) -> Result<Matrix, Error> {
        match self {
            Self::Polar => polar(matrix),
            Self::Qr => match cholesky_qr(matrix)? {
                Some((q, loss)) if loss <= allowed => Ok(q),
                Some((q, _)) => {
                    cholesky_qr(&q)?.map_or_else(|| householder_qr(matrix), |(q, _)| Ok(q))
                }
                None => householder_qr(matrix),
            },
        }
    }
}

/// `Q = A R^-1` with `A'A = R'R`, which is several times cheaper than by reflections, and a bound on
/// its loss of orthogonality. A second pass mends that loss, unless it is total.
fn cholesky_qr(matrix: &Matrix) -> Result<Option<(Matrix, f64)>, Error> {
    let lower = match cholesky(gram(matrix)) {
        Err(Error::NotPositiveDefinite(_)) => return Ok(None),
        other => other?,
    };
    let inverse = invert_lower(&lower)?.transpose();
    let loss = f64::EPSILON * (frobenius_norm(&lower) * frobenius_norm(&inverse)).powi(2);
    (loss < 1.0).then(|| Ok((product(matrix, upper_triangle(&inverse))?, loss))).transpose()
}

fn householder_qr(matrix: &Matrix) -> Result<Matrix, Error> {
    let factors = qr(matrix)?;
    Ok(scale_columns(factors.q, factors.r.diagonal().iter().map(|entry| entry.signum())))
}

#[cfg(test)]
mod tests {
    use testkit::{assert_close, assert_orthonormal, orthonormal};

    use super::*;

    #[test]
    fn qr_keeps_a_positive_diagonal_at_any_condition() {
        for least in [1.0, 1e-5, 1e-12, 0.0] {
            let values = [1.0, 0.5, 0.2, least].into_iter();
            let matrix = scale_columns(orthonormal(9, 4, 0), values) * orthonormal(4, 4, 1);
            let q = Orthonormalisation::Qr.apply(&matrix, 0.0).unwrap();
            let r = (q.transpose() * &matrix).upper_triangle();
            assert_orthonormal(&q, 1e-13);
            assert_close(&(q * &r), &matrix, 1e-13);
            assert!(r.diagonal().min() > -1e-15);
        }
    }
}
