//! The rounds of FISTA and ADMM against their snapshots.

use lowrank_prox::{Admm, Fista, L1Norm, LeastSquares, Stopping};
use testkit::{Trajectory, assert_snapshot_near, gaussian};

#[test]
fn both_solvers_keep_their_trajectories() {
    let (design, targets) = (gaussian::<f64>(15, 25, 0), gaussian::<f64>(15, 2, 1));
    let (loss, penalty) =
        (LeastSquares::new(&design, &targets).unwrap(), L1Norm::new(1.5).unwrap());
    let stopping = Stopping { tolerance: 1e-12, max_rounds: 50 };
    for name in ["fista", "admm"] {
        let mut trajectory = Trajectory::default();
        let (start, observer) = (loss.origin(), trajectory.observer());
        let run = match name {
            "fista" => Fista { stopping }.run(&loss, &penalty, start, observer),
            _ => Admm { stopping, ..Admm::default() }.run(&loss, &penalty, start, observer),
        };
        trajectory.fingerprint("point", &run.unwrap().partial().point);
        assert_snapshot_near!(name, trajectory);
    }
}
