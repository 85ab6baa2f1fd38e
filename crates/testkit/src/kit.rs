//! The contract that every estimator keeps, as a check.

use lowrank_core::{Error, InputError, Real, row_major};
use nalgebra::{DMatrix, DMatrixView, Dyn};

use crate::{assert_close, gaussian, low_rank};

/// Samples at any strides.
pub type Samples<'a, T> = DMatrixView<'a, T, Dyn, Dyn>;

/// A fitted estimator: from samples to anything with a column for each.
pub type Map<T> = Box<dyn Fn(Samples<'_, T>) -> Result<DMatrix<T>, Error>>;

/// Fits samples and their classes. It may ignore the classes.
pub type Fit<'f, T> = &'f dyn Fn(Samples<'_, T>, &[usize]) -> Result<Map<T>, Error>;

/// How an estimator's output follows when all data are multiplied by one factor.
#[derive(Clone, Copy)]
pub enum Rescaling {
    /// It is multiplied by this power of the factor.
    Power(i32),
    /// Its settings have units.
    NoPromise,
}

/// Holds an estimator to the contract in both precisions. The closure is a [`Fit`].
///
/// `check_estimator!(Power(1), |x, labels| Ok(mapping(Lda::default().fit(x, labels)?, |p, x| p.transform(x))))`
#[macro_export]
macro_rules! check_estimator {
    ($rescaling:expr, $fit:expr $(,)?) => {{
        $crate::kit::check_f32($rescaling, &$fit);
        $crate::kit::check_f64($rescaling, &$fit);
    }};
}

/// A fitted `model`, with the way to apply it.
pub fn mapping<T: Real, Model: 'static>(
    model: Model,
    map: impl Fn(&Model, Samples<'_, T>) -> Result<DMatrix<T>, Error> + 'static,
) -> Map<T> {
    Box::new(move |samples| map(&model, samples))
}

/// A second view that shows the classes, through noise.
pub fn partner<T: Real>(labels: &[usize]) -> DMatrix<T> {
    gaussian::<T>(4, 3, 8).select_columns(labels) + gaussian::<T>(4, labels.len(), 9) * T::of(0.3)
}

/// The `f32` half of [`check_estimator`].
pub fn check_f32(rescaling: Rescaling, fit: Fit<'_, f32>) {
    Kit::new(fit, 1e-2).check(rescaling);
}

/// The `f64` half of [`check_estimator`].
pub fn check_f64(rescaling: Rescaling, fit: Fit<'_, f64>) {
    Kit::new(fit, 1e-4).check(rescaling);
}

struct Kit<'f, T: Real> {
    fit: Fit<'f, T>,
    samples: DMatrix<T>,
    labels: Vec<usize>,
    map: Map<T>,
    output: DMatrix<T>,
    tolerance: f64,
}

fn any_strides<T: Real>(matrix: &DMatrix<T>) -> Samples<'_, T> {
    matrix.view_with_steps((0, 0), matrix.shape(), (0, 0))
}

impl<'f, T: Real> Kit<'f, T> {
    fn new(fit: Fit<'f, T>, tolerance: f64) -> Self {
        let labels: Vec<usize> = (0..60).map(|at| at % 3).collect();
        let means = gaussian::<T>(12, 3, 2).select_columns(&labels);
        let mut samples =
            low_rank::<T>(12, 60, 2, 0) + gaussian::<T>(12, 60, 1) * T::of(0.2) + means;
        samples.row_mut(3).fill(T::of(0.5));
        samples.set_row(5, &samples.row(4).into_owned());
        let map = fit(any_strides(&samples), &labels)
            .expect("constant and duplicate features are welcome");
        let output = map(any_strides(&samples)).expect("it maps its own samples");
        assert!(output.iter().all(T::is_finite) && output.amax() > T::zero(), "the output is void");
        Self { fit, samples, labels, map, output, tolerance }
    }

    fn check(&self, rescaling: Rescaling) {
        self.layouts_change_nothing();
        self.a_sample_maps_as_in_a_batch();
        if let Rescaling::Power(power) = rescaling {
            self.units_only_scale_the_output(power);
        }
        self.each_mistake_has_its_error();
        self.degenerate_data_give_numbers_or_their_cause();
    }

    fn fit_and_map(&self, samples: Samples<'_, T>, labels: &[usize]) -> Result<DMatrix<T>, Error> {
        (self.fit)(samples, labels)?(samples)
    }

