//! Extreme scales, large offsets, uneven atoms and many samples.

use dict_learn::{
    Alternating, Coder, Descent, Lasso, Omp, Online, Real, Signs, Stream, Update, unobserved,
};
use nalgebra::DMatrix;
use testkit::plain::{self, Matrix};
use testkit::{assert_close, gaussian, sparse};

use crate::learning::UPDATES;

fn code<T: Real>(coder: &dyn Coder<T>, atoms: &Matrix, samples: &Matrix) -> Matrix {
    Coder::code(&coder, atoms.map(T::of), samples.map(T::of)).unwrap().to_dense().map(T::as_f64)
}

/// Values that both precisions hold exactly.
fn single(matrix: Matrix) -> Matrix {
    matrix.map(|entry| f64::from(entry as f32))
}

#[test]
fn omp_meets_its_error_beside_a_large_offset() {
    let mut atoms = gaussian::<f64>(64, 128, 0);
    atoms.column_mut(0).fill(1.0);
    let atoms = single(plain::unit_columns(atoms));
    let samples = single(gaussian::<f64>(64, 40, 1).add_scalar(1000.0));
    let omp = Omp::by_error(1.0);
    let (found, expected) =
        (code::<f32>(&omp, &atoms, &samples), code::<f64>(&omp, &atoms, &samples));
    assert!((&samples - &atoms * &found).column_iter().all(|residual| residual.norm() <= 1.0));
    let count = |codes: &Matrix| codes.iter().filter(|&&value| value != 0.0).count();
    assert!(count(&found) <= count(&expected) + 20);
}

#[test]
fn omp_chooses_among_nearly_repeated_atoms_as_in_double_precision() {
    let twins = gaussian::<f64>(16, 14, 0).kronecker(&Matrix::from_element(1, 2, 1.0));
    let atoms = single(plain::unit_columns(twins + gaussian::<f64>(16, 28, 1) * 1e-3));
    let (samples, omp) = (single(gaussian(16, 300, 2)), Omp::by_count(2));
    let explained = |codes: Matrix| (&atoms * codes).map(|entry| entry * entry).row_sum();
    let found = explained(code::<f32>(&omp, &atoms, &samples));
    let expected = explained(code::<f64>(&omp, &atoms, &samples));
    assert!(found.component_div(&expected).min() > 0.995);
}

#[test]
fn uneven_atoms_reach_the_optimum_in_single_precision() {
    let uneven = |_, atom: usize, entry: f64| entry * 10f64.powf(atom as f64 / 6.5 - 3.0);
    let atoms = single(plain::unit_columns(gaussian(60, 40, 0)).map_with_location(uneven));
    let (samples, lasso) = (single(gaussian(60, 6, 1)), Lasso::new(1e-3));
    let cost = |codes: Matrix, group: usize| {
        let rows = (0..6).step_by(group).flat_map(|first| (0..40).map(move |atom| (atom, first)));
        let norm: f64 = rows.map(|corner| codes.view(corner, (1, group)).norm()).sum();
        (&samples - &atoms * codes).norm_squared() / 2.0 + 1e-3 * norm
    };
    let least = cost(plain::lasso(&samples, &atoms, 1e-3, 0.0), 1);
    for coder in [&lasso as &dyn Coder<f32>, &Descent::new(lasso)] {
        assert!(cost(code(coder, &atoms, &samples), 1) <= least * (1.0 + 1e-6));
    }
    let joint = Descent::joint(1e-3, 3);
    let (found, expected) =
        (code::<f32>(&joint, &atoms, &samples), code::<f64>(&joint, &atoms, &samples));
    assert!(cost(found, 3) <= cost(expected, 3) * (1.0 + 1e-6));
}

