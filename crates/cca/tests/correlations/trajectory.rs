//! The rounds of sparse CCA against their snapshot.

use cca::SparseCca;
use testkit::{Trajectory, assert_snapshot_near, gaussian};

#[test]
fn sparse_cca_keeps_its_trajectory() {
    let shared = gaussian::<f64>(2, 40, 0);
    let [x, y] = [9, 7].map(|features| {
        let seed = features as u64;
        gaussian::<f64>(features, 2, seed) * &shared + gaussian::<f64>(features, 40, !seed)
    });
    let mut trajectory = Trajectory::default();
    let run = SparseCca::new(2, [1.8, 1.6]).run(&x, &y, trajectory.observer()).unwrap();
    let model = run.converged().unwrap();
    trajectory.note("correlations", model.correlations().iter().copied());
    model.views().for_each(|view| trajectory.fingerprint("weights", &view.basis));
    assert_snapshot_near!("sparse", trajectory);
}
