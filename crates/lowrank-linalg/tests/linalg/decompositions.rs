//! The decompositions. These tests run on faer, and on LAPACK with `--features lapack`.

use lowrank_core::Real;
use lowrank_linalg::{
    Error, ShortGram, Svd, cholesky, eigh, eigh_leading, gram, invert_positive_definite,
    leading_svd, polar, qr, qr_triangle, svd,
};
use nalgebra::DMatrix;
use proptest::prelude::*;
use testkit::{
    assert_close, assert_orthonormal, gaussian, low_rank, orthonormal, seeded, with_singular_values,
};

#[track_caller]
fn assert_decomposes<T: Real>(found: &Svd<T>, matrix: &DMatrix<T>, tolerance: f64) {
    let rebuilt = &found.left * DMatrix::from_diagonal(&found.values) * found.right.transpose();
    assert_close(&rebuilt, matrix, tolerance);
    assert_orthonormal(&found.left, tolerance);
    assert_orthonormal(&found.right, tolerance);
    assert!(found.values.as_slice().is_sorted_by(|a, b| a >= b));
}

#[track_caller]
fn assert_eigh(matrix: &DMatrix<f64>) {
    fn check<T: Real>(matrix: DMatrix<T>, tolerance: f64) {
        let found = eigh(&matrix).unwrap();
        let diagonal = DMatrix::from_diagonal(&found.values);
        assert_close(&(&found.vectors * diagonal * found.vectors.transpose()), &matrix, tolerance);
        assert_orthonormal(&found.vectors, tolerance);
        assert!(found.values.as_slice().is_sorted_by(|a, b| a >= b));
        for count in [0, matrix.ncols().div_ceil(3)] {
            let leading = eigh_leading(&matrix, |_| count).unwrap();
            assert_eq!((&leading.values, leading.vectors.ncols()), (&found.values, count));
            let apart = leading.vectors - found.vectors.columns(0, count);
            assert!(apart.norm().as_f64() < tolerance);
        }
    }
    check(matrix.clone(), 4e-14);
    check(matrix.clone().cast::<f32>(), 2e-5);
}

/// `count` values falling evenly, in the logarithm, from 1 to `1 / condition`.
fn falling(count: usize, condition: f64) -> Vec<f64> {
    (0..count).map(|i| condition.powf(-(i as f64) / (count - 1) as f64)).collect()
}

proptest! {
    #![proptest_config(seeded!(64))]

    #[test]
    fn svd_at_any_rank_and_scale(
        m in 1..50usize, n in 1..50usize, rank in 0..60usize, power in -200..200, seed: u64,
    ) {
        let matrix = low_rank::<f64>(m, n, rank, seed) * 10f64.powi(power);
        assert_decomposes(&svd(&matrix).unwrap(), &matrix, 1e-12);
        let leading = leading_svd(&matrix, 60).unwrap();
        prop_assert_eq!(leading.values.len(), rank.min(m).min(n));
        assert_decomposes(&leading, &matrix, 1e-7);
        let single = low_rank::<f32>(m, n, rank, seed);
        assert_decomposes(&svd(&single).unwrap(), &single, 1e-4);
    }

    #[test]
    fn eigh_at_any_rank(n in 1..60usize, rank in 0..60usize, seed: u64) {
        let half = low_rank::<f64>(n, n, rank, seed);
        assert_eigh(&(&half + half.transpose()));
    }

    #[test]
    fn eigh_of_graded_and_clustered_spectra(n in 2..130usize, digits in 0.0..40.0f64, seed: u64) {
        let (basis, graded) = (orthonormal(n, n, seed), falling(n, 10f64.powf(digits)));
        let clustered = (0..n).map(|i| (i % 3) as f64 + graded[n / 2] * graded[i]).collect();
        for values in [graded.clone(), clustered] {
            assert_eigh(&(&basis * DMatrix::from_diagonal(&values.into()) * basis.transpose()));
        }
        let rows = DMatrix::from_diagonal(&graded.into());
        assert_eigh(&gram(&(gaussian::<f64>(n, n, seed) * rows)));
    }

    #[test]
    fn qr_at_any_rank(n in 1..70usize, extra in 0..30usize, rank in 0..80usize, seed: u64) {
        let matrix = low_rank::<f64>(n + extra, n, rank, seed);
        let found = qr(&matrix).unwrap();
        assert_close(&(&found.q * &found.r), &matrix, 1e-12);
        assert_orthonormal(&found.q, 1e-12);
        prop_assert_eq!(&found.r, &found.r.upper_triangle());
        prop_assert_eq!(found.r, qr_triangle(&matrix).unwrap());
    }

    #[test]
    fn cholesky_and_inverse(n in 1..50usize, seed: u64) {
        let matrix = gram(&gaussian::<f64>(2 * n + 3, n, seed));
        let lower = cholesky(&matrix).unwrap();
        assert_close(&(&lower * lower.transpose()), &matrix, 1e-13);
        let inverse = invert_positive_definite(&matrix).unwrap();
        assert_close(&(inverse * &matrix), &DMatrix::identity(n, n), 1e-11);
        prop_assert_eq!(cholesky(&-matrix), Err(Error::NotPositiveDefinite(n)));
    }

    #[test]
    fn polar_is_as_accurate_as_its_condition_allows(
        m in 2..50usize, n in 2..50usize, digits in 0.0..9.0f64, power in -150..150, seed: u64,
    ) {
        let (count, condition) = (m.min(n), 10f64.powf(digits));
        let matrix = with_singular_values(m, n, &falling(count, condition), seed);
        let expected = with_singular_values(m, n, &vec![1.0; count], seed);
        let found = polar(&(matrix * 10f64.powi(power))).unwrap();
        assert_close(&found, &expected, 1e-12 + 1e-15 * condition);
    }

    #[test]
    fn polar_of_dependent_columns_is_orthonormal(n in 2..30usize, rank in 0..30usize, seed: u64) {
        let matrix = low_rank::<f64>(40, n, rank.min(n - 1), seed);
        let found = polar(&matrix).unwrap();
        assert_orthonormal(&found, 1e-12);
        let stretch = found.transpose() * &matrix;
        assert_close(&(found * stretch.transpose()), &matrix, 1e-12);
    }

    #[test]
    fn the_bound_test_is_sharp(m in 3..40usize, n in 3..40usize, seed: u64) {
        let matrix = with_singular_values(m, n, &[5.0, 4.9, 4.8], seed);
        let short = ShortGram::new(matrix.as_view()).unwrap();
        prop_assert!(short.is_below(5.001) && !short.is_below(4.999));
    }
}

