//! Strides, pointers, threads and saving.

#![allow(clippy::needless_borrows_for_generic_args, reason = "references are under test")]

use lowrank_prox::*;
use rayon::prelude::*;
use testkit::kit::{Rescaling, mapping};
use testkit::plain::Matrix;
use testkit::{assert_close, check_estimator, gaussian};

#[test]
fn strided_and_row_major_views_give_the_same_answers() {
    let whole = gaussian::<f64>(12, 5, 0);
    let spaced = whole.rows_with_step(0, 6, 1);
    let (plain, by_rows) = (spaced.into_owned(), spaced.transpose());
    let by_rows = row_major(by_rows.as_slice(), 6, 5).unwrap();
    let operators: [Box<dyn Prox<f64>>; 3] = [
        Box::new(L1Norm::new(0.5).unwrap()),
        Box::new(MaxRank(2)),
        Box::new(Simplex::new(1.0).unwrap()),
    ];
    for operator in operators {
        let expected = operator.prox(&plain, 1.0).unwrap();
        assert_eq!(operator.prox(&spaced, 1.0).unwrap(), expected);
        assert_eq!(operator.value(by_rows), operator.value(&plain));
        let mut frame = Matrix::zeros(12, 5);
        operator.prox_into(by_rows, 1.0, frame.rows_with_step_mut(1, 6, 1)).unwrap();
        assert_eq!(frame.rows_with_step(1, 6, 1), expected);
    }
}

#[test]
fn both_solvers_keep_the_estimators_contract() {
    fn coder<T: Real>(atoms: Input<'_, T>, by_fista: bool) -> Result<testkit::kit::Map<T>, Error> {
        LeastSquares::new(atoms.view(), atoms.view())?;
        let atoms = atoms.view().columns(0, atoms.view().ncols().min(5)).into_owned();
        Ok(mapping(atoms, move |atoms, samples| {
            let (loss, penalty) =
                (LeastSquares::new(atoms, samples)?, ElasticNet::new(T::one(), T::one())?);
            Ok(match by_fista {
                true => Fista::default().solve(&loss, &penalty, loss.origin())?.point,
                false => Admm::default().solve(&loss, &penalty, loss.origin())?.point,
            })
        }))
    }
    for by_fista in [true, false] {
        check_estimator!(Rescaling::NoPromise, |samples, _| coder(samples.into(), by_fista));
    }
}

#[test]
fn boxes_and_references_go_wherever_an_operator_goes() -> Result<(), Error> {
    let (design, targets) = (gaussian::<f64>(12, 6, 0), gaussian(12, 2, 1));
    let (loss, l1, nuclear) =
        (LeastSquares::new(&design, &targets)?, L1Norm::new(1.0)?, Nuclear::new(1.0)?);
    let boxed: Box<dyn Prox<f64>> = Box::new(nuclear);
    let object: &dyn Prox<f64> = &l1;
    let owned = SeparableSum::default().then(2, l1).then(2, nuclear).then(2, Scaled::new(2.0, l1)?);
    let expected = Fista::default().solve(&loss, &owned, loss.origin())?;
    assert!(expected.report.gap.is_some());

    let by_reference =
        SeparableSum::default().then(2, &l1).then(2, &nuclear).then(2, Scaled::new(2.0, &l1)?);
    let by_object =
        SeparableSum::default().then(2, object).then(2, &boxed).then(2, Scaled::new(2.0, object)?);
    let smooth: Box<dyn Smooth<f64>> = Box::new(&loss);
    let penalties: [Box<dyn Prox<f64>>; 2] = [Box::new(by_reference), Box::new(by_object)];
    for penalty in &penalties {
        assert_eq!(Fista::default().solve(&smooth, penalty, loss.origin())?, expected);
        let by_admm = Admm::default().solve(&&loss, penalty.as_ref(), loss.origin())?;
        assert_close(&by_admm.point, &expected.point, 1e-6);
    }
    assert_eq!(OnSingularValues(object).value(&design), boxed.value(&design));
    drop(penalties);
    assert_eq!(Conjugate(boxed).prox(&design, 1.0), Conjugate(nuclear).prox(&design, 1.0));
    Ok(())
}

/// The factorisation is large enough to use the pool, whose threads then steal other solves.
#[test]
fn parallel_solves_share_a_fresh_loss_and_repeat_exactly() {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        let (design, targets) = (gaussian::<f64>(3000, 60, 0), gaussian(3000, 1, 1));
        let (admm, l1) = (Admm::default(), L1Norm::new(5.0).unwrap());
        let trial = |_| {
            let loss = LeastSquares::new(&design, &targets).unwrap();
            let solve = |_| admm.solve(&loss, &l1, loss.origin()).unwrap();
            pool.install(|| (0..32).into_par_iter().map(solve).collect::<Vec<_>>())
        };
        sender.send(Vec::from_iter((0..12).flat_map(trial)))
    });
    let found = receiver.recv_timeout(std::time::Duration::from_secs(300)).expect("no deadlock");
    assert!(found.iter().all(|each| each == &found[0]));
}

#[cfg(feature = "serde")]
#[test]
fn settings_and_answers_survive_saving() {
    let design = gaussian::<f64>(6, 4, 0);
    let loss = LeastSquares::new(&design, &design).unwrap();
    let admm = Admm { rho: Some(2.0), ..Default::default() };
    let found = admm.solve(&loss, &L1Norm::new(1.0).unwrap(), loss.origin()).unwrap();
    let saved = (Fista::default(), admm, found);
    let text = serde_json::to_string(&saved).unwrap();
    assert_eq!(serde_json::from_str::<(Fista, Admm, Solution<f64>)>(&text).unwrap(), saved);
}
