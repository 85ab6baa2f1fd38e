//! One harness for every operator, then each operator against its exact answer.

#![cfg(test)]

use lowrank_prox::{GroupNorm, Groups, L1Norm, Nuclear, NuclearTracker, Prox};
use nalgebra::DMatrix;
use proptest::prelude::*;
use testkit::{assert_close, gaussian, low_rank, seeded, with_singular_values};

/// What holds for the operator of any norm.
#[track_caller]
fn check_norm(norm: &impl Prox<f64>, matrix: &DMatrix<f64>, step: f64, seed: u64) {
    let (rows, columns) = matrix.shape();
    let (found, other) = (norm.prox(matrix, step).unwrap(), gaussian(rows, columns, seed));

    // Optimality: the part removed is a subgradient, so it attains the norm here and bounds it
    // from below elsewhere.
    let (removed, slack) = (matrix - &found, 1e-9 * (1.0 + matrix.norm_squared()));
    assert!((removed.dot(&found) - step * norm.value(&found).unwrap()).abs() <= slack);
    for probe in [&other, matrix, &removed] {
        assert!(removed.dot(probe) <= step * norm.value(probe).unwrap() + slack);
    }

    let moved = norm.prox(&other, step).unwrap() - &found;
    assert!(moved.norm() <= (&other - matrix).norm() + 1e-9, "it expands a distance");

    for scale in [1e-200, 1e200] {
        let scaled = norm.prox(&(matrix * scale), step * scale).unwrap() / scale;
        assert!((scaled - &found).norm() <= 1e-9 * matrix.norm(), "it depends on the units");
    }

    let mut frame = DMatrix::from_element(rows + 2, columns, f64::NAN);
    norm.prox_into(matrix, step, frame.rows_mut(1, rows)).unwrap();
    assert_close(&frame.rows(1, rows).into_owned(), &found, 1e-12);
    assert!(norm.prox(&frame, step).unwrap_err().to_string().contains("NaN at row 0, column 0"));
    assert!(norm.prox_into(matrix, step, &mut frame).is_err());
    assert!(norm.prox(matrix, -1.0).is_err());
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_operator_passes_the_harness(
        m in 1..30usize, n in 1..30usize, rank in 0..35usize, step in 0.0..20.0, seed: u64,
    ) {
        let matrix = low_rank(m, n, rank, seed);
        check_norm(&L1Norm::new(1.5).unwrap(), &matrix, step, seed);
        check_norm(&Nuclear::new(1.5).unwrap(), &matrix, step, seed);
        check_norm(&GroupNorm::new(1.5, Groups::Rows).unwrap(), &matrix, step, seed);
        check_norm(&GroupNorm::new(1.5, Groups::Columns).unwrap(), &matrix, step, seed);
    }

    #[test]
    fn nuclear_is_exact_down_to_tiny_thresholds(
        m in 14..60usize, n in 14..60usize, digits in -1.0..14.0f64, seed: u64,
    ) {
        let threshold = 10f64.powf(-digits);
        let values: Vec<f64> = (0..14).map(|i| 0.1f64.powi(i)).collect();
        let shrunk: Vec<f64> = values.iter().map(|value| (value - threshold).max(0.0)).collect();
        let matrix = with_singular_values(m, n, &values, seed);
        let expected = with_singular_values(m, n, &shrunk, seed);
        let found = Nuclear::new(threshold).unwrap().prox(&matrix, 1.0).unwrap();
        prop_assert!((found - &expected).norm() < 1e-10);
        let single = Nuclear::new(threshold as f32).unwrap().prox(&matrix.cast(), 1.0).unwrap();
        prop_assert!((single.cast::<f64>() - expected).norm() < 1e-4);
    }
}

#[test]
fn rows_and_columns_shrink_as_groups() {
    let matrix = DMatrix::from_row_slice(2, 2, &[3.0, 4.0, 0.0, 0.5]);
    let expected = DMatrix::from_row_slice(2, 2, &[2.4, 3.2, 0.0, 0.0]);
    let shrink = |groups, matrix| GroupNorm::new(2.0, groups).unwrap().prox(matrix, 0.5).unwrap();
    assert_close(&shrink(Groups::Rows, &matrix), &expected, 1e-15);
    assert_close(&shrink(Groups::Columns, &matrix.transpose()), &expected.transpose(), 1e-15);
}

#[test]
fn a_bad_weight_is_refused() {
    assert!(Nuclear::new(-1.0).is_err() && GroupNorm::new(f64::NAN, Groups::Rows).is_err());
}

#[test]
fn the_tracker_follows_a_drifting_matrix_as_its_rank_rises_and_falls() {
    for (rows, columns) in [(400, 300), (300, 400)] {
        let mut tracker = NuclearTracker::default();
        for (round, rank) in (0..).zip([3, 3, 4, 25, 25, 120, 2, 0, 9]) {
            let values: Vec<f64> = (0..rank).map(|at| 500.0 - 3.0 * f64::from(at)).collect();
            let noise = gaussian::<f64>(rows, columns, round) * 0.02;
            let matrix = with_singular_values(rows, columns, &values, 99) + noise;
            let mut found = DMatrix::zeros(rows, columns);
            tracker.threshold_into(&matrix, 2.0, 1e-9, &mut found).unwrap();
            assert_eq!(tracker.values().len(), values.len());
            assert_close(&found, &Nuclear::new(2.0).unwrap().prox(&matrix, 1.0).unwrap(), 1e-8);
        }
    }
}

#[test]
fn the_tracker_keeps_a_loose_tolerance_at_a_high_rank_and_any_scale() {
    for scale in [1.0, 1e-60, 1e60] {
        let matrix = gaussian::<f64>(260, 180, 0) * scale;
        let mut found = DMatrix::zeros(260, 180);
        NuclearTracker::default().threshold_into(&matrix, 8.0 * scale, 1e-6, &mut found).unwrap();
        assert_close(&found, &Nuclear::new(8.0).unwrap().prox(&matrix, scale).unwrap(), 1e-6);
    }
}
