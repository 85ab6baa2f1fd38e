//! The contract that all crates share.

use dict_learn::{
    Alternating, Coder, Descent, Error, Input, Lasso, Learned, Omp, Online, Real, Stop, Stream,
    Update, row_major, update_atoms,
};
use testkit::kit::Rescaling::{NoPromise, Power};
use testkit::kit::{Map, mapping};
use testkit::{assert_close, check_estimator, gaussian};

use crate::learning::UPDATES;

fn coding<T: Real>(learned: Learned<T>, coder: impl Coder<T> + 'static) -> Result<Map<T>, Error> {
    Ok(mapping(learned.dictionary, move |atoms, samples| {
        coder.code(atoms, Input::from(samples))?.rebuild(atoms)
    }))
}

#[test]
fn every_learner_passes_the_check_kit() {
    let (omp, lasso) = (Omp::by_count(2), Lasso::new(0.5));
    for update in UPDATES {
        let learner = Alternating { rounds: 3, ..Alternating::new(6, omp, update) };
        check_estimator!(Power(1), |x, _| coding(learner.fit(x)?, omp));
    }
    check_estimator!(Power(1), |x, _| coding(Online::new(6, omp).fit(x)?, omp));
    check_estimator!(NoPromise, |x, _| coding(Online::new(6, lasso).fit(x)?, lasso));
    let descent = Descent::new(lasso);
    check_estimator!(NoPromise, |x, _| coding(Online::new(6, descent).fit(x)?, descent));
}

#[test]
fn boxes_and_references_go_wherever_a_coder_goes() {
    let (samples, lasso) = (gaussian::<f64>(6, 40, 0), Lasso::new(0.2));
    let boxed: Box<dyn Coder<f64>> = Box::new(lasso);
    let borrowed: &dyn Coder<f64> = &lasso;
    let expected = Online::new(5, lasso).fit(&samples).unwrap();
    assert_eq!(Online::new(5, borrowed).fit(&samples).unwrap(), expected);
    assert_eq!(Online::new(5, &boxed).fit(&samples).unwrap(), expected);

    let (atoms, codes) = (&expected.dictionary, lasso.code(&expected.dictionary, &samples));
    assert_eq!(boxed.code(atoms, &samples), codes);
    assert_eq!(Coder::code(&borrowed, atoms, &samples), codes);
    assert!(Stream::new(atoms, 0).unwrap().feed(borrowed, &samples).is_ok());
    assert_eq!(
        Alternating::new(5, boxed, Update::Mod).fit(&samples),
        Alternating::new(5, lasso, Update::Mod).fit(&samples)
    );
}

#[test]
fn dictionaries_masks_and_moments_come_at_any_strides() {
    let (atoms, samples, coder) = (gaussian::<f64>(6, 9, 0), gaussian(6, 20, 1), Omp::by_count(2));
    let observed = gaussian::<f64>(6, 20, 2).map(|entry| entry < 1.0);
    let (atom_rows, mask_rows) = (atoms.transpose(), observed.transpose());
    let strided = row_major(atom_rows.as_slice(), 6, 9).unwrap();
    let codes = coder.code_masked(&atoms, &samples, &observed).unwrap();
    let mask = row_major(mask_rows.as_slice(), 6, 20).unwrap();
    assert_eq!(coder.code_masked(strided, &samples, mask).unwrap(), codes);
    assert_eq!(codes.rebuild(strided), codes.rebuild(&atoms));

    let dense = codes.to_dense();
    let (gram, cross) = (&dense * dense.transpose(), &samples * dense.transpose());
    let (mut expected, mut spaced) =
        (atoms.clone(), atoms.kronecker(&gaussian(2, 1, 0).map(|_: f64| 1.0)));
    update_atoms(&mut expected, &gram, &cross, 2).unwrap();
    update_atoms(spaced.rows_with_step_mut(0, 6, 1), &gram, &cross, 2).unwrap();
    assert_close(&spaced.rows_with_step(0, 6, 1).into_owned(), &expected, 1e-12);
}

#[test]
fn a_cancelled_learner_says_so() {
    let (samples, coder) = (gaussian::<f64>(6, 40, 0), Omp::by_count(2));
    let cancel = |_: &dict_learn::Progress<'_>| std::ops::ControlFlow::Break(());
    for run in [
        Alternating::new(5, coder, Update::KSvd).run(&samples, cancel).unwrap(),
        Online::new(5, coder).run(&samples, cancel).unwrap(),
    ] {
        assert_eq!((run.report().stop, run.report().rounds), (Stop::Cancelled, 1));
    }
}

#[test]
fn a_threaded_fit_repeats_exactly() {
    let samples = gaussian::<f64>(200, 900, 0);
    let fit = || Online { passes: 1, ..Online::new(60, Lasso::new(1.5)) }.fit(&samples).unwrap();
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
    let (samples, learner) = (gaussian::<f32>(6, 40, 0), Online::new(4, Descent::joint(0.1, 2)));
    let mut stream = Stream::seeded(4, &samples, 0).unwrap();
    check(stream.feed(Lasso::new(0.1), &samples).unwrap());
    check(stream);
    check(learner.fit(&samples).unwrap());
    check((learner, Alternating::new(4, Omp::by_error(0.1), Update::Mod)));
}
