//! More views, batches, tests of significance, the ridge's search, kernels and sparse weights.

use cca::{Cca, Error, Kernel, KernelCca, Moments, RidgeSearch, SparseCca};
use proptest::prelude::*;
use testkit::plain::Matrix;
use testkit::{assert_close, fixture, gaussian, matrix, seeded};

pub fn row(values: &[f64]) -> Matrix {
    Matrix::from_row_slice(1, values.len(), values)
}

pub fn pearson(a: &Matrix, b: &Matrix) -> f64 {
    let [a, b] = [a, b].map(|one| one.rows(0, 1).add_scalar(-one.row(0).mean()));
    a.dot(&b) / a.norm() / b.norm()
}

#[test]
fn each_mode_agrees_with_its_peer() {
    let peers = &fixture("peers")["cca"];
    let [x, y, z] = ["x", "y", "z"].map(|name| matrix(&peers[name]));
    let agrees = |name: &str, found: &[f64]| assert_close(&row(found), &matrix(&peers[name]), 1e-7);
    let two = Cca { components: Some(2), ..Cca::default() };
    agrees("three views", two.fit_views([&x, &y, &z]).unwrap().correlations());
    agrees(
        "kernel",
        KernelCca { ridge: 0.01, standardise: false, ..KernelCca::new(2) }
            .fit(&x, &y)
            .unwrap()
            .correlations(),
    );
    agrees("sparse", SparseCca::new(1, [1.3, 1.2]).fit(&x, &y).unwrap().correlations());
    let tests = Cca::default().fit(&x, z.rows(0, 4)).unwrap().significance().unwrap();
    for (test, expected) in tests.iter().zip(matrix(&peers["wilks"]).row_iter()) {
        let found = [test.lambda, test.statistic, test.freedom[0], test.freedom[1], test.p_value];
        assert!(
            found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9),
            "{found:?} {expected}"
        );
    }
    assert_eq!(
        two.fit(&x, z.rows(0, 4)).unwrap().significance().unwrap()[1].freedom,
        tests[1].freedom
    );
    // With one feature in Y, it is the F test of a regression on X's four.
    assert_eq!(
        Cca::default().fit(&x, y.rows(0, 1)).unwrap().significance().unwrap()[0].freedom,
        [4.0, 35.0]
    );
    let ridged = Cca { ridge: 0.1, ..two }.fit(&x, &y).unwrap();
    assert_eq!(ridged.significance(), Err(Error::NoSignificance));
}

#[test]
fn p_values_of_unrelated_views_are_uniform_even_with_many_samples() {
    let p_value = |seed| {
        let model = Cca::default().fit(gaussian::<f64>(12, 3000, seed), gaussian(9, 3000, !seed));
        model.unwrap().significance().unwrap()[0].p_value
    };
    let mut found: Vec<f64> = (0..100).map(p_value).collect();
    found.sort_by(f64::total_cmp);
    assert!(found.iter().zip(0..).all(|(p, rank)| (p - f64::from(rank) / 100.0).abs() < 0.16));
}

#[test]
fn single_features_give_the_size_of_pearsons_correlation() {
    let x = gaussian::<f64>(1, 100, 0);
    let y = gaussian::<f64>(1, 100, 1) - &x;
    let model = Cca::default().fit(&x, &y).unwrap();
    assert!((model.correlations()[0] + pearson(&x, &y)).abs() < 1e-12);
    assert!((model.loadings(1, &y).unwrap()[0] + 1.0).abs() < 1e-12);
}

