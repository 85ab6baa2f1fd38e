//! Held-out correlations, permutation tests and scores on new samples.

use cca::{Cca, CrossValidation, Form, KernelCca, PermutationTest, RidgeSearch, SparseCca, Study};
use testkit::gaussian;
use testkit::plain::Matrix;

use crate::modes::pearson;

pub const RIDGED: Cca = Cca { components: Some(2), ridge: 0.1, standardise: true };

/// Noise, to whose every feature one shared cause adds this much.
pub fn related(features: [usize; 2], samples: usize, strength: f64, seed: u64) -> [Matrix; 2] {
    let cause = gaussian::<f64>(1, samples, 3 * seed);
    [0, 1].map(|at| {
        gaussian::<f64>(features[at], samples, 3 * seed + 1 + at as u64)
            .map_with_location(|_, sample, noise| noise + strength * cause[sample])
    })
}

/// Over the `seeds`, the share of first components with p <= 0.05, and their mean held-out correlation.
pub fn rates(form: &Form, seeds: u64, study: impl Fn(u64) -> Study<'static, f64>) -> (f64, f64) {
    let (mut rejected, mut held_out) = (0.0, 0.0);
    for seed in 0..seeds {
        let (study, test) = (study(seed), PermutationTest { permutations: 39, seed });
        let folds = CrossValidation { repeats: 1, ..CrossValidation::for_samples(study.samples()) };
        rejected += f64::from(test.p_values(form.clone(), &study).unwrap()[0] <= 0.05);
        held_out += folds.correlations(form.clone(), &study).unwrap()[0];
    }
    (rejected / seeds as f64, held_out / seeds as f64)
}

fn forms() -> [Form; 4] {
    let search = RidgeSearch { ridges: vec![0.01, 1.0, 100.0], ..RidgeSearch::new(1) };
    [RIDGED.into(), search.into(), SparseCca::new(1, [2.0; 2]).into(), KernelCca::new(1).into()]
}

#[test]
fn noise_is_rejected_at_the_tests_level_and_held_out_near_zero() {
    for form in forms() {
        let noise = |seed| Study::new(related([30, 30], 20, 0.0, seed)).unwrap();
        let (rejected, held_out) = rates(&form, 200, noise);
        assert!(
            (0.015..=0.09).contains(&rejected) && held_out.abs() < 0.06,
            "{form:?}: {rejected}, {held_out}"
        );
    }
}

#[test]
fn a_real_relation_is_found() {
    for form in forms() {
        let signal = |seed| Study::new(related([30, 30], 20, 1.0, seed)).unwrap();
        let (rejected, held_out) = rates(&form, 20, signal);
        assert!(rejected >= 0.9 && held_out > 0.6, "{form:?}: {rejected}, {held_out}");
    }
}

#[test]
fn later_components_and_a_third_view_are_tested() {
    let ([x, y], z) = (related([4, 4], 100, 1.0, 0), gaussian::<f64>(4, 100, 7));
    for views in [vec![&x, &y], vec![&z, &x, &y]] {
        let study = Study::new(views).unwrap();
        let p_values = PermutationTest::default().p_values(Cca::default(), &study).unwrap();
        assert!(p_values.len() == 4 && p_values.is_sorted(), "{p_values:?}");
        assert!(p_values[0] == 0.001 && p_values[1] > 0.05, "{p_values:?}");
    }
}

