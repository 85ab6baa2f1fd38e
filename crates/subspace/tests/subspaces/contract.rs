//! What every estimator promises: the check kit, repeatable fits, and fitted values that can be saved.

use subspace::{Clrs, Error, Lda, Lpp, Lrcs, Mvda, Pca, Projection, Real, Srrs, Wccn};
use testkit::kit::Rescaling::{NoPromise, Power};
use testkit::kit::{Map, mapping};
use testkit::{check_estimator, gaussian};

fn projecting<T: Real>(fitted: Result<Projection<T>, Error>) -> Result<Map<T>, Error> {
    Ok(mapping(fitted?, |projection, samples| projection.transform(samples)))
}

#[test]
fn the_closed_forms_keep_the_contract() {
    check_estimator!(Power(1), |x, _| projecting(Pca { dims: 4 }.fit(x)));
    check_estimator!(Power(0), |x, _| projecting(Pca { dims: 4 }.fit_whitened(x)));
    check_estimator!(Power(1), |x, labels| projecting(Lda::default().fit(x, labels)));
    check_estimator!(Power(1), |x, _| {
        projecting(Lpp { dims: 3, principal: 6, neighbours: 5 }.fit(x))
    });
    check_estimator!(Power(1), |x, labels| projecting(Wccn { ridge: 0.1 }.fit(x, labels)));
    check_estimator!(Power(1), |x, labels| {
        projecting(Mvda::default().fit([x, x], &labels.repeat(2)).map(|mut views| views.remove(0)))
    });
}

#[test]
fn srrs_keeps_the_contract() {
    check_estimator!(Power(1), |x, labels| {
        Ok(mapping(Srrs { dims: 3, ..Srrs::default() }.fit(x, labels)?, |it, x| it.transform(x)))
    });
}

/// The iteration can turn the rounding of `f32` into another projection. The audit changes the
/// units by powers of two, which round nothing.
#[test]
fn lrcs_keeps_the_contract() {
    check_estimator!(NoPromise, |x, _| projecting(Lrcs { dims: 3, ..Lrcs::default() }.fit([x, x])));
}

#[test]
fn clrs_keeps_the_contract() {
    check_estimator!(Power(1), |x, labels| {
        projecting(Clrs { dims: 3, ..Clrs::default() }.fit([x, x], &labels.repeat(2)))
    });
}

#[test]
fn a_threaded_fit_repeats_exactly() {
    let (x, labels) = (gaussian::<f64>(60, 3000, 0), [0, 1, 2].repeat(1000));
    let clrs = Clrs { dims: 5, rounds: 2, ..Clrs::default() };
    let fit = || {
        let views = [x.columns(0, 1500), x.columns(1500, 1500)];
        (Lda::default().fit(&x, &labels).unwrap(), clrs.fit(views, &labels).unwrap())
    };
    let (first, second) =
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().join(fit, fit);
    assert!(first == second);
}

#[cfg(feature = "serde")]
#[test]
fn settings_and_fitted_values_survive_saving() {
    let settings = (Srrs::default(), Lrcs::default(), Clrs::default(), Lpp::default());
    let saved = (settings, settings.0.fit(gaussian::<f32>(6, 12, 0), &[0, 1].repeat(6)).unwrap());
    assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&saved).unwrap()), Ok(saved));
}
