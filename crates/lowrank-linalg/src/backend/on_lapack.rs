//! The decompositions on the system's LAPACK, through nalgebra-lapack.

use lowrank_core::Real;
use nalgebra::{DMatrix, Dyn};
use nalgebra_lapack::{Cholesky, QR, QrDecomposition, SVD, SymmetricEigen};

use crate::{Eigen, Qr, Svd, product};

#[allow(unsafe_code, reason = "the block is empty: it only names the library to link")]
#[link(name = "lapack")]
unsafe extern "C" {}

/// nalgebra-lapack's own scalar traits are private, so generic code needs this one.
pub trait Lapack: Real {
    fn cholesky(matrix: DMatrix<Self>) -> Option<DMatrix<Self>>;
    fn eigh(matrix: DMatrix<Self>) -> Option<Eigen<Self>>;
    fn qr(matrix: DMatrix<Self>) -> Option<Qr<Self>>;
    fn square_svd(matrix: DMatrix<Self>) -> Option<Svd<Self>>;
}

macro_rules! impl_lapack {
    ($float:ty) => {
        impl Lapack for $float {
            fn cholesky(matrix: DMatrix<Self>) -> Option<DMatrix<Self>> {
                Cholesky::new(matrix).map(Cholesky::unpack)
            }

            fn eigh(matrix: DMatrix<Self>) -> Option<Eigen<Self>> {
                let found = SymmetricEigen::try_new(matrix)?;
                Some(Eigen { values: found.eigenvalues, vectors: found.eigenvectors })
            }

            fn qr(matrix: DMatrix<Self>) -> Option<Qr<Self>> {
                let found = QR::<Self, Dyn, Dyn>::new(matrix).ok()?;
                Some(Qr { q: found.q(), r: found.r() })
            }

            fn square_svd(matrix: DMatrix<Self>) -> Option<Svd<Self>> {
                let found = SVD::new(matrix)?;
                let right = found.vt.transpose();
                Some(Svd { left: found.u, values: found.singular_values, right })
            }
        }
    };
}

impl_lapack!(f32);
impl_lapack!(f64);

pub fn cholesky<T: Lapack>(matrix: DMatrix<T>) -> Option<DMatrix<T>> {
    T::cholesky(matrix)
}

/// The eigenvalues come in ascending order.
pub fn eigh<T: Lapack>(matrix: DMatrix<T>, wanted: super::Wanted<'_, T>) -> Option<Eigen<T>> {
    let Eigen { values, vectors } = T::eigh(matrix)?;
    let vectors = vectors.resize_horizontally(wanted(values.as_slice()), T::zero());
    Some(Eigen { values, vectors })
}

pub fn qr<T: Lapack>(matrix: DMatrix<T>) -> Option<Qr<T>> {
    T::qr(matrix)
}

pub fn qr_triangle<T: Lapack>(matrix: DMatrix<T>) -> Option<DMatrix<T>> {
    Some(T::qr(matrix)?.r)
}

/// nalgebra-lapack always forms a square `U`, so the matrix is reduced to its triangle first.
pub fn svd<T: Lapack>(matrix: DMatrix<T>) -> Option<Svd<T>> {
    let Qr { q, r } = T::qr(matrix)?;
    let small = T::square_svd(r)?;
    Some(Svd { left: product(&q, &small.left).ok()?, ..small })
}
