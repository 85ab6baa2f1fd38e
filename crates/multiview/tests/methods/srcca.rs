//! The two paths against each other, against plain CCA, and against their snapshots.

use eval::{Pick, SaltAndPepper};
use facesynth::{Pose, Studio};
use multiview::srcca::{SrccaModel, Weights};
use multiview::{Context, Method, Srcca, Trial};
use nalgebra::DMatrix;
use testkit::{assert_close, relative_error};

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
    let features = model.projection.transform(&trial().probes.pixels().map(f64::from)).unwrap();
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
        let lengths: Vec<f64> = model.projection.basis.column_iter().map(|w| w.norm()).collect();
        let products =
            geometry(&model).row(0).iter().take(6).map(|p| p * 100.0).collect::<Vec<_>>();
        let objective = model.report.unwrap().objective;
        insta::assert_snapshot!(
            name,
            format!("objective {objective:.2}\n{lengths:.2?}\n{products:.2?}")
        );
    }
}

#[test]
fn cleaning_helps_on_noisy_images() {
    let score = |name| trial().run(Method::named(name).unwrap(), &Context::default()).unwrap();
    let (cca, srcca) = (score("cca").accuracy, score("srcca").accuracy);
    assert!(cca < srcca && srcca < 100.0, "{cca} and {srcca}");
}
