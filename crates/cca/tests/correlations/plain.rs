//! Against statsmodels, against the definition, and on degenerate views.

use cca::{Cca, CcaModel, Error};
use nalgebra::DMatrix;
use proptest::prelude::*;
use testkit::{assert_close, fixture, gaussian, list, low_rank, matrix, seeded};

type Matrix = DMatrix<f64>;

fn related(p: usize, q: usize, samples: usize, seed: u64) -> (Matrix, Matrix) {
    let x = gaussian::<f64>(p, samples, seed).add_scalar(5.0);
    (x.clone(), gaussian::<f64>(q, p, !seed) * x * 0.3 + gaussian::<f64>(q, samples, seed ^ 77))
}

fn row(values: &[f64]) -> Matrix {
    DMatrix::from_row_slice(1, values.len(), values)
}

fn covariance(a: &Matrix, b: &Matrix) -> Matrix {
    let centred = |m: &Matrix| m - m.column_mean() * DMatrix::from_element(1, m.ncols(), 1.0);
    centred(a) * centred(b).transpose() / (a.ncols() - 1) as f64
}

/// The constraints, the stationarity conditions, the order, the signs and the correlations.
#[track_caller]
fn assert_optimal(model: &CcaModel<f64>, x: &Matrix, y: &Matrix, settings: Cca) {
    let count = model.objectives().len();
    let objectives = DMatrix::from_diagonal(&model.objectives().to_vec().into());
    let (a, b) = (&model.x().basis, &model.y().basis);
    for (own, own_weights, other, other_weights) in [(x, a, y, b), (y, b, x, a)] {
        let mut metric = covariance(own, own);
        let (variances, mean) = (metric.diagonal(), metric.diagonal().mean());
        let units = variances.map(|own| if settings.standardise { own } else { mean });
        metric += Matrix::from_diagonal(&units) * settings.ridge;
        let image = metric * own_weights;
        assert_close(&(own_weights.transpose() * &image), &Matrix::identity(count, count), 1e-8);
        assert_close(&(covariance(own, other) * other_weights), &(image * &objectives), 1e-8);
    }
    assert!(model.objectives().is_sorted_by(|a, b| a >= b));
    assert!(a.column_iter().all(|weights| weights.max() == weights.amax()));
    let (u, v) = (model.x().transform(x).unwrap(), model.y().transform(y).unwrap());
    let pearson = |at| u.row(at).dot(&v.row(at)) / u.row(at).norm() / v.row(at).norm();
    assert_close(&row(model.correlations()), &Matrix::from_fn(1, count, |_, at| pearson(at)), 1e-8);
}

#[test]
fn it_agrees_with_statsmodels() {
    let oracle = fixture("cca");
    assert_eq!(list(&oracle).count(), 3);
    for case in list(&oracle) {
        let model = Cca::default().fit(matrix(&case["x"]), matrix(&case["y"])).unwrap();
        assert_close(&row(model.correlations()), &matrix(&case["correlations"]), 1e-9);
        assert_close(&model.x().basis.abs(), &matrix(&case["x_weight_sizes"]), 1e-7);
    }
}

proptest! {
    #![proptest_config(seeded!(96))]

    #[test]
    fn any_shape_is_optimal_or_needs_a_ridge(
        p in 1..30usize, q in 1..30usize, samples in 3..70usize, level in 0..3usize, seed: u64,
        standardise: bool,
    ) {
        let ((x, y), ridge) = (related(p, q, samples, seed), [0.0, 0.01, 5.0][level]);
        let settings = Cca { components: None, ridge, standardise };
        let found = settings.fit(&x, &y);
        if ridge == 0.0 && p + q >= samples {
            prop_assert!(found.unwrap_err().to_string().contains("a ridge is needed"));
        } else {
            let model = found.unwrap();
            prop_assert_eq!(model.objectives().len(), p.min(q).min(samples - 1));
            assert_optimal(&model, &x, &y, settings);
        }
    }

    #[test]
    fn constant_dependent_and_rescaled_features_change_nothing(power in -150..150, seed: u64) {
        let (x, y) = related(4, 6, 2000, seed);
        let expected = Cca::default().fit(&x, &y).unwrap();
        let mut padded = x.clone().insert_rows(4, 2, 0.1);
        padded.set_row(5, &(x.row(0) - x.row(1) * 2.0));
        padded.row_mut(2).scale_mut(10f64.powi(power));
        let found = Cca::default().fit(&padded, &(&y * 10f64.powi(-power))).unwrap();
        assert_close(&row(found.correlations()), &row(expected.correlations()), 1e-10);
        prop_assert_eq!(found.x().basis.row(4).amax(), 0.0);
    }
}

#[test]
fn dependent_features_limit_the_components_under_a_ridge_too() {
    for (features, samples) in [(6, 50), (60, 20)] {
        let (x, y) = (low_rank::<f64>(features, samples, 3, 0), gaussian(features, samples, 1));
        let settings = Cca { ridge: 0.1, ..Cca::default() };
        let model = settings.fit(&x, &y).unwrap();
        assert_optimal(&model, &x, &y, settings);
        let refused = Cca { components: Some(4), ..settings }.fit(&x, &y);
        assert_eq!(refused, Err(Error::TooManyComponents { asked: 4, available: 3 }));
    }
}

#[test]
fn single_precision_and_a_large_offset_keep_their_digits() {
    let (x, y) = related(5, 3, 3000, 0);
    let expected = row(Cca::default().fit(&x, &y).unwrap().correlations());
    let shifted = Cca::default().fit(x.add_scalar(1e7), &y).unwrap();
    assert_close(&row(shifted.correlations()), &expected, 1e-9);
    let single = Cca::default().fit(x.cast::<f32>(), y.cast()).unwrap();
    assert_close(&Matrix::from_fn(1, 3, |_, at| single.correlations()[at].into()), &expected, 1e-5);
}

#[test]
fn bad_views_are_refused_with_their_cause() {
    let (x, mut holed) = related(3, 3, 20, 0);
    holed[(2, 11)] = f64::NAN;
    for (y, cause) in [
        (gaussian(3, 19, 0), "X has 20 and Y has 19"),
        (holed, "Y holds NaN at row 2, column 11"),
        (Matrix::zeros(3, 20), "Y is the same in all"),
        (Matrix::zeros(0, 20), "Y is empty"),
    ] {
        let message = Cca::default().fit(&x, &y).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(Cca::default().fit(x.columns(0, 1), x.columns(0, 1)).is_err());
}
