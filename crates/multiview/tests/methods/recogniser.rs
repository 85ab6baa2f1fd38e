//! Enrolling, strangers, and the model file.

use std::path::Path;

use eval::Pick;
use faceio::ImageSet;
use facesynth::{Pose, Studio};
use multiview::{Context, Error, Method, ModelFault, Recogniser, Trial};
use proptest::prelude::*;

fn studio(subjects: usize) -> Studio {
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

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)).unwrap()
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

/// `fixtures/README.md` says how these were made. They must open in every later release.
#[test]
fn version_1_models_open_and_answer_as_they_did() {
    let probes = studio(4).render().select(&[5, 11, 17, 23, 29, 35, 41, 47]);
    for name in ["pca-v1", "texture-v1"] {
        let model = Recogniser::read(&*fixture(&format!("{name}.model"))).unwrap();
        let answers = model.rank(&probes, 1).unwrap().concat();
        let lines: Vec<_> =
            answers.iter().map(|best| format!("{} {:.2}", best.class, best.score)).collect();
        let threshold = model.threshold(0.1).unwrap();
        insta::assert_snapshot!(name, format!("{}\nthreshold {threshold:.2}", lines.join("\n")));
    }
}

#[test]
fn foreign_and_newer_files_are_refused_by_name() {
    let mut newer = fixture("pca-v1.model");
    newer[16] = 2;
    assert!(matches!(Recogniser::read(&*newer), Err(ModelFault::Newer(2))));
    assert!(matches!(Recogniser::read(&b"path,subject\n"[..]), Err(ModelFault::Foreign)));
}

proptest! {
    #![proptest_config(testkit::seeded!(200))]

    #[test]
    fn any_damage_is_noticed(place: prop::sample::Index, flip in 1..=255u8) {
        let mut bytes = fixture("pca-v1.model");
        let at = place.index(bytes.len());
        prop_assert!(matches!(Recogniser::read(&bytes[..at]), Err(ModelFault::Damaged)));
        bytes[at] ^= flip;
        prop_assert!(Recogniser::read(&*bytes).is_err());
    }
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
fn fuzzed_models_with_a_right_checksum_never_panic() {
    let probes = studio(2).render().select(&[0, 13]);
    testkit::fuzz(&["pca-v1.model", "texture-v1.model"].map(fixture), 400, |bytes| {
        let mut bytes = bytes.to_vec();
        if let Some((body, checksum)) = bytes.get_mut(20..).and_then(<[u8]>::split_last_chunk_mut) {
            *checksum = crc32fast::hash(body).to_le_bytes();
        }
        if let Ok(mut model) = Recogniser::read(&*bytes) {
            drop((
                model.rank(&probes, 2),
                model.threshold(0.1),
                model.enroll(&probes),
                model.remove("s1"),
            ));
        }
    });
}