proptest! {
    #![proptest_config(seeded!(48))]

    #[test]
    fn batches_merge_into_the_whole_fit(cut in 1..79usize, views in 2..5usize, ridged: bool, standardise: bool, seed: u64) {
        let shared = gaussian::<f64>(2, 80, seed);
        let view = |at: u64| {
            let own = gaussian::<f64>(4, 2, seed ^ (at + 9)) * &shared + gaussian::<f64>(4, 80, seed ^ (at + 1));
            // With a large offset, a constant feature and a repeated one.
            let mut padded = own.add_scalar(1e3).insert_rows(4, 2, 7.0);
            padded.set_row(5, &padded.row(0).into_owned());
            padded
        };
        let all: Vec<Matrix> = (0..views as u64).map(view).collect();
        let mut moments = Moments::of(all.iter().map(|view| view.columns(0, cut))).unwrap();
        moments.add(all.iter().map(|view| view.columns_range(cut..))).unwrap();
        let settings = Cca { components: Some(2), ridge: if ridged { 0.3 } else { 0.0 }, standardise };
        let (found, expected) = (settings.fit_moments(&moments).unwrap(), settings.fit_views(&all).unwrap());
        assert_close(&row(found.correlations()), &row(expected.correlations()), 1e-8);
        let scores = [&found, &expected].map(|model| model.y().transform(&all[1]).unwrap().abs());
        assert_close(&scores[0], &scores[1], 1e-6);
    }
}

#[test]
fn the_search_finds_a_ridge_that_serves_new_samples() {
    for features in [50, 200] {
        let shared = gaussian::<f64>(1, 2090, 0);
        let [x, y] = [1, 2].map(|at| {
            gaussian::<f64>(features, 1, at) * &shared * 0.5 + gaussian::<f64>(features, 2090, !at)
        });
        let choice = RidgeSearch::new(1).fit(x.columns(0, 90), y.columns(0, 90)).unwrap();
        let [u, v] = [(choice.model.x(), &x), (choice.model.y(), &y)]
            .map(|(map, view)| map.transform(view.columns_range(90..)).unwrap());
        assert!(choice.ridge >= 1.0 && pearson(&u, &v) > 0.85, "{:?}", choice.scores);
    }
    // No sample is judged by weights that were fitted to it.
    let unrelated =
        RidgeSearch::new(1).fit(gaussian::<f64>(300, 200, 0), gaussian(300, 200, 1)).unwrap();
    assert!(unrelated.scores.iter().all(|score| score.abs() < 0.3), "{:?}", unrelated.scores);
}

#[test]
fn a_kernel_finds_a_curved_relation_and_maps_one_sample_as_a_batch() {
    let x = gaussian::<f32>(2, 5500, 0);
    let y = x.map(|entry| entry * entry) + gaussian::<f32>(2, 5500, 1) * 0.1;
    assert!(Cca::default().fit(&x, &y).unwrap().correlations()[0] < 0.15);
    for kernel in [Kernel::Gaussian { width: 1.0 }, Kernel::Polynomial { degree: 2 }] {
        let settings = KernelCca { kernel, landmarks: 60, ..KernelCca::new(1) };
        let model = settings.fit(x.columns(0, 5000), y.columns(0, 5000)).unwrap();
        let (u, v) = (model.x().transform(&x).unwrap(), model.y().transform(&y).unwrap());
        let [new_u, new_v] = [&u, &v].map(|scores| scores.columns_range(5000..).map(f64::from));
        assert!(pearson(&new_u, &new_v) > 0.95);
        assert!((model.x().transform(x.columns(5400, 1)).unwrap()[0] - u[5400]).abs() < 1e-2);
    }
}

#[test]
fn sparse_weights_recover_planted_features_whatever_their_units() {
    let shared = gaussian::<f64>(2, 150, 0);
    let [mut x, y] = [1, 2].map(|seed| {
        let signal = |row: usize, at| {
            if row < 8 { shared[(row / 4, at)] * [2.5, 1.5][row / 4] } else { 0.0 }
        };
        gaussian::<f64>(200, 150, seed).map_with_location(|row, at, noise| noise + signal(row, at))
    });
    x.row_mut(50).scale_mut(1e6);
    x.row_mut(51).fill(3.0);
    let model = SparseCca::new(2, [1.9, 1.9]).fit(&x, &y).unwrap();
    for map in model.views() {
        let used = |pair| Vec::from_iter((0..200).filter(|&row| map.basis[(row, pair)] != 0.0));
        assert_eq!((used(0), used(1)), (vec![0, 1, 2, 3], vec![4, 5, 6, 7]));
    }
    let twice = Matrix::from_fn(5, 150, |_, at| shared[(0, at)]);
    assert!(
        SparseCca::new(1, [1.0, 1.5]).fit(&twice, &twice).unwrap().correlations()[0] > 0.999_999
    );
}
