//! Against the specification's loop, a closed form, and planted outliers.

use nalgebra::DMatrix;
use rpca::{Lrr, RhoSchedule, Stopping, unobserved};
use testkit::plain::{Matrix, identity, inverse, shrink_columns, svd, svt};
use testkit::{assert_close, gaussian, low_rank};

fn with_outliers() -> Matrix {
    let mut samples = low_rank::<f64>(24, 28, 3, 0) / 8.0;
    samples.columns_mut(5, 2).copy_from(&(gaussian::<f64>(24, 2, 4) / 5.0));
    samples
}

#[test]
fn the_first_rounds_are_the_specifications() {
    let (x, weight) = (with_outliers(), 0.3);
    let (mut z, mut e, mut mu) = (Matrix::zeros(28, 28), &x * 0.0, 0.5);
    let (mut y1, mut y2) = (e.clone(), z.clone());
    for _ in 0..8 {
        let j = svt(&(&z + &y2 / mu), 1.0 / mu);
        z = inverse(x.transpose() * &x + identity(28))
            * (x.transpose() * (&x - &e + &y1 / mu) + &j - &y2 / mu);
        e = shrink_columns(&(&x - &x * &z + &y1 / mu), weight / mu);
        y1 += (&x - &x * &z - &e) * mu;
        y2 += (&z - j) * mu;
        mu *= 1.1;
    }
    let penalty = RhoSchedule { first: 0.5, ..Lrr::default().penalty };
    let settings = Lrr { weight, penalty, stopping: Stopping { tolerance: 1e-8, max_rounds: 8 } };
    let run = settings.run(&x, unobserved).unwrap();
    insta::assert_snapshot!("lrr", format!("objective {:.4}", run.report().objective));
    assert_close(&run.partial().weights().unwrap(), &z, 1e-9);
}

#[test]
fn clean_samples_give_the_projector_on_their_row_space() {
    let samples = low_rank::<f64>(30, 50, 4, 0);
    let rows = svd(&samples).2.columns(0, 4).into_owned();
    let found = Lrr { weight: 100.0, ..Lrr::default() }.fit(&samples).unwrap();
    assert_close(&found.weights().unwrap(), &(&rows * rows.transpose()), 1e-6);
    assert!(Lrr::default().fit(&DMatrix::<f64>::zeros(4, 4)).is_err());
}

#[test]
fn outlying_columns_have_the_only_errors() {
    let lengths =
        Lrr { weight: 0.7, ..Lrr::default() }.fit(&with_outliers()).unwrap().error_norms();
    assert_eq!((0..28).filter(|&at| lengths[at] > 0.1).collect::<Vec<_>>(), [5, 6], "{lengths:?}");
}
