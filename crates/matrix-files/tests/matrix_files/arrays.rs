//! MAT and NumPy files give the right matrices, however they store them.

use matrix_files::{Cause, MatrixOptions, catch_panic};
use nalgebra::DMatrix;

use crate::write::{FEA, MAT_73, Mat, UPRIGHT, Value, mat_layouts, npy, npy_with, npz, numbers};

pub fn matrix_in(name: &str, bytes: &[u8], array: Option<&str>) -> Result<DMatrix<f64>, String> {
    crate::read(
        name,
        bytes,
        &MatrixOptions { array: array.map(Into::into), ..MatrixOptions::default() },
    )
}

#[test]
fn members_of_cells_and_structs_are_listed_until_one_is_named() {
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
        npy_with("{'descr': '|u1', 'fortran_order': False, 'shape': (2L, 2L), }", &[1, 2, 3, 4]),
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
fn a_decoders_panic_becomes_an_error() {
    let outcome: Result<(), Cause> = catch_panic(|| panic!("an index is out of range"));
    assert!(matches!(outcome, Err(Cause::DecoderFailed)));
}

#[test]
fn fuzzed_mat_files_never_panic() {
    let mut files = mat_layouts(Mat::PLAIN);
    files.extend(mat_layouts(Mat { is_big_endian: true, is_compressed: true }).pop());
    files.extend([Mat::PLAIN.file(&[("x", Value::Sparse)]), MAT_73[1].into()]);
    testkit::fuzz(&files, 3000, |bytes| drop(matrix_in("a.mat", bytes, None)));
}

#[test]
fn fuzzed_numpy_files_never_panic() {
    let files = [
        npy("<i2", true, &[2, 3], &FEA),
        npy("<U1", false, &[3], &FEA),
        npz(&[("x", &[2, 6], &UPRIGHT), ("y", &[2], &[7, 9])]),
    ];
    testkit::fuzz(&files, 2000, |bytes| {
        drop((matrix_in("a.npy", bytes, None), matrix_in("a.npz", bytes, None)))
    });
}
