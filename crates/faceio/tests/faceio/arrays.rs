//! MAT and NumPy files give upright images, however they store them.

use faceio::{ImageSet, ReadOptions, read_set};

use crate::write::{BY_COLUMNS, MAT_73, Mat, UPRIGHT, Value, mat_layouts, npy, npz, numbers};

fn set_in(name: &str, bytes: &[u8], images: Option<&str>) -> Result<ImageSet, String> {
    let options = ReadOptions {
        shape: "2x3".parse().ok(),
        images: images.map(Into::into),
        ..ReadOptions::default()
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let read = read_set(&folder.path().join(name), &options);
    read.map(|(set, _)| set).map_err(|error| error.to_string())
}

pub fn levels(set: &ImageSet) -> Vec<u8> {
    set.pixels().iter().map(|pixel| (pixel * 255.0).round() as u8).collect()
}

#[test]
fn every_layout_comes_out_upright() {
    let forms = [false, true].map(|is_big_endian| {
        [false, true].map(|is_compressed| Mat { is_big_endian, is_compressed })
    });
    let mats = forms.into_iter().flatten().flat_map(mat_layouts);
    let mats = mats.chain(MAT_73.map(Vec::from));
    let numpys =
        [&[2, 2, 3][..], &[2, 6]].map(|shape| npz(&[("x", shape, &UPRIGHT), ("y", &[2], &[7, 9])]));
    for (at, (name, bytes)) in
        mats.map(|file| ("a.mat", file)).chain(numpys.map(|file| ("a.npz", file))).enumerate()
    {
        let set = set_in(name, &bytes, None).unwrap();
        assert_eq!(
            (set.size().to_string(), levels(&set)),
            ("2x3".into(), UPRIGHT.into()),
            "file {at}"
        );
        assert_eq!(set.classes().names, ["7", "9"]);
    }
}

#[test]
fn a_cell_of_stacks_gives_views_with_shared_labels_or_their_own() {
    let (stack, gnd) = (numbers(&[2, 3, 2], &BY_COLUMNS), numbers(&[2, 1], &[7, 9]));
    let own = Value::Cell(vec![gnd.clone(), numbers(&[2, 1], &[9, 8]), gnd.clone()]);
    for (labels, expected) in [(gnd, "1:7 1:9 2:7 2:9 3:7 3:9"), (own, "1:7 1:9 2:9 2:8 3:7 3:9")] {
        let file = Mat::PLAIN.file(&[("X", Value::Cell(vec![stack.clone(); 3])), ("gnd", labels)]);
        let set = set_in("a.mat", &file, None).unwrap();
        let found =
            set.samples().iter().map(|one| format!("{}:{}", one.view.as_ref().unwrap(), one.class));
        assert_eq!(
            (found.collect::<Vec<_>>().join(" "), levels(&set)),
            (expected.into(), UPRIGHT.repeat(3))
        );
    }
}

#[test]
fn several_candidates_are_listed_until_one_is_named() {
    let bytes =
        npz(&[("a", &[2, 2, 3], &UPRIGHT), ("b", &[2, 3, 2], &UPRIGHT), ("y", &[2], &[0, 1])]);
    assert!(set_in("two.npz", &bytes, None).unwrap_err().contains("\"a\" (2x2x3), \"b\" (2x3x2)"));
    assert_eq!(levels(&set_in("two.npz", &bytes, Some("a")).unwrap()), UPRIGHT);
    assert!(
        set_in("two.npz", &bytes, Some("b"))
            .unwrap_err()
            .contains("images of 3x2, so the shape 2x3")
    );
}

#[test]
fn labels_that_would_merge_as_numbers_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let [images, labels] = ["x.npy", "y.npy"].map(|name| folder.path().join(name));
    let numbers = [1u64 << 60, (1 << 60) + 1].map(u64::to_le_bytes).concat();
    std::fs::write(&images, npy("|u1", false, &[2, 2, 3], &UPRIGHT)).unwrap();
    std::fs::write(&labels, npy("<u8", false, &[2], &numbers)).unwrap();
    let options = ReadOptions { labels: labels.to_str().map(Into::into), ..ReadOptions::default() };
    assert!(read_set(&images, &options).unwrap_err().to_string().contains("as text"));
}

#[test]
fn fuzzed_stacks_never_panic() {
    testkit::fuzz(&mat_layouts(Mat::PLAIN), 2000, |bytes| drop(set_in("a.mat", bytes, None)));
}
