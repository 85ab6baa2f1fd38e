//! The rounds of each method, from its own start, against their snapshots.

use coupled_dict::{Embedding, Gcdl, Paired, Rivals, Stopping};
use testkit::{Trajectory, assert_snapshot_near};

use crate::coupling::{ATOMS, planted};

fn check(name: &str, mut trajectory: Trajectory, [first, second]: [Embedding; 2]) {
    trajectory.fingerprint("first dictionary", &first.dictionary);
    trajectory.fingerprint("second dictionary", &second.dictionary);
    trajectory.fingerprint("product of the maps", &(first.map.transpose() * second.map));
    assert_snapshot_near!(name, trajectory);
}

#[test]
fn scdl_and_cdl_keep_their_trajectories() {
    let (x, _) = planted(20, 2);
    for (name, usual) in [("scdl", Paired::scdl()), ("cdl", Paired::cdl())] {
        let stopping = Stopping { tolerance: 1e-12, max_rounds: 10 };
        let settings = Paired { atoms: ATOMS, start_batches: 3, stopping, ..usual };
        let mut trajectory = Trajectory::default();
        let found = settings.run(x.each_ref(), trajectory.observer()).unwrap().partial();
        check(name, trajectory, found);
    }
}

#[test]
fn gcdl_keeps_its_trajectories() {
    let (x, labels) = planted(20, 2);
    for (name, rivals) in [("gcdl1", Rivals::Classes), ("gcdl2", Rivals::Samples)] {
        let settings = Gcdl { atoms: ATOMS, ..Gcdl::new(rivals) };
        let mut trajectory = Trajectory::default();
        let run = settings.run(x.each_ref(), [&labels, &labels], trajectory.observer()).unwrap();
        check(name, trajectory, run.converged().unwrap());
    }
}
