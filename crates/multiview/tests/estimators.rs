//! The numerical crates' estimators, through the one check kit.

#![cfg(test)]

use std::fmt::Display;

use cca::{Cca, KernelCca, Moments, RidgeSearch, SparseCca};
use coupled_dict::{Gcdl, Paired, Rivals};
use dict_learn::{Alternating, Coder, Lasso, Learned, Omp, Online, Update};
use lowrank_linalg::Projection;
use nalgebra::DMatrixView;
use rpca::{Lrr, Outliers, Pcp, unobserved};
use subspace::{Clrs, Lda, Lpp, Lrcs, Mvda, Pca, Srrs, Wccn};
use testkit::kit::Rescaling::{NoPromise, Power};
use testkit::kit::{Map, check_estimator};
use testkit::plain::Matrix;

fn mapping<Model: 'static, E: Display>(
    fitted: Result<Model, impl Display>,
    map: impl Fn(&Model, DMatrixView<'_, f64>) -> Result<Matrix, E> + 'static,
) -> Result<Map, String> {
    let model = fitted.map_err(|error| error.to_string())?;
    Ok(Box::new(move |samples| map(&model, samples).map_err(|error| error.to_string())))
}

fn projecting(fitted: Result<Projection<f64>, impl Display>) -> Result<Map, String> {
    mapping(fitted, |projection, samples| projection.transform(samples))
}

/// A second view that shows the classes, through noise.
fn partner(labels: &[usize]) -> Matrix {
    testkit::gaussian::<f64>(4, 3, 8).select_columns(labels)
        + testkit::gaussian::<f64>(4, labels.len(), 9) * 0.3
}

#[test]
fn projections() {
    check_estimator(Power(1), |x, _| projecting(Pca { dims: 4 }.fit(x)));
    check_estimator(Power(0), |x, _| projecting(Pca { dims: 4 }.fit_whitened(x)));
    check_estimator(Power(1), |x, labels| projecting(Lda::default().fit(x, labels)));
    check_estimator(NoPromise, |x, _| {
        projecting(Lpp { dims: 3, principal: 6, neighbours: 5 }.fit(x))
    });
    check_estimator(NoPromise, |x, labels| projecting(Wccn { ridge: 0.1 }.fit(x, labels)));
    check_estimator(NoPromise, |x, labels| {
        projecting(Mvda::default().fit([x, x], &labels.repeat(2)).map(|mut views| views.remove(0)))
    });
}

#[test]
fn low_rank_subspaces() {
    check_estimator(NoPromise, |x, _| {
        let run = Lrr::default().run(x, unobserved).and_then(|run| run.partial().cleaned());
        projecting(Pca { dims: 2 }.fit(&run.map_err(|error| error.to_string())?))
    });
    check_estimator(NoPromise, |x, labels| {
        let run = Srrs { dims: 3, ..Srrs::default() }.run(x, labels, unobserved);
        projecting(run.map(|run| run.partial().projection))
    });
    check_estimator(NoPromise, |x, _| {
        projecting(
            Lrcs { dims: 3, ..Lrcs::default() }.run([x, x], unobserved).map(|run| run.partial()),
        )
    });
    check_estimator(NoPromise, |x, labels| {
        let run = Clrs { dims: 3, ..Clrs::default() }.run([x, x], &labels.repeat(2), unobserved);
        projecting(run.map(|run| run.partial()))
    });
}

#[test]
fn coupled_dictionaries() {
    fn embedding(
        run: Result<coupled_dict::Run<[coupled_dict::Embedding; 2]>, coupled_dict::Error>,
    ) -> Result<Map, String> {
        mapping(run.map(|run| run.partial()), |[first, _], samples| {
            first.embed(&samples.into_owned())
        })
    }
    let views = |x: DMatrixView<'_, f64>| [x.into_owned(), x.map(f64::tanh)];
    for settings in [Paired::scdl(), Paired::cdl()] {
        check_estimator(NoPromise, |x, _| {
            embedding(Paired { atoms: 6, ..settings }.run(views(x).each_ref(), unobserved))
        });
    }
    for rivals in [Rivals::Classes, Rivals::Samples] {
        check_estimator(NoPromise, |x, labels| {
            embedding(Gcdl { atoms: 6, ..Gcdl::new(rivals) }.run(
                views(x).each_ref(),
                [labels; 2],
                unobserved,
            ))
        });
    }
}

