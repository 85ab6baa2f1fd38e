//! The checks that every estimator passes.

use nalgebra::DMatrixView;

use crate::plain::Matrix;
use crate::{assert_close, gaussian, low_rank};

/// A fitted estimator: from samples to anything with a column for each.
pub type Map = Box<dyn Fn(DMatrixView<'_, f64>) -> Result<Matrix, String>>;

/// How an estimator's output follows when all data are multiplied by one factor.
#[derive(Clone, Copy)]
pub enum Rescaling {
    /// It is multiplied by this power of the factor.
    Power(i32),
    /// Its settings have units.
    NoPromise,
}

/// Checks `fit`, which gets samples and their classes. It may ignore the classes.
#[track_caller]
pub fn check_estimator(
    rescaling: Rescaling,
    fit: impl Fn(DMatrixView<'_, f64>, &[usize]) -> Result<Map, String>,
) {
    let labels: Vec<usize> = (0..60).map(|at| at % 3).collect();
    let means = gaussian::<f64>(12, 3, 2).select_columns(&labels);
    let mut samples = low_rank::<f64>(12, 60, 2, 0) + gaussian::<f64>(12, 60, 1) * 0.2 + means;
    samples.row_mut(3).fill(0.5);
    samples.set_row(5, &samples.row(4).into_owned());
    let fitted = |samples: &Matrix| fit(samples.as_view(), &labels[..samples.ncols()]);
    let map = fitted(&samples).expect("constant and duplicate features are welcome");
    let output = map(samples.as_view()).expect("it maps its own samples");
    assert!(output.iter().all(|entry| entry.is_finite()) && output.amax() > 0.0);

    assert_eq!(
        fitted(&samples).and_then(|again| again(samples.as_view())).as_ref(),
        Ok(&output),
        "a repeated fit differs"
    );
    let framed = samples.clone().insert_rows(0, 2, f64::NAN);
    let strided = fit(framed.rows(2, 12), &labels).and_then(|map| map(framed.rows(2, 12)));
    assert_close(&strided.expect("a strided view is welcome"), &output, 1e-6);
    for order in [&[41][..], &[9, 2, 57]] {
        let found =
            map(samples.select_columns(order).as_view()).expect("a few samples are welcome");
        assert_close(&found, &output.select_columns(order), 1e-4);
    }
    if let Rescaling::Power(power) = rescaling {
        for factor in [1e-6f64, 1e6] {
            let scaled = &samples * factor;
            let found = fitted(&scaled)
                .and_then(|map| map(scaled.as_view()))
                .expect("any scale is welcome");
            assert_close(&(found.abs() / factor.powi(power)), &output.abs(), 1e-4);
        }
    }

    assert!(fitted(&Matrix::zeros(12, 0)).is_err() && fitted(&Matrix::zeros(0, 60)).is_err());
    assert!(map(samples.rows(0, 11)).is_err(), "the wrong width passes");
    for bad in [f64::NAN, f64::INFINITY] {
        let mut holed = samples.clone();
        holed[(7, 30)] = bad;
        assert!(fitted(&holed).is_err() && map(holed.as_view()).is_err(), "{bad} passes");
    }
    let flat = Matrix::from_element(12, 60, 2.0);
    for (view, labels) in [
        (samples.columns(0, 1), &labels[..1]),
        (samples.rows(0, 1), &labels[..]),
        (samples.as_view(), &[0; 60][..]),
        (flat.as_view(), &labels[..]),
    ] {
        if let Ok(output) = fit(view, labels).and_then(|map| map(view)) {
            assert!(output.iter().all(|entry| entry.is_finite()), "degenerate data give NaN");
        }
    }
}
