//! Against the paper's loop, a closed form, and planted outliers.

use nalgebra::DMatrix;
use rpca::{Error, Lrr, Place, Real, Stop, Stopping, unobserved};
use testkit::kit::{Rescaling, mapping};
use testkit::plain::{Matrix, identity, inverse, shrink_columns, svd, svt};
use testkit::{assert_close, check_estimator, gaussian, low_rank};

const WEIGHT: f64 = 0.5;

fn with_outliers() -> Matrix {
    let mut samples = low_rank::<f64>(12, 14, 2, 0) / 5.0;
    samples.columns_mut(5, 2).copy_from(&(gaussian::<f64>(12, 2, 4) / 4.0));
    samples
}

fn objective(x: &Matrix, z: &Matrix) -> f64 {
    svd(z).1.sum() + WEIGHT * (x - x * z).column_iter().map(|error| error.norm()).sum::<f64>()
}

/// The paper's iteration at a fixed rho of 1, which converges to the minimiser.
fn minimiser(x: &Matrix) -> Matrix {
    let (mut z, mut e) = (Matrix::zeros(14, 14), x * 0.0);
    let (mut y1, mut y2) = (e.clone(), z.clone());
    let regression = inverse(x.transpose() * x + identity(14));
    for _ in 0..300 {
        let j = svt(&(&z + &y2), 1.0);
        z = &regression * (x.transpose() * (x - &e + &y1) + &j - &y2);
        e = shrink_columns(&(x - x * &z + &y1), WEIGHT);
        y1 += x - x * &z - &e;
        y2 += &z - j;
    }
    z
}

#[test]
fn every_scale_and_precision_gives_the_minimiser() {
    fn check<T: Real>(x: &Matrix, scale: f64, best: &Matrix) {
        let settings = Lrr { weight: WEIGHT / scale, ..Lrr::default() };
        let run = settings.run(x.map(|entry| T::of(entry * scale)), unobserved).unwrap();
        let report = *run.report();
        assert!(report.gap.unwrap() < 1e-6, "{report:?}");
        assert!((report.objective / objective(x, best) - 1.0).abs() < 2e-6, "{report:?}");
        assert_close(&run.converged().unwrap().weights().unwrap().map(T::as_f64), best, 1e-4);
    }
    let x = with_outliers();
    let best = minimiser(&x);
    for scale in [1.0, 255.0, 1e4, 1e-3, 1e30, 1e-30] {
        check::<f32>(&x, scale, &best);
        check::<f64>(&x, scale.powi(5), &best);
        check::<f64>(&x, scale, &best);
    }
}

#[test]
fn the_gap_bounds_the_excess_of_an_unfinished_answer() {
    let x = with_outliers();
    let least = objective(&x, &minimiser(&x));
    for max_rounds in [1, 2, 4, 8] {
        let stopping = Stopping { max_rounds, ..Lrr::default().stopping };
        let run = Lrr { weight: WEIGHT, stopping }.run(&x, unobserved).unwrap();
        let report = *run.report();
        let found = objective(&x, &run.partial().weights().unwrap());
        assert_eq!(report.stop, Stop::RoundLimit);
        assert!(1.0 - least / found <= report.gap.unwrap(), "{found} {least} {report:?}");
    }
}

#[test]
fn clean_samples_give_the_projector_on_their_row_space() {
    let samples = low_rank::<f64>(30, 50, 4, 0);
    let rows = svd(&samples).2.columns(0, 4).into_owned();
    let found = Lrr { weight: 100.0, ..Lrr::default() }.fit(&samples).unwrap();
    assert_close(&found.weights().unwrap(), &(&rows * rows.transpose()), 1e-6);
    assert!(Lrr::default().fit(DMatrix::<f64>::zeros(4, 4)).unwrap_err().is_degenerate_data());
}

#[test]
fn outlying_columns_have_the_only_errors() {
    let mut samples = low_rank::<f64>(24, 28, 3, 0) / 8.0;
    samples.columns_mut(5, 2).copy_from(&(gaussian::<f64>(24, 2, 4) / 5.0));
    let norms = Lrr { weight: 0.7, ..Lrr::default() }.fit(&samples).unwrap().error_norms();
    assert_eq!((0..28).filter(|&at| norms[at] > 0.1).collect::<Vec<_>>(), [5, 6], "{norms:?}");
}

#[test]
fn a_sample_that_drowns_the_others_is_named() {
    let mut samples = with_outliers();
    samples[(3, 9)] = 1e20;
    assert_eq!(Lrr::default().fit(&samples), Err(Error::OutOfRange(Place::Sample(9))));
}

/// LRR maps no new sample, so they are projected on its cleaned samples.
#[test]
fn it_keeps_the_contract() {
    check_estimator!(Rescaling::NoPromise, |x, _| {
        let onto = lowrank_linalg::Projection::linear(Lrr::default().fit(x)?.cleaned()?);
        Ok(mapping(onto, |onto, x| onto.transform(x)))
    });
}
