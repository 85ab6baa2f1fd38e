//! Matrix generators and checks for the workspace's tests.
//!
//! Everything here uses plain loops or nalgebra's product, never the routines under test.

mod fuzz;
pub mod kit;
pub mod plain;
mod trajectory;

pub use fuzz::fuzz;
pub use trajectory::{Trajectory, texts_agree};

use lowrank_core::Real;
use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde_json::Value;

/// Settings that make a property test seeded and quick. As a macro, it keeps proptest out of
/// builds that run no test.
#[macro_export]
macro_rules! seeded {
    ($cases:expr) => {
        ::proptest::test_runner::Config {
            cases: $cases,
            rng_seed: ::proptest::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            ..Default::default()
        }
    };
}

/// A matrix of independent standard normal entries.
pub fn gaussian<T: Real>(rows: usize, columns: usize, seed: u64) -> DMatrix<T> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| T::of(rng.sample(StandardNormal)))
}

/// A product of two Gaussian factors of width `rank`.
pub fn low_rank<T: Real>(rows: usize, columns: usize, rank: usize, seed: u64) -> DMatrix<T> {
    gaussian::<T>(rows, rank, seed) * gaussian::<T>(rank, columns, !seed)
}

/// A matrix in which about a `share` of the entries are uniform within ±`size`, and the rest 0.
pub fn sparse(rows: usize, columns: usize, share: f64, size: f64, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| {
        if rng.random_bool(share) { rng.random_range(-size..size) } else { 0.0 }
    })
}

/// Random orthonormal columns, by Gram-Schmidt applied twice.
pub fn orthonormal(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut basis = gaussian::<f64>(rows, columns, seed);
    for j in 0..columns {
        let mut column = basis.column(j).into_owned();
        for i in (0..j).chain(0..j) {
            column -= basis.column(i) * basis.column(i).dot(&column);
        }
        basis.set_column(j, &column.normalize());
    }
    basis
}

/// The matrix with these singular `values`. Its singular vectors depend only on the shape, the
/// number of values and the seed, so a second call gives the exact answer of a spectral map.
pub fn with_singular_values(
    rows: usize,
    columns: usize,
    values: &[f64],
    seed: u64,
) -> DMatrix<f64> {
    let diagonal = DMatrix::from_diagonal(&values.to_vec().into());
    orthonormal(rows, values.len(), seed)
        * diagonal
        * orthonormal(columns, values.len(), !seed).transpose()
}

/// The Frobenius distance, relative to the norm of `expected` unless that is 0.
#[track_caller]
pub fn relative_error<T: Real>(found: &DMatrix<T>, expected: &DMatrix<T>) -> f64 {
    assert_eq!(found.shape(), expected.shape());
    let (found, expected) = (found.map(T::as_f64), expected.map(T::as_f64));
    let scale = expected.amax();
    if scale == 0.0 {
        return found.norm();
    }
    ((found - &expected) / scale).norm() / (expected / scale).norm()
}

/// Panics unless the [`relative_error`] is within `tolerance`.
#[track_caller]
pub fn assert_close<T: Real>(found: &DMatrix<T>, expected: &DMatrix<T>, tolerance: f64) {
    let error = relative_error(found, expected);
    assert!(error <= tolerance, "relative error {error:e} exceeds {tolerance:e}");
}

/// Panics unless the columns are orthonormal within `tolerance`.
#[track_caller]
pub fn assert_orthonormal<T: Real>(matrix: &DMatrix<T>, tolerance: f64) {
    let identity = DMatrix::identity(matrix.ncols(), matrix.ncols());
    assert_close(&(matrix.transpose() * matrix), &identity, tolerance);
}

/// The expected values in `fixtures/<name>.json`.
pub fn fixture(name: &str) -> Value {
    let path = format!("{}/../../fixtures/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&std::fs::read(path).expect("the fixture exists")).expect("it is JSON")
}

/// The items of a fixture's array.
pub fn list(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().expect("an array").iter()
}

/// The matrix in a fixture's array of rows.
pub fn matrix(rows: &Value) -> DMatrix<f64> {
    let entries = list(rows).flat_map(list).map(|entry| entry.as_f64().expect("a number"));
    DMatrix::from_row_iterator(list(rows).count(), list(&rows[0]).count(), entries)
}
