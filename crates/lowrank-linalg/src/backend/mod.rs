//! The calls into faer and LAPACK.
//!
//! They are gathered in one table for each precision, so that they are compiled once, here, and
//! not again in every crate that calls a generic function.

#[cfg_attr(not(feature = "lapack"), path = "on_faer/mod.rs")]
#[cfg_attr(feature = "lapack", path = "on_lapack.rs")]
mod decompositions;
mod products;
mod views;

use std::any::Any;

use lowrank_core::Real;
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::{Eigen, Operand, Qr, Svd};

/// Whether a product replaces its output or adds to it.
pub(crate) type Write = faer::Accum;

/// Given the eigenvalues in ascending order, how many of the first need their vectors.
type Wanted<'a, T> = &'a (dyn Fn(&[T]) -> usize + Sync);

type Multiply<T> = fn(DMatrixViewMut<'_, T>, Write, T, Operand<'_, T>, Operand<'_, T>);

/// The decompositions take finite, non-empty matrices with no more columns than rows.
pub(crate) struct Routines<T: Real> {
    pub multiply: Multiply<T>,
    pub gram: fn(Operand<'_, T>) -> DMatrix<T>,
    pub invert_lower: fn(DMatrixView<'_, T>) -> DMatrix<T>,
    pub solve_cholesky: fn(DMatrixView<'_, T>, &mut DMatrix<T>),
    pub cholesky: fn(DMatrix<T>) -> Option<DMatrix<T>>,
    pub eigh: fn(DMatrix<T>, Wanted<'_, T>) -> Option<Eigen<T>>,
    pub qr: fn(DMatrix<T>) -> Option<Qr<T>>,
    pub qr_triangle: fn(DMatrix<T>) -> Option<DMatrix<T>>,
    pub svd: fn(DMatrix<T>) -> Option<Svd<T>>,
}

macro_rules! table {
    () => {
        Routines {
            multiply: products::multiply,
            gram: products::gram,
            invert_lower: products::invert_lower,
            solve_cholesky: products::solve_cholesky,
            cholesky: decompositions::cholesky,
            eigh: decompositions::eigh,
            qr: decompositions::qr,
            qr_triangle: decompositions::qr_triangle,
            svd: decompositions::svd,
        }
    };
}

static SINGLE: Routines<f32> = table!();
static DOUBLE: Routines<f64> = table!();

pub(crate) fn routines<T: Real>() -> &'static Routines<T> {
    let tables: [&dyn Any; 2] = [&SINGLE, &DOUBLE];
    tables.into_iter().find_map(<dyn Any>::downcast_ref).expect("Real is sealed to f32 and f64")
}
