//! Extreme scales, large offsets, nearly dependent features and many samples.

use cca::{Cca, KernelCca, Moments, Real, RidgeSearch, SparseCca};
use nalgebra::DMatrix;
use testkit::gaussian;
use testkit::plain::Matrix;

/// Y sees only the small difference between two of X's features, at a correlation of 0.962.
fn hidden_in_a_difference(features: usize, samples: usize) -> [DMatrix<f32>; 2] {
    let (common, own) = (gaussian::<f32>(1, samples, 0), gaussian::<f32>(features, samples, 1));
    let noise = gaussian::<f32>(1, samples, 2);
    [
        DMatrix::from_fn(features, samples, |row, at| common[at] + 0.05 * own[(row, at)]),
        DMatrix::from_fn(1, samples, |_, at| own[(0, at)] - own[(1, at)] + 0.4 * noise[at]),
    ]
}

#[test]
fn a_weak_direction_survives_many_samples_and_many_features_in_single_precision() {
    for (features, samples, tolerance) in [(2, 100_000, 1e-3), (200, 3000, 1e-2)] {
        let [x, y] = hidden_in_a_difference(features, samples);
        let moments = Moments::of([&x, &y]).unwrap();
        for model in [Cca::default().fit(&x, &y), Cca::default().fit_moments(&moments)] {
            assert!((model.unwrap().correlations()[0] - 0.962).abs() < tolerance);
        }
    }
}

/// The first correlation by each form, the search's scores, and some loadings.
fn answers<T: Real>(x: &Matrix, y: &Matrix) -> Vec<f64> {
    let (x, y, half) = (x.map(T::of), y.map(T::of), x.ncols() / 2);
    let mut moments = Moments::of([x.columns(0, half), y.columns(0, half)]).unwrap();
    moments.add([x.columns_range(half..), y.columns_range(half..)]).unwrap();
    let (ridged, search) =
        (Cca { ridge: 0.1, ..Cca::default() }, RidgeSearch::new(1).fit(&x, &y).unwrap());
    let plain = Cca::default().fit(&x, &y).unwrap();
    let firsts = [
        plain.loadings(0, &x).unwrap()[0],
        plain.correlations()[0],
        ridged.fit(&x, &y).unwrap().correlations()[0],
        Cca::default().fit_moments(&moments).unwrap().correlations()[0],
        ridged.fit_moments(&moments).unwrap().correlations()[0],
        KernelCca::new(1).fit(&x, &y).unwrap().correlations()[0],
        SparseCca::new(1, [1.3; 2]).fit(&x, &y).unwrap().correlations()[0],
    ];
    firsts.into_iter().map(T::as_f64).chain(search.scores).collect()
}

#[test]
fn every_form_ignores_the_views_units_and_offsets() {
    // Sixteenths stay exact beside the offsets.
    let coarse = |view: Matrix| view.map(|entry| (entry * 16.0).round() / 16.0);
    let x = coarse(gaussian(4, 90, 0));
    let y = coarse(gaussian::<f64>(3, 4, 1) * &x * 0.4 + gaussian::<f64>(3, 90, 2));
    let expected = answers::<f64>(&x, &y);
    for (found, tolerance) in [
        (answers::<f32>(&(&x * 1e30), &(&y * 1e-30)), 1e-5),
        (answers::<f32>(&x.add_scalar(1e6), &y.add_scalar(-1e6)), 1e-5),
        (answers::<f64>(&(&x * 1e200), &(&y * 1e-200)), 1e-7),
        (answers::<f64>(&x.add_scalar(1e9), &y.add_scalar(-1e9)), 1e-7),
    ] {
        assert!(
            found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < tolerance),
            "{found:?} {expected:?}"
        );
    }
}

#[test]
fn an_offset_adds_no_component_to_wide_views() {
    let [x, y] = [0, 1].map(|seed| gaussian::<f32>(50, 12, seed).add_scalar(1e4));
    assert_eq!(Cca { ridge: 0.1, ..Cca::default() }.fit(&x, &y).unwrap().correlations().len(), 11);
}
