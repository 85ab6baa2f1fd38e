//! The rounds of SRRS, LRCS and CLRS against their snapshots.

use subspace::{Clrs, Lrcs, RhoSchedule, Srrs};
use testkit::{Trajectory, assert_snapshot_near};

use crate::low_rank::{samples, views};

#[test]
fn srrs_keeps_its_trajectory() {
    let ((x, labels), mut trajectory) = (samples((12, 18)), Trajectory::default());
    let settings = Srrs { dims: 3, supervision: 0.05, ..Srrs::default() };
    let model = settings.run(&x, &labels, trajectory.observer()).unwrap().converged().unwrap();
    trajectory.fingerprint("basis", &model.projection.basis);
    trajectory.fingerprint("cleaned", &model.cleaned);
    assert_snapshot_near!("srrs", trajectory);
}

/// The rounds at a smaller rho amplify rounding, so they are left out.
#[test]
fn lrcs_keeps_its_trajectory() {
    let ((x, _), mut trajectory) = (samples((12, 18)), Trajectory::default());
    let rho = RhoSchedule { first: 0.5, ..Lrcs::default().rho };
    let settings = Lrcs { dims: 3, error_weight: 0.3, rho, ..Lrcs::default() };
    let run = settings.run(&views(&x), trajectory.observer()).unwrap();
    trajectory.fingerprint("basis", &run.converged().unwrap().basis);
    assert_snapshot_near!("lrcs", trajectory);
}

/// These weights give each term a share in the objective.
#[test]
fn clrs_keeps_its_trajectory() {
    let ((x, labels), mut trajectory) = (samples((12, 18)), Trajectory::default());
    let rho = RhoSchedule { first: 1.0, ..Clrs::default().rho };
    let usual = Clrs::default();
    let settings = Clrs { dims: 3, weight: 0.5, fisher_weight: 0.1, rho, rounds: 30, ..usual };
    let run = settings.run(&views(&x), &labels, trajectory.observer()).unwrap();
    trajectory.fingerprint("basis", &run.converged().unwrap().basis);
    assert_snapshot_near!("clrs", trajectory);
}
