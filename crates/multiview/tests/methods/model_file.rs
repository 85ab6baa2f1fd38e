//! The model file. `fixtures/README.md` says how the saved models were made.

use std::io::Read;
use std::path::Path;

use flate2::read::GzDecoder;
use multiview::{Matcher, ModelFault, Recogniser, Stage};
use proptest::prelude::*;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use crate::recogniser::studio;

const VERSION_1: [&str; 6] = ["pca", "texture", "layout", "scdl", "src", "smbr"];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)).unwrap()
}

fn version_1(method: &str) -> Recogniser {
    let bytes = if method == "layout" {
        let mut unpacked = Vec::new();
        GzDecoder::new(&*fixture("layout-v1.model.gz")).read_to_end(&mut unpacked).unwrap();
        unpacked
    } else {
        fixture(&format!("{method}-v1.model"))
    };
    let model = Recogniser::read(&*bytes).unwrap();
    let folder = tempfile::tempdir().unwrap();
    model.save(&folder.path().join("again")).unwrap();
    assert!(
        std::fs::read(folder.path().join("again")).unwrap() == bytes,
        "{method} is not read whole"
    );
    model
}

#[test]
fn version_1_models_open_and_answer_as_they_did() {
    let probes = studio(4).render().select(&[5, 11, 17, 23, 29, 35, 41, 47]);
    let mut answers = Vec::new();
    for method in VERSION_1 {
        let model = version_1(method);
        for (at, best) in model.rank(&probes, 1).unwrap().concat().iter().enumerate() {
            answers.push((
                format!("{method}: probe {at} is {}, like image {}", best.class, best.image),
                best.score,
            ));
        }
        for best in model.rank_together(&probes.select(&[2, 3]), 4).unwrap() {
            answers.push((format!("{method}: two probes together for {}", best.class), best.score));
        }
        answers.push((format!("{method}: the threshold"), model.threshold(0.1).unwrap()));
    }
    let recorded = String::from_utf8(fixture("answers-v1.txt")).unwrap();
    assert_eq!(answers.len(), recorded.lines().count());
    for ((answer, score), line) in answers.iter().zip(recorded.lines()) {
        let (old_answer, old_score) = line.rsplit_once(": ").unwrap();
        let change = (score - old_score.parse::<f32>().unwrap()).abs();
        // The recorded joint codes came from a solver that stopped short of the optimum.
        let allowed = if answer.starts_with("smbr: two") { 5e-3 } else { 2e-4 };
        assert!(answer == old_answer && change < allowed, "{answer}: {score}, but it was {line}");
    }
}

#[test]
fn a_model_of_feature_vectors_answers_as_it_did() {
    let (trial, _) = crate::vectors::objects(|row| if row == 0 { -1e4 } else { 1.0 });
    let found = version_1("vectors").rank(&trial.probes.select(&[0, 1, 2]), 1).unwrap().concat();
    for (found, (image, score)) in found.iter().zip([(8, 0.80962), (5, 0.78188), (10, 0.86355)]) {
        assert!(found.image == image && (found.score - score).abs() < 1e-3, "{found:?}");
    }
}

/// The names of an enum's variants, which serde lists when it is asked for another.
fn variants<T: DeserializeOwned>() -> Vec<String> {
    let message = T::deserialize(StrDeserializer::<Error>::new("?")).err().unwrap().to_string();
    message.split('`').skip(3).step_by(2).map(Into::into).collect()
}

#[test]
fn every_stage_and_matcher_has_a_saved_model() {
    let names = VERSION_1.into_iter().chain(["vectors"]);
    let contents = String::from_iter(names.map(|name| format!("{:?}", version_1(name))));
    let words: std::collections::HashSet<&str> =
        contents.split(|letter: char| !letter.is_alphabetic()).collect();
    let all = [variants::<Stage>(), variants::<Matcher>()].concat();
    assert!(all.len() >= 11);
    for variant in all {
        assert!(words.contains(&*variant), "no fixture holds {variant}");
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
fn fuzzed_models_with_a_right_checksum_never_panic() {
    let probes = studio(2).render().select(&[0, 13]);
    let objects = crate::vectors::objects(|_| 1.0).0.probes.select(&[0]);
    testkit::fuzz(
        &["pca", "texture", "scdl", "smbr", "vectors"]
            .map(|method| fixture(&format!("{method}-v1.model"))),
        400,
        |bytes| {
            let mut bytes = bytes.to_vec();
            if let Some((body, checksum)) =
                bytes.get_mut(20..).and_then(<[u8]>::split_last_chunk_mut)
            {
                *checksum = crc32fast::hash(body).to_le_bytes();
            }
            if let Ok(mut model) = Recogniser::read(&*bytes) {
                drop((
                    model.rank(&probes, 2),
                    model.rank(&objects, 2),
                    model.threshold(0.1),
                    model.enroll(&probes),
                    model.remove("s1"),
                ));
            }
        },
    );
}
