//! The contract that all crates share.

use cca::{
    Cca, CcaModel, Error, Input, KernelCca, Moments, Real, RidgeSearch, SparseCca, Stop, unobserved,
};
use testkit::kit::Rescaling::Power;
use testkit::kit::{Map, mapping, partner};
use testkit::{check_estimator, gaussian};

fn scoring<T: Real>(model: CcaModel<T>) -> Result<Map<T>, Error> {
    Ok(mapping(model, |model, samples| model.x().transform(samples)))
}

#[test]
fn every_form_passes_the_check_kit() {
    for ridge in [0.0, 0.5] {
        let settings = Cca { components: Some(2), ridge, ..Cca::default() };
        check_estimator!(Power(0), |x, labels| scoring(settings.fit(x, partner(labels))?));
        check_estimator!(Power(0), |x, labels| {
            scoring(settings.fit_moments(&Moments::of([Input::from(x), partner(labels).into()])?)?)
        });
    }
    check_estimator!(Power(0), |x, labels| scoring(
        RidgeSearch::new(1).fit(x, partner(labels))?.model
    ));
    check_estimator!(Power(0), |x, labels| scoring(
        SparseCca::new(1, [2.0, 1.5]).fit(x, partner(labels))?
    ));
    check_estimator!(Power(0), |x, labels| {
        let model = KernelCca::new(2).fit(x, partner(labels))?;
        Ok(mapping(model, |model, samples| model.x().transform(samples)))
    });
}

#[test]
fn a_direct_solver_runs_as_it_fits_and_reports_its_objective() {
    let (x, y) = (gaussian::<f64>(4, 60, 0), gaussian(3, 60, 1));
    let (run, model) =
        (Cca::default().run(&x, &y, unobserved).unwrap(), Cca::default().fit(&x, &y).unwrap());
    assert_eq!(run.report().stop, Stop::Completed);
    assert_eq!(run.report().objective, -model.objectives().iter().sum::<f64>());
    assert_eq!(run.converged(), Ok(model));
    let (kernel, search) = (KernelCca::new(1), RidgeSearch::new(1));
    assert_eq!(kernel.run(&x, &y, unobserved).unwrap().converged().ok(), kernel.fit(&x, &y).ok());
    assert_eq!(search.run(&x, &y, unobserved).unwrap().converged().ok(), search.fit(&x, &y).ok());
}

#[test]
fn a_threaded_fit_repeats_exactly() {
    let (x, y) = (gaussian::<f64>(100, 2000, 0), gaussian(80, 2000, 1));
    let fit = || Cca::default().fit(&x, &y).unwrap();
    let (first, second) =
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().join(fit, fit);
    assert!(first == second);
}

#[cfg(feature = "serde")]
#[test]
fn settings_and_fitted_values_survive_saving() {
    fn check<T: serde::Serialize + serde::de::DeserializeOwned + PartialEq>(value: T) {
        assert!(postcard::from_bytes::<T>(&postcard::to_stdvec(&value).unwrap()).unwrap() == value);
    }
    let (x, y) = (gaussian::<f32>(6, 40, 0), gaussian(5, 40, 1));
    check((Cca::default(), KernelCca::new(1), RidgeSearch::new(1), SparseCca::new(1, [2.0; 2])));
    check(Cca::default().fit(&x, &y).unwrap());
    check(KernelCca::new(1).fit(&x, &y).unwrap());
    check(RidgeSearch::new(1).fit(&x, &y).unwrap());
    check(Moments::of([&x, &y]).unwrap());
    let study = cca::Study::new([&x, &y]).unwrap().with_covariates(gaussian(2, 40, 2)).unwrap();
    check((cca::CrossValidation::for_samples(40), cca::PermutationTest::default()));
    for form in [Cca::default().into(), cca::Form::from(KernelCca::new(1))] {
        check((form.fit(&study).unwrap(), form));
    }
}
