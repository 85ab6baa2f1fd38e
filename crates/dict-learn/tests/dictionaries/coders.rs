//! The coders against their peers, their optimality conditions and planted supports.

use dict_learn::{Coder, Descent, Error, Lasso, Omp, Selection, Signs};
use lowrank_linalg::unit_columns;
use nalgebra::DMatrix;
use proptest::prelude::*;
use testkit::plain::Matrix;
use testkit::{assert_close, fixture, gaussian, matrix, seeded, sparse};

fn dense(coder: &dyn Coder<f64>, atoms: &Matrix, samples: &Matrix) -> Matrix {
    Coder::code(&coder, atoms, samples).unwrap().to_dense()
}

fn every_coder() -> [Box<dyn Coder<f64>>; 4] {
    let by_angle = Omp { selection: Selection::Correlation, ..Omp::by_count(3) };
    let descent = Descent { tolerance: 1e-11, ..Descent::new(Lasso::new(0.3)) };
    [Box::new(Omp::by_count(3)), Box::new(by_angle), Box::new(Lasso::new(0.3)), Box::new(descent)]
}

#[test]
fn each_coder_agrees_with_its_peer() {
    let peers = &fixture("peers")["codes"];
    let (atoms, samples) = (matrix(&peers["atoms"]), matrix(&peers["samples"]));
    let agrees = |name: &str, coder: &dyn Coder<f64>| {
        let error = (dense(coder, &atoms, &samples) - matrix(&peers[name])).amax();
        assert!(error < 1e-6, "{name}: {error}");
    };
    agrees("omp", &Omp::by_count(4));
    agrees("omp by error", &Omp::by_error(1.2));
    agrees("omp by correlation", &Omp { selection: Selection::Correlation, ..Omp::by_count(4) });
    agrees("omp in groups", &Omp { group_size: 3, ..Omp::by_count(4) });
    agrees("joint", &Descent { tolerance: 1e-10, ..Descent::joint(0.9, usize::MAX) });
    let plain = Lasso::new(0.3);
    for (name, lasso) in [
        ("lasso", plain),
        ("elastic net", Lasso { ridge: 0.2, ..plain }),
        ("non-negative", Lasso { signs: Signs::NonNegative, ..plain }),
    ] {
        agrees(name, &lasso);
        agrees(name, &Descent { tolerance: 1e-10, ..Descent::new(lasso) });
    }
    let observed = matrix(&peers["observed"]).map(|seen| seen > 0.0);
    let masked = Omp::by_count(3).code_masked(&atoms, &samples, &observed).unwrap();
    assert_close(&masked.to_dense(), &matrix(&peers["omp masked"]), 1e-9);
}

/// With a repeated atom, a zero one, and one that nearly repeats.
fn awkward_atoms(features: usize, count: usize, seed: u64) -> Matrix {
    let mut atoms = gaussian::<f64>(features, count, seed);
    atoms.set_column(1, &-atoms.column(0));
    atoms.column_mut(2).fill(0.0);
    atoms.set_column(3, &(atoms.column(3) * 1e-10 + atoms.column(4)));
    atoms
}

