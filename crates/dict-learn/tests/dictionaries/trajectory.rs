//! The rounds of each learner against their snapshots.

use dict_learn::{Alternating, Lasso, Online};
use testkit::plain::{Matrix, unit_columns};
use testkit::{Trajectory, assert_snapshot_near, gaussian, sparse};

use crate::learning::UPDATES;

const ATOMS: usize = 10;

fn samples() -> Matrix {
    let planted = unit_columns(gaussian(8, ATOMS, 0)) * sparse(ATOMS, 120, 0.25, 2.0, 1);
    planted + gaussian::<f64>(8, 120, 2) * 0.05
}

#[test]
fn each_update_keeps_its_trajectory() {
    for (name, update) in ["ksvd", "aksvd", "mod", "dual"].into_iter().zip(UPDATES) {
        let learner = Alternating { rounds: 8, ..Alternating::new(ATOMS, Lasso::new(0.2), update) };
        let mut trajectory = Trajectory::default();
        let learned = learner.run(&samples(), trajectory.observer()).unwrap().converged().unwrap();
        trajectory.fingerprint("dictionary", &learned.dictionary);
        assert_snapshot_near!(name, trajectory);
    }
}

#[test]
fn online_learning_keeps_its_trajectory() {
    let learner = Online { batch_size: 32, passes: 8, ..Online::new(ATOMS, Lasso::new(0.2)) };
    let mut trajectory = Trajectory::default();
    let learned = learner.run(&samples(), trajectory.observer()).unwrap().converged().unwrap();
    trajectory.fingerprint("dictionary", &learned.dictionary);
    assert_snapshot_near!("online", trajectory);
}
