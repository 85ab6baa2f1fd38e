//! What every method in the list has to do.

use eval::{Pick, SaltAndPepper};
use faceio::{Image, ImageSet, Sample};
use facesynth::{Pose, Studio};
use multiview::{Context, Error, Match, Method, Outcome, Recogniser, Trial, methods};

fn faces(subjects: usize, lights: usize) -> ImageSet {
    let poses = vec![Pose::new("left", -10.0), Pose::new("right", 10.0)];
    Studio { subjects, poses, lights, size: "18x16".parse().unwrap(), seed: 1 }.render()
}

pub fn trial() -> Trial {
    Trial::split(&faces(6, 12), Pick::First(8), 0).unwrap()
}

fn fit(method: &Method, train: &ImageSet) -> Result<Recogniser, Error> {
    method.fit(train, &Context::default())
}

fn best(model: &Recogniser, probes: &ImageSet) -> Vec<Match> {
    model.rank(probes, 1).unwrap().concat()
}

pub fn bytes(model: &Recogniser) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    model.save(&folder.path().join("model")).unwrap();
    std::fs::read(folder.path().join("model")).unwrap()
}

/// Fits are slow, so one test makes the two checks that can share them.
#[test]
fn every_method_fits_honestly_and_answers_steadily() {
    let noisy = |trial: Trial| trial.with_noise(SaltAndPepper { density: 0.02 }, 0).unwrap();
    let forged = Trial { probes: trial().probes.mirrored().select(&[9, 3, 30]), ..trial() };
    let (honest, forged) = (noisy(trial()), noisy(forged));
    for method in methods::ALL {
        let Outcome { accuracy, recogniser, .. } = honest.run(method, &Context::default()).unwrap();
        assert!(accuracy > 35.0, "{} is little better than chance", method.name);
        assert_answers_survive_saving_reordering_and_going_alone(&recogniser, &honest.probes);

        // The probes cannot influence a fit, and `dims` does so only where the method says it does.
        let saved = bytes(&recogniser);
        let is_the_same = |dims| {
            let context = Context { dims, ..Context::default() };
            bytes(&forged.run(method, &context).unwrap().recogniser) == saved
        };
        assert_eq!(is_the_same(Some(2)), !method.needs.takes_dims, "{}", method.name);
        assert!(!method.needs.takes_dims || is_the_same(None), "{}", method.name);
    }
}

fn assert_answers_survive_saving_reordering_and_going_alone(model: &Recogniser, probes: &ImageSet) {
    let (name, answers) = (model.method(), best(model, probes));
    assert_eq!(best(&Recogniser::read(&*bytes(model)).unwrap(), probes), answers, "{name}");
    for order in [&[17][..], &[40, 2, 21]] {
        for (found, &at) in best(model, &probes.select(order)).iter().zip(order) {
            assert_eq!(found.class, answers[at].class, "{name}");
            assert!((found.score - answers[at].score).abs() < 1e-3, "{name}");
        }
    }
}

#[test]
fn degenerate_sets_give_a_model_or_an_error_and_never_a_panic() {
    let train = trial().train;
    let filled = |value: f32| {
        let mut set = train.clone();
        set.images_mut().flatten().for_each(|pixel| *pixel = value);
        set
    };
    let refused =
        [train.select(&[]), train.select(&[0]), train.select(&[0, 1, 8, 9]), filled(f32::NAN)];
    let tiny = train.clone().resized("1x1".parse().unwrap());
    let awkward =
        [filled(0.0), filled(0.5), tiny, train.select(&[0, 8, 16, 24]), train.select(&[0, 16])];
    for method in methods::ALL {
        assert!(refused.iter().all(|set| fit(method, set).is_err()), "{}", method.name);
        for model in awkward.iter().filter_map(|set| fit(method, set).ok()) {
            let train = train.select(&[1, 17, 33]);
            assert!(
                best(&model, &train).iter().all(|found| found.score.is_finite()),
                "{}",
                method.name
            );
            assert!(model.rank(&filled(f32::INFINITY), 1).is_err());
        }
    }
}

#[test]
fn auto_tells_faces_from_surfaces_and_has_a_fallback() {
    let choice =
        |train: &ImageSet| fit(Method::named("auto").unwrap(), train).unwrap().summary().to_owned();
    assert!(choice(&trial().train).starts_with("chose layout, by cross-validation"));
    assert!(choice(&trial().train.select(&[0, 16, 32])).starts_with("chose layout, the fallback"));

    // Only the contrast of the grain tells these apart, and the layout ignores contrast.
    let size = "40x40".parse().unwrap();
    let surface = |at: usize| {
        let (grain, class) = (testkit::gaussian::<f32>(40, 40, at as u64), at % 3);
        let image = Image::from_fn(size, |y, x| 0.5 + 0.03 * (class + 1) as f32 * grain[(y, x)]);
        (image, Sample { class: class.to_string(), ..Sample::default() })
    };
    assert!(
        choice(&ImageSet::from_images(size, (0..30).map(surface))).starts_with("chose texture")
    );
}
