//! Enrolling, and strangers.

use eval::Pick;
use faceio::ImageSet;
use facesynth::{Pose, Studio};
use multiview::{Context, Error, Method, Recogniser, Trial};

pub fn studio(subjects: usize) -> Studio {
    let poses = vec![Pose::new("left", -12.0), Pose::new("right", 12.0)];
    Studio { subjects, poses, lights: 6, ..Studio::default() }
}

fn subjects(set: &ImageSet, numbers: std::ops::RangeInclusive<usize>) -> ImageSet {
    set.filter(|sample| numbers.contains(&sample.class[1..].parse().unwrap()))
}

fn accuracy(model: &Recogniser, probes: &ImageSet) -> f64 {
    let best = model.rank(probes, 1).unwrap().concat();
    eval::accuracy(best.iter().zip(probes.samples()).map(|(best, probe)| best.class == probe.class))
}

#[test]
fn classes_enrolled_later_are_recognised_as_well_and_can_leave() {
    let Trial { train, probes, .. } =
        Trial::split(&studio(24).render(), Pick::First(2), 0).unwrap();
    let auto = Method::named("auto").unwrap();
    let trained = auto.fit(&subjects(&train, 1..=12), &Context::default()).unwrap();
    let mut model = trained.clone();
    model.enroll(&subjects(&train, 13..=24)).unwrap();
    let [old, new] = [1..=12, 13..=24].map(|numbers| accuracy(&model, &subjects(&probes, numbers)));
    assert!(old > 90.0 && new > old - 5.0, "{old} and {new}");
    assert!(model.classes().all(|(_, images)| images == 4));

    (13..=24).for_each(|number| model.remove(&format!("s{number}")).unwrap());
    assert!(model == trained);
    assert!(matches!(model.remove("s13"), Err(Error::UnknownClass(_))));
}

#[test]
fn few_strangers_pass_the_threshold_and_most_members_do() {
    let faces = studio(70).render();
    let Trial { train, probes, .. } =
        Trial::split(&subjects(&faces, 1..=30), Pick::First(3), 0).unwrap();
    let (auto, context) = (Method::named("auto").unwrap(), Context::default());
    let mut model = auto.fit(&train, &context).unwrap();
    assert!(matches!(model.threshold(0.01), Err(Error::NotCalibrated)));
    model.calibrate(auto, &train, &context).unwrap();

    let threshold = model.threshold(0.01).unwrap();
    let accepted = |set| {
        eval::accuracy(model.rank(set, 1).unwrap().iter().map(|best| best[0].score > threshold))
    };
    let strangers = subjects(&faces, 31..=70);
    let (strangers, members) = (accepted(&strangers), accepted(&probes));
    assert!(strangers <= 3.0 && members > 70.0, "{strangers} and {members}");
    assert!(model.threshold(1e-4).unwrap() > threshold && model.threshold(0.0).is_err());
}

#[test]
fn the_threshold_holds_for_every_matcher() {
    // With fewer strangers, a single look-alike's images would use up the allowance.
    let faces = Studio { lights: 10, size: "16x16".parse().unwrap(), ..studio(140) }.render();
    let (train, strangers) = (subjects(&faces, 1..=24), subjects(&faces, 25..=140));
    for name in ["wpca", "lda", "src", "smbr"] {
        let (method, context) = (Method::named(name).unwrap(), Context::default());
        let mut model = method.fit(&train, &context).unwrap();
        model.calibrate(method, &train, &context).unwrap();
        let (threshold, best) =
            (model.threshold(0.01).unwrap(), model.rank(&strangers, 1).unwrap());
        let accepted = eval::accuracy(best.iter().map(|best| best[0].score > threshold));
        assert!(accepted <= 3.0, "{name} accepts {accepted}%");
    }
}

#[test]
fn calibration_passes_over_too_few_samples_but_not_over_a_numerical_failure() {
    let (train, context) = (studio(4).render(), Context::default());
    let pca = Method::named("pca").unwrap();
    let mut model = pca.fit(&train, &context).unwrap();
    let too_alike = Method { learn: |_, _| Err(subspace::Error::SameMeans.into()), ..pca.clone() };
    let failing =
        Method { learn: |_, _| Err(subspace::Error::NoConvergence(3, 3).into()), ..pca.clone() };
    model.calibrate(&too_alike, &train, &context).unwrap();
    assert!(matches!(model.threshold(0.1), Err(Error::NotCalibrated)));
    let failure = model.calibrate(&failing, &train, &context);
    assert!(matches!(failure, Err(Error::Numerical(subspace::Error::NoConvergence(..)))));
}

#[test]
fn a_sparse_coder_refuses_a_gallery_past_its_limit() {
    let train = studio(2).render().resized("3x3".parse().unwrap());
    let (src, context) = (Method::named("src").unwrap(), Context::default());
    let copies = |count| train.select(&Vec::from_iter((0..24).cycle().take(count)));
    let is_refusal =
        |error| matches!(error, Error::GalleryTooLarge { images: 16_001, most: 16_000 });
    assert!(is_refusal(src.fit(&copies(16_001), &context).unwrap_err()));
    let mut model = src.fit(&copies(15_999), &context).unwrap();
    assert!(is_refusal(model.enroll(&copies(2)).unwrap_err()));
    model.enroll(&copies(1)).unwrap();
}