#[test]
fn threads_do_not_change_a_fit_from_run_to_run() {
    let planted =
        testkit::low_rank::<f64>(500, 600, 5, 0) + testkit::sparse(500, 600, 0.05, 9.0, 1);
    let fit = || {
        let learner = Online { passes: 1, ..Online::new(40, Lasso::new(5.0)) };
        let pairs = Cca::default().fit(planted.rows(0, 200), planted.rows(200, 200));
        (Pcp::default().fit(&planted).unwrap(), learner.fit(&planted).unwrap(), pairs.unwrap())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let (first, second) = pool.join(fit, fit);
    assert!(first == second);
}

#[test]
fn correlations() {
    let first = |model: cca::CcaModel<f64>| model.x().clone();
    for ridge in [0.0, 0.5] {
        let settings = Cca { components: Some(2), ridge };
        check_estimator(Power(0), |x, labels| {
            projecting(settings.fit(x, &partner(labels)).map(first))
        });
        check_estimator(Power(0), |x, labels| {
            let moments = Moments::of([x, partner(labels).as_view()]);
            projecting(moments.and_then(|moments| settings.fit_moments(&moments)).map(first))
        });
    }
    check_estimator(Power(0), |x, labels| {
        projecting(RidgeSearch::new(1).fit(x, &partner(labels)).map(|choice| first(choice.model)))
    });
    check_estimator(Power(0), |x, labels| {
        projecting(SparseCca::new(1, [2.0, 1.5]).fit(x, &partner(labels)).map(first))
    });
    check_estimator(Power(0), |x, labels| {
        mapping(KernelCca::new(2).fit(x, &partner(labels)), |model, samples| {
            model.x().transform(samples)
        })
    });
}

#[test]
fn decompositions() {
    let usual = Pcp::default();
    for (rescaling, settings) in [
        (NoPromise, Pcp { noise: 0.2, ..usual }),
        (NoPromise, Pcp { noise: 0.2, rank: Some(4), ..usual }),
        (NoPromise, Pcp { noise: 0.2, outliers: Outliers::Columns, ..usual }),
        (Power(1), Pcp::completion()),
    ] {
        check_estimator(rescaling, |x, _| {
            mapping(settings.fit(x), |model, samples| {
                model.split(samples).map(|parts| parts.low_rank)
            })
        });
    }
}

#[test]
fn dictionaries() {
    fn coding(
        learned: Result<Learned<f64>, dict_learn::Error>,
        coder: impl Coder<f64> + 'static,
    ) -> Result<Map, String> {
        mapping(learned, move |own, samples| {
            coder.code(&own.dictionary, samples)?.rebuild(&own.dictionary)
        })
    }
    let (omp, lasso) = (Omp::by_count(2), Lasso::new(0.5));
    for update in [Update::KSvd, Update::ApproximateKSvd, Update::Mod, Update::LagrangeDual] {
        let learner = Alternating { rounds: 3, ..Alternating::new(6, omp, update) };
        check_estimator(Power(1), |x, _| coding(learner.fit(x), omp));
    }
    check_estimator(NoPromise, |x, _| coding(Online::new(6, lasso).fit(x), lasso));
}

#[cfg(feature = "serde")]
#[test]
fn fitted_values_survive_saving() {
    fn check<T: serde::Serialize + serde::de::DeserializeOwned + PartialEq>(value: T) {
        assert!(postcard::from_bytes::<T>(&postcard::to_stdvec(&value).unwrap()).unwrap() == value);
    }
    let (x, y) = (testkit::gaussian::<f64>(6, 40, 0), testkit::gaussian(5, 40, 1));
    let mut stream = dict_learn::Stream::seeded(4, &x, 0).unwrap();
    check(stream.feed(&Lasso::new(0.1), &x).unwrap());
    check(stream);
    check(Pcp::default().fit(&x).unwrap());
    check(Cca::default().fit(&x, &y).unwrap());
    check(KernelCca::new(1).fit(&x, &y).unwrap());
    check(Moments::of([&x, &y]).unwrap());
}
