//! The iteration is chaotic. So ten rounds are compared entry by entry, and the end is held to
//! invariants and to a band of accuracy.

use std::ops::ControlFlow;

use eval::Pick;
use faceio::ImageSet;
use facesynth::Studio;
use multiview::cslrjsr::{Orthonormalisation, Start};
use multiview::{Context, Cslrjsr, Method, Progress, Stop, Stopping, Trial, unobserved};
use nalgebra::DMatrix;
use testkit::kit::{Rescaling, mapping};
use testkit::plain::unit_columns;
use testkit::{
    Trajectory, assert_close, assert_orthonormal, assert_snapshot_near, check_estimator, fixture,
    gaussian, list, matrix, orthonormal,
};

fn ten_rounds_from(rho: f64) -> Cslrjsr {
    Cslrjsr {
        rho: multiview::RhoSchedule { first: rho, ..Cslrjsr::PAPER },
        stopping: Stopping { tolerance: 1e-5, max_rounds: 10 },
        ..Cslrjsr::default()
    }
}

fn trial() -> Trial {
    let faces = Studio { subjects: 12, lights: 12, ..Studio::default() }.render();
    Trial::split(&faces, Pick::Random(3), 0).unwrap()
}

fn views() -> Vec<DMatrix<f64>> {
    views_of(&trial().train)
}

fn views_of(train: &ImageSet) -> Vec<DMatrix<f64>> {
    train.views().members().iter().map(|view| train.select(view).pixels().map(f64::from)).collect()
}

#[test]
fn ten_rounds_agree_with_the_numpy_reference() {
    let oracle = fixture("cslrjsr");
    let views: Vec<_> = list(&oracle["views"]).map(matrix).collect();
    let dictionaries = list(&oracle["dictionaries"]).map(matrix).collect();
    let start = Start { projection: matrix(&oracle["projection"]), dictionaries };
    assert_eq!(list(&oracle["runs"]).count(), 2);
    for run in list(&oracle["runs"]) {
        let settings = ten_rounds_from(run["penalty"].as_f64().unwrap());
        let model = settings.run_from(&views, start.clone(), unobserved).unwrap().partial();
        // From the paper's rho, the last bit of the samples moves the reference itself by 1e-7.
        let tolerance = if settings.rho.first < 1.0 { 1e-5 } else { 1e-8 };
        assert_close(model.projection(), &matrix(&run["projection"]), tolerance);
    }
}

/// From the paper's rho `W` is still zero in round 10, so a second run starts from 100.
/// The start is given, because a drawn one depends on the signs that an SVD happens to return.
#[test]
fn ten_rounds_match_their_snapshots() {
    let views = views_of(&trial().train.resized("8x8".parse().unwrap()));
    let views: Vec<_> = views.into_iter().map(|view| unit_columns(view) * 3000.0).collect();
    let projection = orthonormal(64, 16, 0);
    let atoms = |view: &DMatrix<f64>| unit_columns(projection.transpose() * view.columns(0, 8));
    let start = Start { dictionaries: views.iter().map(atoms).collect(), projection };
    for (name, rho, orthonormalisation) in [
        ("paper", Cslrjsr::PAPER.first, Orthonormalisation::Qr),
        ("hundred", 100.0, Orthonormalisation::Qr),
        ("polar", 100.0, Orthonormalisation::Polar),
    ] {
        let mut trajectory = Trajectory::default();
        let settings = Cslrjsr { orthonormalisation, ..ten_rounds_from(rho) };
        let run = settings.run_from(&views, start.clone(), trajectory.observer());
        let model = run.unwrap().partial();
        let residuals = model.residuals();
        trajectory.note("residuals", [residuals.low_rank, residuals.joint, residuals.projection]);
        trajectory.fingerprint("projection", model.projection());
        assert_snapshot_near!(name, trajectory, 1e-4);
    }
}

#[test]
fn the_end_keeps_its_invariants() {
    for rho in [Cslrjsr::PAPER, Cslrjsr::QUICK] {
        let model = Cslrjsr { rho, dims: 30, ..Cslrjsr::default() }.fit(views()).unwrap();
        assert_orthonormal(model.projection(), 1e-8);
        for dictionary in model.dictionaries() {
            assert!(dictionary.column_iter().all(|atom| atom.norm() <= 1.0 + 1e-12));
        }
        assert!(model.residuals().largest() < 1e-5 && model.report().objective > 0.0);
    }
}

