//! What every estimator promises: the check kit, repeatable fits, and fitted values that can be saved.

use coupled_dict::{Embedding, Error, Gcdl, Lasso, Paired, Real, Rivals};
use testkit::kit::Rescaling::NoPromise;
use testkit::kit::{Map, mapping};
use testkit::{check_estimator, gaussian};

/// The ridge keeps the codes unique where the samples have fewer directions than there are atoms.
const CODER: Lasso = Lasso { ridge: 0.01, ..Lasso::new(0.1) };

fn first<T: Real>(fitted: Result<[Embedding<T>; 2], Error>) -> Result<Map<T>, Error> {
    Ok(mapping(fitted?, |[first, _], samples| first.transform(samples)))
}

#[test]
fn scdl_and_cdl_keep_the_contract() {
    for usual in [Paired::scdl(), Paired::cdl()] {
        let settings = Paired { atoms: 4, coder: CODER, start_batches: 3, ..usual };
        check_estimator!(NoPromise, |x, _| first(settings.fit([x, x])));
    }
}

#[test]
fn gcdl_keeps_the_contract() {
    for rivals in [Rivals::Classes, Rivals::Samples] {
        let settings = Gcdl { atoms: 4, coder: CODER, rounds: 3, ..Gcdl::new(rivals) };
        check_estimator!(NoPromise, |x, labels| first(settings.fit([x, x], [labels; 2])));
    }
}

fn fitted() -> [Embedding; 2] {
    let (views, labels) = ([0, 1].map(|seed| gaussian(30, 1500, seed)), [0, 1, 2].repeat(500));
    let settings = Gcdl { atoms: 12, start_batches: 2, rounds: 1, ..Gcdl::new(Rivals::Classes) };
    settings.fit(views, [&labels; 2]).unwrap()
}

#[test]
fn a_threaded_fit_repeats_exactly() {
    let (first, second) =
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().join(fitted, fitted);
    assert!(first == second);
}

#[cfg(feature = "serde")]
#[test]
fn settings_and_fitted_values_survive_saving() {
    let saved = (Paired::cdl(), Gcdl::new(Rivals::Samples), fitted());
    assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&saved).unwrap()), Ok(saved));
}