#[test]
fn a_strong_component_neither_hides_a_weak_one_nor_invents_one() {
    let large_ridge = Cca { ridge: 100.0, ..RIDGED };
    for form in [
        RIDGED.into(),
        large_ridge.into(),
        SparseCca::new(2, [3.0; 2]).into(),
        Form::from(KernelCca::new(2)),
    ] {
        let rate = |weak: f64, seeds: u64| {
            let is_found = |&seed: &u64| {
                let causes =
                    Matrix::from_diagonal(&vec![2.0, weak].into()) * gaussian::<f64>(2, 30, !seed);
                let view = |at| {
                    gaussian::<f64>(20, 2, 4 * seed + at) * &causes
                        + gaussian::<f64>(20, 30, 4 * seed + at + 2)
                };
                let (study, test) = (
                    Study::new([0, 1].map(view)).unwrap(),
                    PermutationTest { permutations: 19, seed },
                );
                test.p_values(form.clone(), &study).unwrap()[1] <= 0.05
            };
            (0..seeds).filter(is_found).count() as f64 / seeds as f64
        };
        // The other forms rightly find the strong cause again, in its square or in other features.
        let invented = if matches!(form, Form::Linear(_)) { rate(0.0, 100) } else { 0.0 };
        let found = rate(1.0, 20);
        assert!(invented <= 0.12 && found >= 0.8, "{form:?}: {invented}, {found}");
    }
}

#[test]
fn single_features_get_the_p_value_of_pearsons_test_and_ties_count() {
    let views = related([1, 1], 60, 0.4, 1);
    let exact = Cca::default().fit_views(&views).unwrap().significance().unwrap()[0].p_value;
    let test = PermutationTest { permutations: 5000, seed: 0 };
    let found = test.p_values(Cca::default(), &Study::new(&views).unwrap()).unwrap()[0];
    assert!(exact > 0.02 && (found - exact).abs() < 0.02, "{found} {exact}");
    // Of the 20 ways to place three ones among six, two fit perfectly.
    let halves = Matrix::from_fn(1, 6, |_, at| f64::from(at < 3));
    let tied = test.p_values(Cca::default(), &Study::new([&halves, &halves]).unwrap()).unwrap()[0];
    assert!((tied - 0.1).abs() < 0.015, "{tied}");
}

#[test]
fn the_held_out_correlation_foretells_the_score_on_new_samples() {
    let views = related([40, 40], 2150, 0.3, 0);
    let [x, y] = views.each_ref().map(|view| view.columns(0, 150));
    let [new_x, new_y] = views.each_ref().map(|view| view.columns_range(150..));
    let settings = Cca { ridge: 3.0, ..RIDGED };
    let model = settings.fit(x, y).unwrap();
    let score = model.score(new_x, new_y).unwrap()[0];
    let scores = [model.x().transform(new_x).unwrap(), model.y().transform(new_y).unwrap()];
    assert!((score - pearson(&scores[0], &scores[1])).abs() < 1e-12);
    assert!((model.score(new_x, -new_y).unwrap()[0] + score).abs() < 1e-12);
    assert!(model.score_views([new_x]).is_err() && model.score(x, new_y).is_err());
    let study = Study::new([x, y]).unwrap();
    let held_out = CrossValidation::for_samples(150).correlations(settings, &study).unwrap();
    assert!((held_out[0] - score).abs() < 0.08 && held_out[1].abs() < 0.2, "{held_out:?} {score}");
    assert!(model.correlations()[1] > 0.6);
}

#[test]
fn folds_cope_with_fewer_samples_than_the_whole_fit_has() {
    let held_out = |form: Form, features, samples| {
        let study =
            Study::new(related(features, samples, 0.0, 0).map(|it| it.cast::<f32>())).unwrap();
        CrossValidation::for_samples(samples).correlations(form, &study)
    };
    // Plain CCA fits all 20 samples, but not 16 of them.
    assert!(held_out(Cca::default().into(), [9, 9], 20).unwrap()[0].abs() < 0.6);
    assert_eq!(
        held_out(Cca { components: None, ..RIDGED }.into(), [30, 30], 20).unwrap().len(),
        15
    );
    assert!(held_out(RidgeSearch::new(1).into(), [30, 30], 9).is_ok());
    assert!(held_out(RIDGED.into(), [3, 3], 5).unwrap_err().to_string().contains("a third"));
}
