//! What else a file holds does not keep its matrix from being read.

use crate::arrays::matrix_in;
use crate::write::{UPRIGHT, archive, npy, npy_with};

#[test]
fn an_unread_member_is_an_error_only_if_it_is_asked_for() {
    let records = |fields: &str| {
        npy_with(&format!("{{'descr': [{fields}], 'fortran_order': False, 'shape': (0,), }}"), &[])
    };
    for (name, stray, cause) in [
        ("z.npy", npy("<m8", false, &[], &[0; 8]), "durations"),
        ("z.npy", npy("|O", false, &[2], b"\x80\x04"), ".astype(str)"),
        ("z.npy", records("('a', [('b', '<f8', (2,))])"), "records"),
        ("z.npy", records(&"('gene', '<f8'), ".repeat(1000)), "records"),
        ("z.npy", npy("|S6", false, &[1], b"M\xfcller"), "(text)"),
        ("z", b"{}".into(), "no array"),
    ] {
        let file = archive(&[(name, stray), ("x.npy", npy("|u1", false, &[2, 6], &UPRIGHT))]);
        assert_eq!(matrix_in("a.npz", &file, None).unwrap().as_slice(), UPRIGHT.map(f64::from));
        let message = matrix_in("a.npz", &file, Some("z")).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
