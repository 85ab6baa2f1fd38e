//! The coder against its optimality conditions, and the learner against a planted dictionary.

use dict_learn::{Lasso, Online, update_atoms};
use lowrank_linalg::unit_columns;
use nalgebra::DMatrix;
use proptest::prelude::*;
use testkit::{assert_close, gaussian, seeded, sparse};

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn lasso_codes_are_optimal_with_repeated_and_zero_atoms(
        length in 1..30usize, atoms in 4..70usize, digits in -1.0..4.0f64, seed: u64,
    ) {
        let mut dictionary = gaussian::<f64>(length, atoms, seed);
        dictionary.set_column(1, &-dictionary.column(0));
        dictionary.column_mut(2).fill(0.0);
        let (samples, weight) = (gaussian(length, 20, !seed), 10f64.powf(-digits));
        let codes = Lasso { weight, ridge: 0.0 }.code(&dictionary, &samples).unwrap();
        let correlations = dictionary.transpose() * (samples - &dictionary * &codes);
        for (&code, &correlation) in codes.iter().zip(&correlations) {
            prop_assert!(correlation.abs() <= weight + 1e-8);
            prop_assert!(code == 0.0 || (correlation - weight * code.signum()).abs() <= 1e-8);
        }
    }

    #[test]
    fn the_blocked_update_is_the_plain_one(length in 1..40usize, atoms in 1..50usize, seed: u64) {
        let mut codes = gaussian::<f64>(atoms, 60, seed);
        codes.row_mut(atoms / 2).fill(0.0);
        let gram = &codes * codes.transpose();
        let cross = gaussian::<f64>(length, 60, !seed) * codes.transpose() * 2.0;
        let mut found = unit_columns(gaussian(length, atoms, seed / 2));
        let mut expected = found.clone();
        update_atoms(&mut found, &gram, &cross, 2).unwrap();
        for j in (0..atoms).chain(0..atoms).filter(|&j| j != atoms / 2) {
            let step = (cross.column(j) - &expected * gram.column(j)) / gram[(j, j)];
            let atom = expected.column(j) + step;
            expected.set_column(j, &(&atom / atom.norm().max(1.0)));
        }
        assert_close(&found, &expected, 1e-10);
    }
}

#[test]
fn online_learning_recovers_planted_atoms() {
    let planted = unit_columns(gaussian::<f64>(24, 16, 1));
    let samples = &planted * sparse(16, 3000, 0.12, 1.5, 2);
    // Two atoms can settle on the same planted one, so there are some to spare.
    let learned = Online::new(24).fit(&samples).unwrap();
    let likeness = (learned.transpose() * planted).abs();
    let recovered = likeness.column_iter().filter(|column| column.max() > 0.99).count();
    assert!(recovered >= 14, "{recovered} of 16");
}

#[test]
fn zero_and_scarce_samples_give_whole_atoms() {
    let mut samples = DMatrix::<f32>::zeros(5, 3);
    samples[(0, 1)] = 2.0;
    let dictionary = Online::new(6).fit(&samples).unwrap();
    assert!(dictionary.column_iter().all(|atom| (atom.norm() - 1.0).abs() < 1e-5));
}

#[test]
fn samples_of_the_wrong_length_are_refused() {
    let refused =
        Lasso { weight: 0.1, ridge: 0.0 }.code(&gaussian::<f64>(5, 4, 0), &gaussian(6, 2, 0));
    assert_eq!(refused.unwrap_err().to_string(), "the length of a sample must be 5, but is 6");
}
