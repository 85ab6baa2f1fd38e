//! The rounds of each solver against their snapshots.

use rpca::{Lrr, Outliers, Pcp};
use testkit::plain::{Matrix, unit_columns};
use testkit::{Trajectory, assert_snapshot_near, gaussian, low_rank, sparse};

fn planted() -> Matrix {
    low_rank(40, 30, 2, 0)
}

#[test]
fn robust_pca_keeps_its_trajectories() {
    let with_entries = planted() + sparse(40, 30, 0.05, 10.0, 1);
    let mut with_columns = planted();
    with_columns.columns_mut(4, 2).copy_from(&gaussian(40, 2, 2));
    let cases = [
        ("entries", Pcp::default(), &with_entries),
        ("columns", Pcp { outliers: Outliers::Columns, ..Pcp::default() }, &with_columns),
        ("known_rank", Pcp { rank: Some(2), ..Pcp::default() }, &with_entries),
    ];
    for (name, settings, data) in cases {
        let mut trajectory = Trajectory::default();
        let parts = settings.run(data, None, trajectory.observer()).unwrap().converged().unwrap();
        trajectory.fingerprint("low rank", parts.low_rank());
        trajectory.fingerprint("sparse", parts.sparse());
        assert_snapshot_near!(name, trajectory);
    }
}

#[test]
fn completion_keeps_its_trajectories() {
    let observed = sparse(40, 30, 0.3, 1.0, 3).map(|draw| draw == 0.0);
    for (name, rank) in [("completion", None), ("completion_at_known_rank", Some(2))] {
        let (settings, mut trajectory) = (Pcp { rank, ..Pcp::completion() }, Trajectory::default());
        let run =
            settings.run(&planted(), Some(observed.as_view()), trajectory.observer()).unwrap();
        trajectory.fingerprint("low rank", run.converged().unwrap().low_rank());
        assert_snapshot_near!(name, trajectory);
    }
}

#[test]
fn lrr_keeps_its_trajectory() {
    let samples = unit_columns(planted() + gaussian::<f64>(40, 30, 4) * 0.3);
    let (settings, mut trajectory) = (Lrr { weight: 0.5, ..Lrr::default() }, Trajectory::default());
    let found = settings.run(&samples, trajectory.observer()).unwrap().converged().unwrap();
    trajectory.fingerprint("cleaned", &found.cleaned().unwrap());
    assert_snapshot_near!("lrr", trajectory);
}
