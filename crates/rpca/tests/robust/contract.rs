//! `Pcp` keeps the contract of every estimator.

use rpca::{Outliers, Pcp};
use testkit::kit::Rescaling::{NoPromise, Power};
use testkit::kit::mapping;
use testkit::{check_estimator, low_rank, sparse};

#[test]
fn every_mode_passes_the_kit() {
    let usual = Pcp::default();
    for (rescaling, settings) in [
        (Power(1), usual),
        (NoPromise, Pcp { noise: 0.2, ..usual }),
        (NoPromise, Pcp { noise: 0.2, rank: Some(4), ..usual }),
        (NoPromise, Pcp { noise: 0.2, outliers: Outliers::Columns, ..usual }),
        (NoPromise, Pcp { noise: 0.2, rank: Some(4), ..Pcp::completion() }),
        (Power(1), Pcp::completion()),
    ] {
        check_estimator!(rescaling, |x, _| {
            Ok(mapping(settings.fit(x)?, |model, samples| Ok(model.split(samples)?.low_rank)))
        });
    }
}

#[test]
fn a_threaded_fit_repeats_exactly() {
    let data = low_rank::<f64>(500, 600, 5, 0) + sparse(500, 600, 0.05, 9.0, 1);
    let fit = || Pcp::default().fit(&data).unwrap();
    let (first, second) =
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().join(fit, fit);
    assert!(first == second);
}

#[cfg(feature = "serde")]
#[test]
fn a_fit_survives_saving() {
    let fitted = Pcp::default().fit(&low_rank::<f64>(20, 30, 2, 0)).unwrap();
    assert_eq!(fitted, serde_json::from_str(&serde_json::to_string(&fitted).unwrap()).unwrap());
}