#[test]
fn the_sizes_follow_the_views_and_the_rank() {
    let sizes = |dims, views: u64| {
        let views = Vec::from_iter((0..views).map(|seed| gaussian::<f64>(100, 60, seed)));
        let settings = Cslrjsr { dims, ..ten_rounds_from(1.0) };
        let model = settings.run(&views, unobserved).unwrap().partial();
        (model.directions(), model.projection().ncols(), model.dictionaries()[0].ncols())
    };
    assert_eq!(
        [sizes(24, 1), sizes(24, 2), sizes(24, 3)],
        [(48, 24, 12), (48, 24, 12), (72, 24, 8)]
    );
    assert_eq!([sizes(200, 1), sizes(200, 3)], [(60, 54, 27), (100, 90, 30)]);
}

#[test]
fn on_a_small_set_every_start_beats_pca() {
    let faces = Studio { subjects: 14, ..Studio::default() }.render();
    let trial = Trial::split(&faces, Pick::Random(3), 0).unwrap();
    let accuracy = |name, seed| {
        let context = Context { seed, ..Context::default() };
        trial.run(Method::named(name).unwrap(), &context).unwrap().accuracy
    };
    let (plain, own) = (accuracy("pca", 0), [0, 1].map(|seed| accuracy("cslrjsr", seed)));
    assert!(own.iter().all(|&own| own > plain + 10.0), "{own:?} against {plain}");
}

#[test]
fn the_units_do_not_matter_and_the_seed_does() {
    let fit = |scale: f64, seed| {
        let views: Vec<_> = views().iter().map(|view| view * scale).collect();
        Cslrjsr { dims: 12, seed, ..Cslrjsr::default() }.fit(&views).unwrap()
    };
    let model = fit(1.0, 0);
    assert!([255.0, 1e-180, 1e180].iter().all(|&scale| fit(scale, 0) == model));
    assert!(fit(1.0, 1) != model);
}

#[test]
fn an_unfinished_run_cannot_pass_for_a_model() {
    let stop_at_three = |progress: &Progress<'_>| match progress.round {
        3 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let run = Cslrjsr::default().run(views(), stop_at_three).unwrap();
    assert_eq!((run.report().rounds, run.report().stop), (3, Stop::Cancelled));
    assert!(run.converged().is_err());
    assert!(matches!(ten_rounds_from(1.0).fit(views()), Err(lowrank_core::Error::Unfinished(_))));
}

#[test]
fn bad_views_are_refused_with_their_cause() {
    let good = gaussian::<f64>(12, 9, 0);
    let mut holed = good.clone();
    holed[(4, 2)] = f64::NAN;
    let alike = DMatrix::from_fn(12, 9, |row, _| row as f64);
    for (views, cause) in [
        (vec![], "the number of views must be at least 1"),
        (vec![good.clone(), holed], "Y holds NaN at row 4, column 2"),
        (vec![good.clone(), DMatrix::zeros(12, 0)], "Y is empty"),
        (vec![good.clone(), gaussian(11, 9, 0)], "Y must be 12x9, but is 11x9"),
        (vec![good, DMatrix::zeros(12, 9)], "Y is the same in all"),
        (vec![alike.clone(), alike], "the 18 given have rank 1"),
    ] {
        let message = Cslrjsr::default().fit(&views).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn it_keeps_the_contract() {
    let settings = Cslrjsr { rho: Cslrjsr::QUICK, ..Cslrjsr::default() };
    check_estimator!(Rescaling::NoPromise, |x, _| {
        Ok(mapping(settings.fit([x, x])?, |model, x| model.transform(x)))
    });
}

#[test]
fn awkward_views_still_fit() {
    let good = gaussian::<f64>(40, 30, 0);
    let repeated = good.select_columns(&[0, 0, 1, 1, 1, 2]).insert_column(3, 0.0);
    for views in [
        vec![good.clone()],
        vec![good.clone(), good.clone()],
        vec![good.clone(), repeated],
        vec![good, gaussian(40, 1, 1), gaussian(40, 90, 2)],
        vec![gaussian(40, 2, 0), gaussian(40, 1, 1)],
    ] {
        assert_orthonormal(Cslrjsr::default().fit(&views).unwrap().projection(), 1e-8);
    }
}

/// A matrix of these pixels squared would take 320 GB.
#[test]
fn long_samples_need_no_square_of_their_length() {
    let views = [gaussian::<f64>(200_000, 6, 0), gaussian(200_000, 6, 1)];
    assert_eq!(Cslrjsr::default().fit(&views).unwrap().projection().shape(), (200_000, 10));
}
