//! The two paths against each other, against plain CCA, and against their snapshots.

use eval::{Pick, SaltAndPepper};
use facesynth::{Pose, Studio};
use multiview::srcca::{Mirror, Mirrored, SrccaModel, Weights};
use multiview::{Context, Method, Srcca, Trial};
use nalgebra::DMatrix;
use testkit::kit::{Rescaling, mapping};
use testkit::{assert_close, check_estimator, gaussian, relative_error};

fn trial() -> Trial {
    let (poses, size) = (vec![Pose::new("front", 5.0)], "20x18".parse().unwrap());
    let faces = Studio { subjects: 10, lights: 12, poses, size, seed: 0 }.render();
    let trial = Trial::split(&faces, Pick::First(6), 0).unwrap();
    trial.with_noise(SaltAndPepper { density: 0.05 }, 0).unwrap()
}

fn fit(weights: Weights) -> SrccaModel {
    Srcca { weights, ridge: Some(2.0), dims: Some(8) }.fit(&trial().train).unwrap()
}

/// The products of the probes' features, which no sign or stacking changes. Their trace is 1.
fn geometry(model: &SrccaModel) -> DMatrix<f64> {
    let features = model.projection.transform(trial().probes.pixels().map(f64::from)).unwrap();
    features.transpose() * &features / features.norm_squared()
}

#[test]
fn the_closed_form_is_the_general_path_at_equal_weights() {
    let (closed, general) = (fit(Weights::Equal(1.0)), fit(Weights::Separate(1.0, 1.0)));
    assert_close(&geometry(&general), &geometry(&closed), 1e-5);
    for half in [0, 8] {
        let weights = general.projection.basis.columns(half, 8).abs();
        assert_close(&weights, &closed.projection.basis.abs(), 1e-4);
    }
}

#[test]
fn growing_weights_lead_to_cca() {
    let plain = geometry(&fit(Weights::Infinite));
    let gaps = [3.0, 6.0, 30.0]
        .map(|weight| relative_error(&geometry(&fit(Weights::Equal(weight))), &plain));
    assert!(gaps[0] > 0.1 && gaps[0] > gaps[1] && gaps[2] < 1e-5, "{gaps:?}");
    assert_close(&geometry(&fit(Weights::Separate(30.0, 50.0))), &plain, 1e-5);
}

#[test]
fn both_paths_match_their_snapshots() {
    for (name, weights) in
        [("closed", Weights::Equal(1.0)), ("general", Weights::Separate(1.0, 1.6))]
    {
        let model = fit(weights);
        let norms: Vec<f64> = model.projection.basis.column_iter().map(|w| w.norm()).collect();
        let products =
            geometry(&model).row(0).iter().take(6).map(|p| p * 100.0).collect::<Vec<_>>();
        let objective = model.report.unwrap().objective;
        insta::assert_snapshot!(
            name,
            format!("objective {objective:.2}\n{norms:.2?}\n{products:.2?}")
        );
    }
}

#[test]
fn any_permutation_can_be_the_mirror() {
    let (samples, labels) = (gaussian::<f64>(12, 30, 0), [0, 1, 2].repeat(10));
    let fit = |weights, mirror| {
        let settings = Srcca { weights, ridge: Some(2.0), dims: Some(3) };
        settings.fit(Mirrored::new(&samples, mirror, &labels)).map(|model| model.projection.basis)
    };
    // A rotation is not its own inverse.
    let rotation = Mirror::Permutation((1..12).chain([0]).collect());
    let general = fit(Weights::Separate(2.0, 2.0), rotation).unwrap();
    let closed = fit(Weights::Equal(2.0), Mirror::RowsOf(4)).unwrap();
    assert_close(&general.columns(3, 3).abs(), &closed.abs(), 1e-4);
    for mirror in [Mirror::RowsOf(0), Mirror::RowsOf(5), Mirror::Permutation(vec![3; 12])] {
        assert!(matches!(fit(Weights::Infinite, mirror), Err(lowrank_core::Error::Input(_))));
    }
}

#[test]
fn an_offset_changes_no_feature_of_plain_cca() {
    let (samples, labels) = (gaussian::<f64>(40, 30, 0), [0, 1, 2].repeat(10));
    let settings = Srcca { weights: Weights::Infinite, ridge: Some(0.0), dims: Some(20) };
    let features = |samples: DMatrix<f64>| {
        let model = settings.fit(Mirrored::new(&samples, Mirror::RowsOf(4), &labels)).unwrap();
        model.transform(&samples).unwrap().abs()
    };
    assert_close(&features(samples.add_scalar(2e6)), &features(samples), 1e-6);
}

#[test]
fn it_keeps_the_contract() {
    for weights in [Weights::Infinite, Weights::Equal(2.0)] {
        check_estimator!(Rescaling::Power(0), |x, labels| {
            let settings = Srcca { weights, ridge: None, dims: Some(2) };
            let model = settings.fit(Mirrored::new(x, Mirror::RowsOf(1), labels))?;
            Ok(mapping(model, |model, x| model.transform(x)))
        });
    }
}

#[test]
fn cleaning_helps_on_noisy_images() {
    let score = |name| trial().run(Method::named(name).unwrap(), &Context::default()).unwrap();
    let (cca, srcca) = (score("cca").accuracy, score("srcca").accuracy);
    assert!(cca < srcca && srcca < 100.0, "{cca} and {srcca}");
}

/// Whitening nearly all directions is ruinous, though a fold that whitens all of its own does well.
#[test]
fn a_folds_whole_rank_does_not_vouch_for_part_of_the_sets() {
    let (poses, size) = (vec![Pose::new("front", 5.0)], "28x24".parse().unwrap());
    let faces = Studio { subjects: 40, lights: 8, poses, size, seed: 0 }.render();
    for seed in 0..4 {
        let trial = Trial::split(&faces, Pick::Random(3), seed).unwrap();
        let trial = trial.with_noise(SaltAndPepper { density: 0.03 }, seed).unwrap();
        let accuracy = |settings: &[&str]| {
            let settings = Vec::from_iter(settings.iter().map(|text| text.parse().unwrap()));
            let context = Context { settings: &settings, ..Context::default() };
            trial.run(Method::named("cca").unwrap(), &context).unwrap().accuracy
        };
        let (chosen, ruinous) = (accuracy(&[]), accuracy(&["ridge=0", "dims=100"]));
        assert!(chosen > ruinous + 5.0, "{chosen} against {ruinous}");
    }
}
