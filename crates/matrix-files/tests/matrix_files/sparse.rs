//! Sparse matrices, as MATLAB and SciPy save them.

use crate::arrays::matrix_in;
use crate::write::{FEA, Mat, Value, archive, npy, numbers};

const SPARSE: usize = 5;
const LOGICAL: usize = 0x200;

fn integers(values: &[i32]) -> (usize, Vec<u8>) {
    (5, values.iter().flat_map(|value| value.to_le_bytes()).collect())
}

fn scipy(format: &str, parts: &[(&str, &[u8])]) -> Vec<u8> {
    let vector = |&(name, values): &(&str, &[u8])| {
        (format!("{name}.npy"), npy("|u1", false, &[values.len()], values))
    };
    let mut members = Vec::from_iter(parts.iter().chain(&[("shape", &[2, 3][..])]).map(vector));
    members.push(("format.npy".into(), npy("|S3", false, &[], format.as_bytes())));
    archive(&members)
}

/// The rows 0 4 0 and 5 0 6. In coordinates, the 6 is a sum of two entries.
fn scipy_files() -> [Vec<u8>; 4] {
    [
        scipy("csr", &[("indices", &[1, 0, 2]), ("indptr", &[0, 1, 3]), ("data", &[4, 5, 6])]),
        scipy("csc", &[("indices", &[1, 0, 1]), ("indptr", &[0, 1, 2, 3]), ("data", &[5, 4, 6])]),
        scipy("coo", &[("row", &[1, 0, 1, 1]), ("col", &[2, 1, 0, 2]), ("data", &[1, 4, 5, 5])]),
        scipy("coo", &[("coords", &[0, 1, 1, 1, 0, 2]), ("data", &[4, 5, 6])]),
    ]
}

#[test]
fn scipys_formats_give_one_matrix_or_their_remedy() {
    for file in scipy_files() {
        let found = matrix_in("a.npz", &file, None).unwrap();
        assert_eq!((found.shape(), found.as_slice()), ((3, 2), &[0., 4., 0., 5., 0., 6.][..]));
    }
    for (file, cause) in [
        (scipy("dia", &[("offsets", &[0]), ("data", &[4, 5])]), ".tocsr()"),
        (scipy("coo", &[("row", &[2]), ("col", &[0]), ("data", &[4])]), "do not fit"),
    ] {
        assert!(matrix_in("a.npz", &file, None).unwrap_err().contains(cause));
    }
}

#[test]
fn a_stored_false_is_zero() {
    let doubles = [0f64, 1.0].map(f64::to_le_bytes).concat();
    // SciPy's bytes, MATLAB's bytes that are called doubles, and real doubles.
    for values in [(2, vec![0, 1]), (9, vec![0, 1]), (9, doubles)] {
        let elements = vec![integers(&[0, 1]), integers(&[0, 1, 2]), values];
        let file = Mat::PLAIN.file(&[("x", Value::Raw(SPARSE | LOGICAL, vec![2, 2], elements))]);
        assert_eq!(matrix_in("a.mat", &file, None).unwrap().as_slice(), [0.0, 0.0, 0.0, 1.0]);
    }
}

#[test]
fn an_unread_sparse_matrix_matters_only_if_it_may_be_the_data() {
    let beside_x = |flags, height, width: usize| {
        let starts = Vec::from_iter((0..=width).map(|column| column.min(1) as i32));
        let elements = vec![integers(&[0]), integers(&starts), (9, 1f64.to_le_bytes().into())];
        let other = Value::Raw(flags, vec![height, width], elements);
        Mat::PLAIN.file(&[("W", other), ("X", numbers(&[2, 6], &FEA))])
    };
    for (file, cause) in
        [(beside_x(SPARSE, 2000, 2000), "10000 zeros"), (beside_x(9 | LOGICAL, 3, 3), "Octave")]
    {
        assert_eq!(matrix_in("a.mat", &file, None).unwrap().shape(), (6, 2));
        assert!(matrix_in("a.mat", &file, Some("W")).unwrap_err().contains(cause));
    }
    let tall = beside_x(SPARSE, 2_000_000, 2);
    assert!(matrix_in("a.mat", &tall, None).unwrap_err().contains("does not show which"));
    assert_eq!(matrix_in("a.mat", &tall, Some("X")).unwrap().shape(), (6, 2));
}

#[test]
fn scipys_parts_never_panic_whatever_their_indices() {
    let good = vec![1, 0, 1, 0, 1, 2, 3, 5, 4, 6];
    testkit::fuzz(&[good], 300, |bytes| {
        let Some((indices, rest)) = bytes.split_at_checked(3) else { return };
        let (starts, data) = rest.split_at(rest.len().saturating_sub(3));
        let parts = [("indices", indices), ("indptr", starts), ("coords", rest), ("data", data)];
        for format in ["csr", "csc", "coo"] {
            drop(matrix_in("a.npz", &scipy(format, &parts), None));
        }
    });
}
