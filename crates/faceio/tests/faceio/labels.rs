//! The labels are found among whatever else a MAT or npz file holds.

use faceio::{ImageSet, ReadOptions, read_set};

use crate::arrays::levels;
use crate::files::folder_with;
use crate::write::{BY_COLUMNS, FEA, Mat, UPRIGHT, Value, archive, npy, numbers};

fn set_in(name: &str, bytes: &[u8], labels: Option<&str>) -> Result<ImageSet, String> {
    let (shape, labels) = ("2x3".parse().ok(), labels.map(Into::into));
    let options = ReadOptions { shape, labels, ..ReadOptions::default() };
    let read = read_set(&folder_with(&[(name, bytes)]).unwrap().path().join(name), &options);
    read.map(|(set, _)| set).map_err(|error| error.to_string())
}

fn with_labels(name: &str, labels: Vec<u8>) -> Vec<u8> {
    let (images, ages) = (npy("|u1", false, &[2, 6], &UPRIGHT), npy("|u1", false, &[2], &[30, 40]));
    archive(&[("x.npy", images), ("age.npy", ages), (name, labels)])
}

#[test]
fn the_names_or_sizes_of_views_are_not_labels() {
    let names = Value::Cell(["gist", "hog", "lbp"].map(Value::Text).into());
    let file = |labels, beside: Value| {
        let views = Value::Cell(vec![numbers(&[2, 6], &FEA); 3]);
        Mat::PLAIN.file(&[("X", views), (labels, numbers(&[2, 1], &[7, 9])), ("info", beside)])
    };
    for beside in [names, numbers(&[1, 3], &[6, 6, 6])] {
        let unclear = file("who", beside.clone());
        assert!(set_in("a.mat", &unclear, None).unwrap_err().contains("does not show which"));
        for set in
            [set_in("a.mat", &file("Y", beside), None), set_in("a.mat", &unclear, Some("who"))]
        {
            let set = set.unwrap();
            assert_eq!(set.classes().names, ["7", "9"]);
            assert_eq!((set.views().names.len(), levels(&set)), (3, UPRIGHT.repeat(3)));
        }
    }
}

#[test]
fn structs_hold_an_image_each() {
    let fields = ["image", "label", "file", "pose"];
    let values = |at: usize| {
        let (file, pose) = [("a.png", "left"), ("b.png", "right")][at];
        let image = numbers(&[2, 3], &BY_COLUMNS[6 * at..][..6]);
        [image, numbers(&[1, 1], &[[7, 9][at]]), Value::Text(file), Value::Text(pose)]
    };
    let one = |at| Value::Structs(fields.into(), values(at).into());
    let array = Value::Structs(fields.into(), [values(0), values(1)].concat());
    for faces in [array, Value::Cell(vec![one(0), one(1)])] {
        let file = Mat::PLAIN.file(&[("faces", faces)]);
        let set = set_in("a.mat", &file, None).unwrap();
        assert_eq!(levels(&set), UPRIGHT);
        assert_eq!([set.classes().names, set.views().names], [["7", "9"], ["left", "right"]]);
        let by_file = set_in("a.mat", &file, Some("faces.file")).unwrap();
        assert_eq!(by_file.classes().names, ["a.png", "b.png"]);
    }
}

#[test]
fn names_with_accents_stay_whole_and_apart() {
    // Octave counts bytes, so its columns cut through the letters. SciPy counts letters.
    let octave = Value::Raw(4, vec![2, 4], vec![(16, b"MM\xc3\xc3\xbc\xb6ll".into())]);
    let scipy = Value::Raw(4, vec![2, 3], vec![(16, "MMüöll".into())]);
    for names in [octave, scipy] {
        let file = Mat::PLAIN.file(&[("X", numbers(&[2, 6], &FEA)), ("y", names)]);
        assert_eq!(set_in("a.mat", &file, None).unwrap().classes().names, ["Mül", "Möl"]);
    }
    let latin = with_labels("y.npy", npy("|S3", false, &[2], b"M\xfclM\xf6\0"));
    assert_eq!(set_in("a.npz", &latin, None).unwrap().classes().names, [r"M\xfcl", r"M\xf6"]);
}

#[test]
fn pickled_labels_or_views_are_refused_and_not_passed_over() {
    for name in ["y.npy", "view.npy"] {
        let file = with_labels(name, npy("|O", false, &[2], b"\x80\x04"));
        assert!(set_in("a.npz", &file, None).unwrap_err().contains(".astype(str)"));
    }
}