#[test]
fn every_all_ones_matrix_has_one_singular_value() {
    for (m, n) in (2..=30).flat_map(|m| (2..=30).map(move |n| (m, n))) {
        let values = svd(&DMatrix::from_element(m, n, 1.0)).unwrap().values;
        assert!((values[0] - ((m * n) as f64).sqrt()).abs() < 1e-12 && values[1] < 1e-12);
    }
}

#[test]
fn eigh_of_the_classic_hard_tridiagonals() {
    let tridiagonal = |diagonal: &dyn Fn(usize) -> f64, off: &dyn Fn(usize) -> f64| {
        DMatrix::from_fn(420, 420, |i, j| match i.abs_diff(j) {
            0 => diagonal(i),
            1 => off(i.max(j)),
            _ => 0.0,
        })
    };
    // Toeplitz, Clement, Wilkinson, and Wilkinson's glued by links of every size.
    assert_eigh(&tridiagonal(&|_| 2.0, &|_| -1.0));
    assert_eigh(&tridiagonal(&|_| 0.0, &|i| ((i * (420 - i)) as f64).sqrt()));
    assert_eigh(&tridiagonal(&|i| i.abs_diff(210) as f64, &|_| 1.0));
    for glue in [0.0, 1e-15, 1e-12, 1e-8, 1e-5] {
        let link = |i| if i % 21 == 0 { glue } else { 1.0 };
        assert_eigh(&tridiagonal(&|i| (i % 21).abs_diff(10) as f64, &link));
    }
}

#[test]
fn large_matrices_of_low_rank_decompose() {
    let matrix = low_rank::<f64>(700, 520, 37, 5);
    assert_decomposes(&svd(&matrix).unwrap(), &matrix, 1e-11);
    assert_decomposes(&leading_svd(&matrix, 37).unwrap(), &matrix, 1e-11);
    let found = qr(&matrix).unwrap();
    assert_close(&(found.q * found.r), &matrix, 1e-11);
}

#[test]
fn bad_input_is_refused() {
    let mut matrix = DMatrix::<f64>::identity(4, 4);
    matrix[(3, 1)] = f64::NAN;
    for (matrix, cause) in [(matrix, "NaN at row 3, column 1"), (DMatrix::zeros(0, 0), "empty")] {
        let errors = [
            svd(&matrix).err(),
            eigh(&matrix).err(),
            qr(&matrix).err(),
            cholesky(&matrix).err(),
            polar(&matrix).err(),
            leading_svd(&matrix, 2).err(),
        ];
        for error in errors {
            assert!(error.unwrap().to_string().contains(cause));
        }
    }
}

/// A cut-off that grew with the rows would drop the weak columns here.
#[test]
fn a_long_side_costs_no_digits() {
    fn check<T: Real>(rows: usize, values: &[f64], tolerance: f64) {
        let matrix = with_singular_values(rows, values.len(), values, 0).map(T::of);
        let found = lowrank_linalg::numerical_svd(&matrix).unwrap();
        assert_eq!(found.values.len(), values.len());
        for (found, value) in found.values.iter().zip(values) {
            assert!((found.as_f64() / value - 1.0).abs() < tolerance, "{found} for {value}");
        }
    }
    check::<f32>(530_000, &[1.0, 0.9, 0.01, 1e-3], 1e-3);
    check::<f64>(200_000, &[1.0, 1e-10, 1e-10], 1e-4);
}

#[test]
fn a_constant_matrix_has_rank_one_at_any_length() {
    for shape in [(3, 3), (50, 40), (300, 300), (2000, 7), (2000, 40), (100_000, 5)] {
        let matrix = DMatrix::from_element(shape.0, shape.1, 0.3);
        let double = lowrank_linalg::numerical_svd::<f64>(&matrix).unwrap().values.len();
        let single = lowrank_linalg::numerical_svd(matrix.cast::<f32>()).unwrap().values.len();
        assert_eq!((single, double), (1, 1), "{shape:?}");
    }
}