proptest! {
    #![proptest_config(seeded!(128))]

    #[test]
    fn lasso_codes_are_optimal_with_awkward_atoms(
        features in 1..30usize, count in 5..70usize, digits in -1.0..4.0f64, form in 0..4, seed: u64,
    ) {
        let (atoms, samples) = (awkward_atoms(features, count, seed), gaussian(features, 20, !seed));
        let signs = if form % 2 == 0 { Signs::Any } else { Signs::NonNegative };
        let lasso = Lasso { weight: 10f64.powf(-digits), ridge: f64::from(form / 2) * 0.1, signs };
        let mut found = vec![dense(&lasso, &atoms, &samples)];
        if digits < 1.0 {
            found.push(dense(&Descent { tolerance: 1e-9, ..Descent::new(lasso) }, &atoms, &samples));
        }
        for codes in found {
            let correlations = atoms.transpose() * (&samples - &atoms * &codes) - &codes * lasso.ridge;
            for (&code, &correlation) in codes.iter().zip(&correlations) {
                let size = if signs == Signs::Any { correlation.abs() } else { correlation };
                prop_assert!(size <= lasso.weight + 1e-7 && (signs == Signs::Any || code >= 0.0));
                prop_assert!(code == 0.0 || (correlation - lasso.weight * code.signum()).abs() <= 1e-7);
            }
        }
    }

    #[test]
    fn omp_leaves_a_residual_at_right_angles_at_any_scale(
        features in 1..30usize, count in 5..70usize, most in 1..90usize, power in -150..150, seed: u64,
    ) {
        let (atoms, samples) = (awkward_atoms(features, count, seed), gaussian(features, 9, !seed));
        let scale = 10f64.powi(power);
        let codes = dense(&Omp::by_count(most), &atoms, &(&samples * scale)) / scale;
        let correlations = atoms.transpose() * (&samples - &atoms * &codes);
        // The atom that nearly repeats is needed only where the others do not span the samples.
        let rounding = if count >= features + 3 { 1e-8 } else { 1e-8 + 1e-13 * codes.amax() };
        let is_complete = most >= features.min(count);
        for (&code, &correlation) in codes.iter().zip(&correlations) {
            prop_assert!(correlation.abs() < rounding || (code == 0.0 && !is_complete), "{correlation}");
        }
        prop_assert!(codes.column_iter().all(|code| code.iter().filter(|&&x| x != 0.0).count() <= most));
    }

    #[test]
    fn a_mask_is_the_same_as_dropping_rows(features in 2..30usize, count in 1..50usize, seed: u64) {
        let (atoms, mut samples) = (gaussian::<f64>(features + 4, count, seed), gaussian(features + 4, 3, !seed));
        let observed = DMatrix::from_fn(features + 4, 3, |row, _| row < features);
        samples.rows_mut(features, 4).fill(f64::NAN);
        for coder in &every_coder()[2..] {
            let found = coder.encode(atoms.as_view(), samples.as_view(), Some(observed.as_view()));
            let expected = coder.encode(atoms.rows(0, features), samples.rows(0, features), None);
            prop_assert!((found.unwrap().to_dense() - expected.unwrap().to_dense()).amax() < 1e-7);
        }
    }
}

#[test]
fn omp_recovers_planted_codes_whatever_the_atoms_norms() {
    let atoms =
        gaussian::<f64>(100, 150, 0).map_with_location(|_, at, x| x * 1.05f64.powi(at as i32));
    let norms =
        DMatrix::from_diagonal(&atoms.map(|x| x * x).row_sum_tr().map(|x| x.sqrt().recip()));
    let planted = norms * sparse(150, 300, 0.02, 1.0, 1);
    for selection in [Selection::LeastResidual, Selection::Correlation] {
        let coder = Omp { selection, ..Omp::by_error(1e-6) };
        assert_close(&dense(&coder, &atoms, &(&atoms * &planted)), &planted, 1e-8);
    }
    let (atoms, planted) =
        (unit_columns(atoms).cast::<f32>(), sparse(150, 50, 0.02, 1.0, 1).cast());
    let codes = Omp::by_count(12).code(&atoms, &(&atoms * &planted)).unwrap();
    assert_close(&codes.to_dense(), &planted, 1e-4);
    assert_close(&codes.rebuild(&atoms).unwrap(), &(&atoms * &planted), 1e-4);
}

#[test]
fn one_sample_codes_as_in_a_batch_and_zero_as_nothing() {
    let (atoms, mut samples) = (gaussian::<f64>(12, 200, 0), gaussian(12, 150, 1));
    samples.column_mut(7).fill(0.0);
    for coder in every_coder() {
        let batch = dense(&*coder, &atoms, &samples);
        let alone = dense(&*coder, &atoms, &samples.columns(140, 1).into_owned());
        assert_close(&alone, &batch.columns(140, 1).into_owned(), 1e-8);
        assert_eq!(batch.column(7).amax(), 0.0);
        assert_eq!(dense(&*coder, &atoms, &Matrix::zeros(12, 0)).shape(), (200, 0));
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let (atoms, mut holed) = (gaussian::<f64>(5, 4, 0), gaussian(5, 90, 1));
    holed[(3, 80)] = f64::NAN;
    for coder in every_coder() {
        let refusal = |atoms: &Matrix, samples: &Matrix| {
            coder.encode(atoms.as_view(), samples.as_view(), None).unwrap_err().to_string()
        };
        assert!(refusal(&atoms, &holed).contains("NaN at row 3, column 80"));
        assert!(refusal(&atoms, &gaussian(6, 2, 0)).contains("must be 5, but is 6"));
        assert!(refusal(&(&atoms * 1e-170), &(&atoms * 1e180)).contains("sample 0 are beyond"));
    }
    let all = DMatrix::from_element(5, 4, true);
    assert_eq!(
        Descent::joint(0.1, 2).code_masked(&atoms, &atoms, &all),
        Err(Error::MaskedGroups(2))
    );
}