#[test]
fn joint_codes_follow_any_scale() {
    fn check<T: Real>(scale: f64) {
        let (identity, samples) = (plain::identity(5), gaussian::<f64>(5, 3, 0));
        let found = code::<T>(&Descent::joint(1.2 * scale, 3), &identity, &(&samples * scale));
        let expected = plain::shrink_columns(&samples.transpose(), 1.2).transpose();
        assert_close(&(found / scale), &expected, 1e-6);
    }
    [2e19, 1e-25].into_iter().for_each(check::<f32>);
    [1e155, 1e-170].into_iter().for_each(check::<f64>);
}

#[test]
fn the_active_set_methods_agree_with_descent() {
    let (atoms, samples) = (gaussian::<f64>(10, 25, 0), gaussian(10, 8, 1));
    for (group_size, ridge) in [(1, 0.0), (1, 0.3), (4, 0.0), (4, 0.3)] {
        for signs in [Signs::Any, Signs::NonNegative] {
            let problem = Lasso { weight: 0.4, ridge, signs };
            let descent = Descent { problem, group_size, tolerance: 1e-10, max_sweeps: usize::MAX };
            let found = code::<f64>(&Descent { max_sweeps: 0, ..descent }, &atoms, &samples);
            assert_close(&found, &code::<f64>(&descent, &atoms, &samples), 1e-5);
        }
    }
}

fn learn_each_way<T: Real>(samples: &Matrix, rounds: usize) -> Vec<Matrix> {
    let (samples, coder) = (samples.map(T::of), Omp::by_count(2));
    let batch = UPDATES
        .map(|update| Alternating { rounds, ..Alternating::new(8, coder, update) }.fit(&samples));
    let all =
        batch.into_iter().chain([Online { passes: rounds, ..Online::new(8, coder) }.fit(&samples)]);
    all.map(|learned| learned.unwrap().dictionary.map(T::as_f64)).collect()
}

#[test]
fn learners_ignore_the_samples_units() {
    fn check<T: Real>(power: i32) {
        let samples = gaussian::<f64>(6, 150, 0);
        let expected = learn_each_way::<T>(&samples, 2);
        for scale in [2f64.powi(power), 2f64.powi(-power)] {
            for (found, expected) in
                learn_each_way::<T>(&(&samples * scale), 2).iter().zip(&expected)
            {
                assert_close(&found.abs(), &expected.abs(), 2e-3);
            }
        }
    }
    check::<f32>(100);
    check::<f64>(600);
}

#[test]
fn atoms_that_share_an_offset_are_not_taken_for_duplicates() {
    let planted = gaussian::<f64>(12, 4, 0).add_scalar(100.0);
    let samples = Matrix::from_fn(12, 400, |row, at| planted[(row, at % 4)])
        + gaussian::<f64>(12, 400, 1) * 0.01;
    let learner = Alternating { rounds: 5, ..Alternating::new(4, Omp::by_count(1), Update::KSvd) };
    let learned = learner.run_from(samples.columns(0, 4), &samples, unobserved).unwrap().partial();
    assert_eq!(learned.reseeded, 0);
    assert_close(&learned.dictionary, &plain::unit_columns(planted), 2e-5);
}

#[test]
fn a_stream_follows_batches_of_any_scale_from_atoms_of_any_norm() {
    let planted = plain::unit_columns(gaussian(10, 4, 0));
    let start = (&planted + gaussian::<f64>(10, 4, 1) * 0.05)
        * Matrix::from_diagonal(&vec![1e-9, 1.0, 1e9, 1.0].into());
    let mut stream = Stream::<f32>::new(start.cast(), 0).unwrap();
    for (scale, seed) in [1e-25, 1.0, 1e25].into_iter().zip(2..) {
        let strengths = sparse(1, 200, 1.0, scale, seed);
        let batch =
            DMatrix::from_fn(10, 200, |row, at| (planted[(row, at % 4)] * strengths[at]) as f32);
        stream.feed(Omp::by_count(1), &batch).unwrap();
        assert_close(&stream.dictionary().map(f64::from), &planted, 1e-5);
    }
}