    fn layouts_change_nothing(&self) {
        let again = self.fit_and_map(any_strides(&self.samples), &self.labels);
        assert_eq!(again.as_ref(), Ok(&self.output), "a repeated fit differs");

        let nan = T::of(f64::NAN);
        let framed = self.samples.clone().insert_rows(0, 2, nan);
        let spaced = DMatrix::from_fn(24, 60, |row, at| match row % 2 {
            0 => self.samples[(row / 2, at)],
            _ => nan,
        });
        let by_rows = self.samples.transpose();
        for view in [
            framed.view_with_steps((2, 0), (12, 60), (0, 0)),
            spaced.view_with_steps((0, 0), (12, 60), (1, 0)),
            row_major(by_rows.as_slice(), 12, 60).expect("the entries fill the shape"),
        ] {
            let found = self.fit_and_map(view, &self.labels).expect("any strides are welcome");
            assert_close(&found, &self.output, self.tolerance / 100.0);
        }
    }

    fn a_sample_maps_as_in_a_batch(&self) {
        for order in [&[41][..], &[9, 2, 57]] {
            let found = (self.map)(any_strides(&self.samples.select_columns(order)));
            let expected = self.output.select_columns(order);
            assert_close(&found.expect("a few samples are welcome"), &expected, self.tolerance);
        }
    }

    fn units_only_scale_the_output(&self, power: i32) {
        for factor in [1e-6, 1e6].map(T::of) {
            let found = self.fit_and_map(any_strides(&(&self.samples * factor)), &self.labels);
            let found = found.expect("any scale is welcome").abs() / factor.powi(power);
            assert_close(&found, &self.output.abs(), self.tolerance);
        }
    }

    fn each_mistake_has_its_error(&self) {
        let refusal = |samples: &DMatrix<T>| {
            (self.fit)(any_strides(samples), &self.labels[..samples.ncols()]).err()
        };
        for empty in [DMatrix::zeros(12, 0), DMatrix::zeros(0, 60)] {
            let error = refusal(&empty);
            assert!(
                matches!(error, Some(Error::Input(InputError::Empty { .. }))),
                "empty: {error:?}"
            );
        }
        let error = (self.map)(any_strides(&self.samples.rows(0, 11).into_owned())).err();
        assert!(
            matches!(error, Some(Error::Input(InputError::Size { expected: 12, found: 11, .. }))),
            "too few features: {error:?}"
        );
        for bad in [f64::NAN, f64::INFINITY] {
            let mut holed = self.samples.clone();
            holed[(7, 30)] = T::of(bad);
            for error in [refusal(&holed), (self.map)(any_strides(&holed)).err()] {
                assert!(
                    matches!(
                        error,
                        Some(Error::Input(InputError::NonFinite { row: 7, column: 30, .. }))
                    ),
                    "{bad}: {error:?}"
                );
            }
        }
    }

    fn degenerate_data_give_numbers_or_their_cause(&self) {
        for (what, samples, labels) in [
            ("one sample", self.samples.columns(0, 1).into_owned(), &self.labels[..1]),
            ("one feature", self.samples.rows(0, 1).into_owned(), &self.labels[..]),
            ("one class", self.samples.clone(), &[0; 60][..]),
            ("constant", DMatrix::from_element(12, 60, T::of(2.0)), &self.labels[..]),
        ] {
            match self.fit_and_map(any_strides(&samples), labels) {
                Ok(output) => assert!(output.iter().all(T::is_finite), "{what}: NaN"),
                Err(Error::TooManyComponents { .. } | Error::NeedsRidge { .. }) => {}
                Err(error) => assert!(error.is_degenerate_data(), "{what}: {error:?}"),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use lowrank_core::{Input, check};

    use super::*;

    fn identity<T: Real>(samples: Samples<'_, T>) -> Result<Map<T>, Error> {
        check::data("the samples", Input::from(samples).view())?;
        Ok(mapping(samples.nrows(), |&rows, samples| {
            check::size("a sample's features", rows, samples.nrows())?;
            check::finite("the samples", Input::from(samples).view())?;
            Ok(samples.into_owned())
        }))
    }

    #[test]
    fn a_sound_estimator_passes() {
        check_estimator!(Rescaling::Power(1), |samples, _| identity(samples));
    }

    #[test]
    #[should_panic = "features are welcome"]
    fn one_that_always_fails_does_not() {
        check_estimator!(Rescaling::NoPromise, |_, _| Err(Error::NoVariance(0)));
    }

    #[test]
    #[should_panic = "one sample"]
    fn a_numerical_failure_on_degenerate_data_does_not() {
        check_estimator!(Rescaling::NoPromise, |samples, _| match samples.ncols() {
            1 => Err(Error::NotPositiveDefinite(12)),
            _ => identity(samples),
        });
    }
}
