//! MAT and NumPy files give upright images and the right matrices, however they store them.

#![cfg(test)]

mod write;

use std::path::Path;

use faceio::{ImageSet, MatrixOptions, ReadOptions, read_matrix, read_set};
use nalgebra::DMatrix;

use crate::write::{Mat, Value, mat_73, npy, npz, numbers};

/// Two images of 2x3: row by row, column by column, and as the rows of MATLAB's `fea`.
const UPRIGHT: [u8; 12] = [1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 15, 16];
const BY_COLUMNS: [u8; 12] = [1, 4, 2, 5, 3, 6, 11, 14, 12, 15, 13, 16];
const FEA: [u8; 12] = [1, 11, 4, 14, 2, 12, 5, 15, 3, 13, 6, 16];

fn with_file<R>(
    name: &str,
    bytes: &[u8],
    read: impl Fn(&Path) -> Result<R, faceio::Error>,
) -> Result<R, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name)).map_err(|error| error.to_string())
}

fn set_in(name: &str, bytes: &[u8], images: Option<&str>) -> Result<ImageSet, String> {
    let options = ReadOptions {
        shape: "2x3".parse().ok(),
        images: images.map(Into::into),
        ..ReadOptions::default()
    };
    with_file(name, bytes, |path| Ok(read_set(path, &options)?.0))
}

fn matrix_in(name: &str, bytes: &[u8], array: Option<&str>) -> Result<DMatrix<f64>, String> {
    let options = MatrixOptions { array: array.map(Into::into), ..MatrixOptions::default() };
    with_file(name, bytes, |path| read_matrix(path, &options))
}

fn levels(set: &ImageSet) -> Vec<u8> {
    set.pixels().iter().map(|pixel| (pixel * 255.0).round() as u8).collect()
}

fn mat_layouts(mat: Mat) -> Vec<Vec<u8>> {
    let (gnd, fea) = (numbers(&[2, 1], &[7, 9]), numbers(&[2, 6], &FEA));
    let names = Value::Cell(vec![Value::Text("7"), Value::Text("9")]);
    let each = Value::Cell(BY_COLUMNS.chunks(6).map(|image| numbers(&[2, 3], image)).collect());
    vec![
        mat.file(&[("faces", numbers(&[2, 3, 2], &BY_COLUMNS)), ("names", names)]),
        mat.file(&[("fea", fea.clone()), ("gnd", gnd.clone()), ("note", Value::Text("café"))]),
        mat.file(&[("data", Value::Struct(vec![("X", fea), ("Y", gnd.clone())]))]),
        mat.file(&[("images", each), ("gnd", gnd)]),
    ]
}

#[test]
fn every_layout_comes_out_upright() {
    let forms = [false, true].map(|is_big_endian| {
        [false, true].map(|is_compressed| Mat { is_big_endian, is_compressed })
    });
    let mats = forms.into_iter().flatten().flat_map(mat_layouts);
    let mats =
        mats.chain([mat_73(&[2, 3, 2], &BY_COLUMNS, &[7, 9]), mat_73(&[2, 6], &FEA, &[7, 9])]);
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
    assert_eq!(set_in("two.npz", &bytes, Some("b")).unwrap().size().to_string(), "3x2");

    let file = Mat::PLAIN.file(&[(
        "s",
        Value::Struct(vec![("c", Value::Cell(vec![Value::Sparse, numbers(&[2, 6], &FEA)]))]),
    )]);
    assert!(
        matrix_in("a.mat", &file, None).unwrap_err().contains("\"s.c{1}\" (2x3), \"s.c{2}\" (2x6)")
    );
    assert_eq!(
        matrix_in("a.mat", &file, Some("s.c{1}")).unwrap().as_slice(),
        [0.0, 0.0, 0.0, 0.0, 0.0, 5.0]
    );
}

#[test]
fn numpy_types_and_orders_give_one_matrix() {
    let expected = DMatrix::from_column_slice(2, 2, &[1.0, 2.0, 3.0, 4.0]);
    for file in [
        npy("|u1", true, &[2, 2], &[1, 3, 2, 4]),
        npy(">i2", false, &[2, 2], &[0, 1, 0, 2, 0, 3, 0, 4]),
        npy("<f2", false, &[2, 2], &[0, 0x3c, 0, 0x40, 0, 0x42, 0, 0x44]),
    ] {
        assert_eq!(matrix_in("m.npy", &file, None).as_ref(), Ok(&expected));
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let nested = (0..40).fold(Value::Sparse, |inner, _| Value::Cell(vec![inner]));
    for (name, file, cause) in [
        ("a.mat", vec![0; 200], "version 4"),
        ("a.mat", Mat::PLAIN.file(&[("x", numbers(&[30_000, 30_000], &FEA))]), "claims more"),
        ("a.mat", Mat::PLAIN.file(&[("x", nested)]), "32 levels"),
        ("a.mat", Mat::PLAIN.file(&[("x", Value::Text("words"))]), "\"x\" (text)"),
        ("a.npy", npy("<f8", false, &[30_000, 30_000], &FEA), "claims more"),
        ("a.npy", npy("<c8", false, &[1], &[0; 8]), "complex numbers"),
    ] {
        let message = matrix_in(name, &file, None).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn fuzzed_mat_files_never_panic() {
    let mut files = mat_layouts(Mat::PLAIN);
    files.extend(mat_layouts(Mat { is_big_endian: true, is_compressed: true }).pop());
    files.extend([Mat::PLAIN.file(&[("x", Value::Sparse)]), mat_73(&[2, 6], &FEA, &[7, 9])]);
    testkit::fuzz(&files, 3000, |bytes| {
        drop((set_in("a.mat", bytes, None), matrix_in("a.mat", bytes, None)))
    });
}

#[test]
fn fuzzed_numpy_files_never_panic() {
    let files = [
        npy("<i2", true, &[2, 3], &FEA),
        npy("<U1", false, &[3], &FEA),
        npz(&[("x", &[2, 6], &FEA), ("y", &[2], &[7, 9])]),
    ];
    testkit::fuzz(&files, 2000, |bytes| {
        drop((matrix_in("a.npy", bytes, None), set_in("a.npz", bytes, None)))
    });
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
