//! SMBR against its specification and its optimality conditions, and both sparse classifiers.

use eval::Pick;
use facesynth::Studio;
use lowrank_core::{Error, Real};
use multiview::{Context, Method, Smbr, Stopping, Trial, unobserved};
use nalgebra::DMatrix;
use testkit::kit::{Map, Rescaling, Samples, mapping};
use testkit::plain::{Matrix, identity, inverse, shrink_columns, soft, unit_columns};
use testkit::{Trajectory, assert_close, assert_snapshot_near, check_estimator, gaussian};

/// Both views are made of atoms 2 and 7, and the second has one gross error.
fn planted() -> ([Matrix; 2], Matrix) {
    let x = [0, 1].map(|seed| unit_columns(gaussian(30, 40, seed)));
    let mut y = Matrix::from_columns(
        &x.each_ref().map(|atoms| atoms.column(2) * 0.8 - atoms.column(7) * 0.5),
    );
    y[(11, 1)] += 0.9;
    (x, y)
}

fn settings(max_rounds: usize) -> Smbr {
    Smbr {
        joint_weight: 0.05,
        error_weight: Some(0.04),
        stopping: Stopping { tolerance: 1e-9, max_rounds },
    }
}

#[test]
fn smbr_follows_its_specification() {
    let (x, y) = planted();
    let (mut g, mut e) = (Matrix::zeros(40, 2), &y * 0.0);
    let (mut w, mut a, mut u, mut b) = (g.clone(), g.clone(), e.clone(), e.clone());
    for _ in 0..6 {
        for (i, x) in x.iter().enumerate() {
            let right_side =
                x.transpose() * (y.column(i) - e.column(i)) + w.column(i) - a.column(i);
            g.set_column(i, &(inverse(x.transpose() * x + identity(40)) * right_side));
            e.set_column(i, &((y.column(i) - x * g.column(i) + u.column(i) - b.column(i)) / 2.0));
        }
        w = shrink_columns(&(&g + &a).transpose(), 0.05).transpose();
        u = soft(&(&e + &b), 0.04);
        a += &g - &w;
        b += &e - &u;
    }
    let found = settings(6).run(&x, &y, unobserved).unwrap().partial();
    assert_close(&found.codes, &w, 1e-10);
    assert_close(&found.errors, &u, 1e-10);
}

#[test]
fn smbr_keeps_its_trajectory() {
    let ((x, y), mut trajectory) = (planted(), Trajectory::default());
    let found = settings(60).run(&x, &y, trajectory.observer()).unwrap().partial();
    trajectory.fingerprint("codes", &found.codes);
    trajectory.fingerprint("errors", &found.errors);
    assert_snapshot_near!("smbr_rounds", trajectory);
}

#[test]
fn smbr_ends_at_the_optimum_with_the_planted_atoms_and_error() {
    let (x, y) = planted();
    let found = settings(5000).run(&x, &y, unobserved).unwrap().converged().unwrap();
    let rest = |i: usize| y.column(i) - &x[i] * found.codes.column(i) - found.errors.column(i);
    let correlations = Matrix::from_columns(&[0, 1].map(|i| x[i].transpose() * rest(i)));
    let stepped = shrink_columns(&(&found.codes + correlations).transpose(), 0.05).transpose();
    assert_close(&stepped, &found.codes, 1e-7);
    assert_eq!(
        (0..40).filter(|&atom| found.codes.row(atom).norm() > 0.1).collect::<Vec<_>>(),
        [2, 7]
    );
    assert_eq!(found.errors.iamax_full(), (11, 1));
}

#[test]
fn smbr_certifies_one_answer_in_any_units() {
    let (x, y) = planted();
    let fit = |of_atoms: f64, of_observations: f64| {
        let (joint_weight, error_weight) =
            (0.05 * of_atoms * of_observations, Some(0.04 * of_observations));
        let atoms = x.each_ref().map(|atoms| atoms * of_atoms);
        let settings = Smbr { joint_weight, error_weight, ..Smbr::default() };
        let run = settings.run(&atoms, &(&y * of_observations), unobserved).unwrap();
        assert!(run.report().gap.unwrap() < 1e-6);
        run.converged().unwrap().codes * of_atoms / of_observations
    };
    for (of_atoms, of_observations) in [(1.0, 1e-9), (1e4, 1.0), (1e-100, 1e120)] {
        assert_close(&fit(of_atoms, of_observations), &fit(1.0, 1.0), 1e-5);
    }
}

#[test]
fn smbr_sets_a_huge_error_aside_but_not_a_large_entry_that_an_atom_explains() {
    let (mut x, mut y) = planted();
    let settings = settings(5000);
    let usual = settings.fit(&x, &y).unwrap();
    y[(11, 1)] = 1e30;
    let found = settings.fit(&x, &y).unwrap();
    assert_close(&found.codes, &usual.codes, 1e-6);
    assert_eq!(found.errors[(11, 1)], 1e30);

    (x[1][(11, 5)], y[(11, 1)]) = (50.0, 50.0);
    let found = settings.fit(&x, &y).unwrap();
    assert!(found.codes[(5, 1)] > 0.9 && found.errors[(11, 1)] == 0.0);
}

/// The samples are the dictionary, and each new sample is coded by itself.
fn coding<T: Real>(atoms: Samples<'_, T>) -> Result<Map<T>, Error> {
    let settings = Smbr { joint_weight: 5.0, ..Smbr::default() };
    settings.fit([atoms], DMatrix::zeros(atoms.nrows(), 1))?;
    Ok(mapping(atoms.into_owned(), move |atoms, samples: Samples<'_, T>| {
        let mut codes = DMatrix::zeros(atoms.ncols(), samples.ncols());
        if samples.iter().any(|entry| !entry.is_finite()) {
            // All at once, so that the error has the sample's position.
            settings.fit(vec![atoms; samples.ncols()], samples)?;
        }
        for (at, sample) in samples.column_iter().enumerate() {
            codes.columns_mut(at, 1).copy_from(&settings.fit([atoms], sample)?.codes);
        }
        Ok(codes)
    }))
}

#[test]
fn smbr_keeps_the_contract() {
    check_estimator!(Rescaling::NoPromise, |x, _| coding(x));
}

#[test]
fn the_classifiers_match_their_snapshots_and_fusing_helps() {
    let faces =
        Studio { subjects: 12, lights: 8, size: "16x16".parse().unwrap(), ..Studio::default() }
            .render();
    let trial = Trial::split(&faces, Pick::First(2), 0).unwrap();
    let lines = ["src", "smbr", "mvda", "wpca"].map(|name| {
        let outcome = trial.run(Method::named(name).unwrap(), &Context::default()).unwrap();
        let fused = (0..12).map(|subject| {
            let probes = trial.probes.select(&[0, 7, 14].map(|at| 18 * subject + at));
            outcome.recogniser.rank_together(&probes, 1).unwrap()[0].class
                == probes.samples()[0].class
        });
        let (alone, fused) = (outcome.accuracy, eval::accuracy(fused));
        assert!(fused > alone, "{name}: {fused} and {alone}");
        let best = outcome.matches.iter().step_by(40).map(|it| format!(" {:.5}", it[0].score));
        format!("{name}: accuracy {alone:.3} fused {fused:.3} scores{}", String::from_iter(best))
    });
    assert_snapshot_near!("classifiers", lines.join("\n"), 1e-3);
}
