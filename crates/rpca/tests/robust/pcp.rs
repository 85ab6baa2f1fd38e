//! Recovery of planted matrices, agreement with the plain algorithm, and bad input.

use lowrank_linalg::svd;
use nalgebra::DMatrix;
use rpca::{Error, Pcp, Stop, Stopping, unobserved};
use testkit::{assert_close, assert_orthonormal, gaussian, low_rank, sparse};

#[test]
fn a_planted_matrix_is_recovered_at_any_shape_and_scale() {
    let shapes = [(80, 60, 3), (300, 300, 15), (2000, 60, 3), (100, 500, 6), (420, 640, 30)];
    for (seed, (rows, columns, rank)) in (0..).zip(shapes) {
        let planted = low_rank::<f64>(rows, columns, rank, seed);
        for (scale, error_size) in [(1e-6, 500.0), (1.0, 1.0), (1e6, 20.0), (1e-170, 5.0)] {
            let errors = sparse(rows, columns, 0.05, error_size, seed + 9);
            let parts = Pcp::default().fit(&((&planted + &errors) * scale)).unwrap();
            assert_eq!(parts.rank(), rank, "{rows}x{columns} at {scale}");
            assert_close(parts.low_rank(), &(&planted * scale), 1e-6);
            assert_close(parts.sparse(), &(errors * scale), 1e-4);
        }
    }
}

#[test]
fn single_precision_recovers_it_too() {
    let planted = low_rank::<f32>(240, 200, 8, 0);
    let parts = Pcp::default().fit(&(&planted + sparse(240, 200, 0.1, 50.0, 1).cast())).unwrap();
    assert_eq!(parts.rank(), 8);
    assert_close(parts.low_rank(), &planted, 1e-4);
}

/// The textbook loop on a complete SVD, with a slow penalty. Returns the objective.
fn plain_objective(data: &DMatrix<f64>) -> f64 {
    let weight = Pcp::usual_weight(data.shape());
    let (mut sparse, mut multiplier) = (data * 0.0, data * 0.0);
    let (mut penalty, mut objective) = (1.0 / data.norm(), 0.0);
    for _ in 0..150 {
        let found = svd(&(data - &sparse + &multiplier / penalty)).unwrap();
        let values = found.values.map(|value| (value - 1.0 / penalty).max(0.0));
        let low_rank = found.left * DMatrix::from_diagonal(&values) * found.right.transpose();
        sparse = (data - &low_rank + &multiplier / penalty)
            .map(|entry| entry.signum() * (entry.abs() - weight / penalty).max(0.0));
        multiplier += (data - &low_rank - &sparse) * penalty;
        objective = values.sum() + weight * (data - low_rank).abs().sum();
        penalty *= 1.1;
    }
    objective
}

#[test]
fn a_noisy_matrix_reaches_the_plain_objective_and_has_sound_factors() {
    for (rows, columns) in [(150, 70), (70, 150)] {
        let data = low_rank::<f64>(rows, columns, 4, 0) + gaussian::<f64>(rows, columns, 5) * 0.1;
        let parts = Pcp::default().fit(&data).unwrap();
        assert!((parts.report().objective / plain_objective(&data) - 1.0).abs() < 1e-4);
        assert_close(&(parts.low_rank() + parts.sparse()), &data, 1e-7);

        let rpca::Svd { left, values, right } = parts.factors();
        assert_close(
            &(left * DMatrix::from_diagonal(values) * right.transpose()),
            parts.low_rank(),
            1e-12,
        );
        assert_orthonormal(left, 1e-12);
        assert_orthonormal(right, 1e-12);
    }
}

#[test]
fn new_samples_are_cleaned_alone_as_in_a_batch() {
    let clean = low_rank::<f64>(300, 140, 4, 0);
    let data = &clean + sparse(300, 140, 0.08, 30.0, 1);
    let model = Pcp::default().fit(data.columns(0, 120)).unwrap();
    let batch = model.split(data.columns(120, 20)).unwrap().low_rank;
    assert_close(&batch, &clean.columns(120, 20).into_owned(), 1e-6);
    let alone = model.split(data.columns(125, 1)).unwrap().low_rank;
    assert_close(&alone, &batch.columns(5, 1).into_owned(), 1e-6);
    assert!(model.split(&gaussian::<f64>(299, 1, 0)).is_err());
}

#[test]
fn degenerate_matrices_have_right_answers() {
    let zero = Pcp::default().fit(&DMatrix::<f64>::zeros(50, 40)).unwrap();
    assert_eq!((zero.rank(), zero.low_rank().amax(), zero.sparse().amax()), (0, 0.0, 0.0));
    let spikes = DMatrix::<f64>::identity(50, 40);
    let parts = Pcp::default().fit(&spikes).unwrap();
    assert_eq!(parts.rank(), 0);
    assert_close(parts.sparse(), &spikes, 1e-7);
    assert_eq!(Pcp::default().fit(&DMatrix::from_element(50, 40, 3.0)).unwrap().rank(), 1);
    for data in [gaussian::<f64>(1, 1, 0), gaussian(1, 30, 0), gaussian(30, 1, 0)] {
        let parts = Pcp::default().fit(&data).unwrap();
        assert_close(&(parts.low_rank() + parts.sparse()), &data, 1e-7);
    }
}

/// A square of the long side would take 80 GB.
#[test]
fn a_very_tall_matrix_needs_no_square() {
    let data = DMatrix::from_fn(100_000, 12, |row, _| 2.0 + (row as f64).sin());
    assert_close(Pcp::default().fit(&data).unwrap().low_rank(), &data, 1e-6);
}

#[test]
fn bad_input_and_an_early_end_are_errors() {
    let mut data = gaussian::<f64>(20, 10, 0);
    let hasty = Pcp { stopping: Stopping { tolerance: 1e-7, max_rounds: 2 }, ..Pcp::default() };
    assert!(matches!(hasty.fit(&data), Err(Error::Unfinished(_))));
    assert_eq!(hasty.run(&data, None, unobserved).unwrap().report().stop, Stop::RoundLimit);
    assert!(Pcp { weight: Some(0.0), ..Pcp::default() }.fit(&data).is_err());
    assert!(Pcp::default().fit(data.columns(0, 0)).is_err());
    data[(13, 4)] = f64::NAN;
    let message = Pcp::default().fit(&data).unwrap_err().to_string();
    assert!(message.contains("NaN at row 13, column 4"), "{message}");
}
