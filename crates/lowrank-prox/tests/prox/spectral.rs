//! Singular value thresholding against its exact answer.

use lowrank_prox::{L1Norm, Nuclear, NuclearTracker, OnSingularValues, Prox};
use nalgebra::DMatrix;
use proptest::prelude::*;
use testkit::{assert_close, gaussian, seeded, with_singular_values};

proptest! {
    #![proptest_config(seeded!(64))]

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
        let general = OnSingularValues(L1Norm::new(threshold).unwrap()).prox(&matrix, 1.0).unwrap();
        prop_assert!((general - &expected).norm() < 1e-10);
        let single = Nuclear::new(threshold as f32).unwrap().prox(matrix.cast(), 1.0).unwrap();
        prop_assert!((single.cast::<f64>() - expected).norm() < 1e-4);
    }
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
