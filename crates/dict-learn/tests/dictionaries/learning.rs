//! The learners against their peers, their optimality conditions and a planted dictionary.

use dict_learn::{
    Alternating, Coder, Descent, Lasso, Omp, Online, Selection, Stream, Update, unobserved,
    update_atoms,
};
use lowrank_linalg::unit_columns;
use nalgebra::DMatrix;
use proptest::prelude::*;
use testkit::plain::Matrix;
use testkit::{assert_close, fixture, gaussian, matrix, seeded, sparse};

pub const UPDATES: [Update; 4] =
    [Update::KSvd, Update::ApproximateKSvd, Update::Mod, Update::LagrangeDual];

fn one_round(coder: impl Coder<f64>, update: Update, start: &Matrix, samples: &Matrix) -> Matrix {
    let learner = Alternating { rounds: 1, ..Alternating::new(start.ncols(), coder, update) };
    learner.run_from(start, samples, unobserved).unwrap().partial().dictionary
}

#[test]
fn one_round_agrees_with_dictlearn() {
    let peers = &fixture("peers")["codes"];
    let (start, samples) = (matrix(&peers["atoms"]), matrix(&peers["training"]));
    let coder = Omp { selection: Selection::Correlation, ..Omp::by_count(3) };
    for (name, update) in ["ksvd", "aksvd", "mod"].into_iter().zip(UPDATES) {
        assert_close(
            &one_round(coder, update, &start, &samples).abs(),
            &matrix(&peers[name]).abs(),
            1e-6,
        );
    }
}

proptest! {
    #![proptest_config(seeded!(64))]

    #[test]
    fn the_blocked_update_is_the_plain_one(features in 1..40usize, atoms in 1..50usize, seed: u64) {
        let mut codes = gaussian::<f64>(atoms, 60, seed);
        codes.row_mut(atoms / 2).fill(0.0);
        let gram = &codes * codes.transpose();
        let cross = gaussian::<f64>(features, 60, !seed) * codes.transpose() * 2.0;
        let mut found = unit_columns(gaussian(features, atoms, seed / 2));
        let mut expected = found.clone();
        update_atoms(&mut found, &gram, &cross, 2).unwrap();
        for j in (0..atoms).chain(0..atoms).filter(|&j| j != atoms / 2) {
            let step = (cross.column(j) - &expected * gram.column(j)) / gram[(j, j)];
            let atom = expected.column(j) + step;
            expected.set_column(j, &(&atom / atom.norm().max(1.0)));
        }
        assert_close(&found, &expected, 1e-10);
    }

    #[test]
    fn the_dual_update_reaches_the_descents_limit(features in 3..12usize, atoms in 1..16usize, seed: u64) {
        let (start, samples) = (unit_columns(gaussian(features, atoms, seed)), gaussian(features, 150, !seed));
        let codes = Lasso::new(0.4).code(&start, &samples).unwrap().to_dense();
        let mut limit = start.clone();
        update_atoms(&mut limit, &(&codes * codes.transpose()), &(&samples * codes.transpose()), 300).unwrap();
        let found = one_round(Lasso::new(0.4), Update::LagrangeDual, &start, &samples);
        assert_close(&(&found * &codes), &(limit * &codes), 1e-5);
        prop_assert!(found.column_iter().all(|atom| atom.norm() <= 1.0 + 1e-12));
    }
}

#[test]
fn any_coder_with_any_learner_recovers_planted_atoms() {
    fn check(coder: impl Coder<f64> + Copy) {
        let planted = unit_columns(gaussian::<f64>(24, 16, 1));
        // Each sample comes twice, so that groups of two really share their atoms.
        let twice = Matrix::from_element(1, 2, 1.0);
        let samples = &planted * sparse(16, 1200, 0.12, 1.5, 2).kronecker(&twice);
        // Two atoms can settle on the same planted one, so there are some to spare.
        let batch = UPDATES.map(|update| Alternating::new(20, coder, update).fit(&samples));
        for (at, learned) in
            batch.into_iter().chain([Online::new(24, coder).fit(&samples)]).enumerate()
        {
            let likeness = (unit_columns(learned.unwrap().dictionary).transpose() * &planted).abs();
            let recovered = likeness.column_iter().filter(|column| column.max() > 0.98).count();
            assert!(recovered >= 13, "learner {at}: {recovered} of 16");
        }
    }
    check(Omp::by_count(2));
    // K-SVD refits the coefficients freely, so it needs codes that are really sparse.
    check(Lasso::new(0.35));
    check(Descent::joint(0.5, 2));
}

#[test]
fn dead_atoms_become_distinct_samples_and_are_counted() {
    let (samples, start) = (gaussian::<f64>(6, 200, 0), Matrix::from_element(6, 5, 1.0));
    let learner = Alternating { rounds: 2, ..Alternating::new(5, Omp::by_count(1), Update::Mod) };
    let learned = learner.run_from(start.clone(), &samples, unobserved).unwrap().partial();
    assert_eq!(learned.reseeded, 4);
    let cosines = learned.dictionary.transpose() * &learned.dictionary - Matrix::identity(5, 5);
    assert!(cosines.amax() < 0.99);
    let mut stream = Stream::new(start, 0).unwrap();
    stream.feed(Omp::by_count(1), &samples).unwrap();
    assert_eq!(stream.reseeded(), 4);
}

#[test]
fn a_stream_resumes_exactly_and_survives_a_bad_batch() {
    let (samples, coder) = (gaussian::<f64>(8, 300, 0), Lasso::new(0.5));
    let mut stream = Stream::seeded(12, &samples, 3).unwrap();
    stream.feed(coder, samples.columns(0, 150)).unwrap();
    let mut resumed = stream.clone();
    assert!(resumed.feed(coder, Matrix::from_element(8, 4, f64::NAN)).is_err());
    for own in [&mut stream, &mut resumed] {
        own.feed(coder, samples.columns(150, 150)).unwrap();
    }
    assert_eq!(stream, resumed);
}

#[test]
fn zero_and_scarce_samples_give_whole_atoms() {
    for entry in [0.0, 2.0] {
        let (mut samples, coder) = (DMatrix::<f32>::zeros(5, 3), Lasso::new(0.15));
        samples[(0, 1)] = entry;
        let batch = UPDATES.map(|update| Alternating::new(6, coder, update).fit(&samples));
        for learned in batch.into_iter().chain([Online::new(6, coder).fit(&samples)]) {
            assert!(
                learned
                    .unwrap()
                    .dictionary
                    .column_iter()
                    .all(|atom| (atom.norm() - 1.0).abs() < 1e-3)
            );
        }
    }
}
