//! Delimited text, and the files that are written.

use std::fs;

use matrix_files::{MatrixOptions, is_written_matrix, read_matrix, write_matrix};
use nalgebra::DMatrix;
use tempfile::TempDir;

use crate::write::npy;

fn matrix_in(text: &str) -> Result<DMatrix<f64>, String> {
    crate::read("m.csv", text.as_bytes(), &MatrixOptions::default())
}

#[test]
fn every_spreadsheets_form_gives_the_same_matrix() {
    let expected = DMatrix::from_column_slice(3, 2, &[1.5, 2.0, 3.0, -4.0, 5.25, 6.0]);
    for text in [
        "1.5,2,3\n-4,5.25,6",
        "\u{feff}a,b,c\r\n1.5,2,3\r\n\r\n-4,5.25,6\r\n,,\r\n",
        "a;b;c\n1,5;2;3\n-4;5,25;6\n",
        "Results\na\tb\tc\n1.5\t2\t3\n-4\t5.25\t6\n",
        "\"\",\"a\",\"b\",\"c\"\n\"1\",1.5,2,3\n\"2\",-4,5.25,6\n",
        "  1.5e0  2  3\n -4  5.25  6\n",
    ] {
        assert_eq!(matrix_in(text).as_ref(), Ok(&expected), "{text:?}");
    }
    for cell in ["", "NA", "nan"] {
        assert!(
            matrix_in(&format!("1,2,3\n4,{cell},6\n")).unwrap_err().contains("line 2, column 2")
        );
    }
}

#[test]
fn a_written_matrix_keeps_every_digit() {
    let matrix = DMatrix::from_fn(3, 4, |i, j| (i as f64 - 0.3).exp() * 1e-7f64.powi(j as i32));
    let folder = TempDir::new().unwrap();
    for path in ["m.npy", "m.csv", "m.tsv"].map(|name| folder.path().join(name)) {
        write_matrix(&path, &matrix).unwrap();
        assert_eq!(read_matrix(&path, &MatrixOptions::default()).unwrap(), matrix);
    }
}

#[test]
fn a_large_file_is_read_in_pieces_that_keep_its_order_and_its_line_numbers() {
    let expected = DMatrix::from_fn(3, 60_000, |column, row| (row * 3 + column) as f64 / 8.0);
    let line = |row: usize, name: &str| {
        format!("{name}{},{},{}\r\n", expected[(0, row)], expected[(1, row)], expected[(2, row)])
    };
    for (header, name) in [("a,b,c\r\n", ""), (",a,b,c\r\n", "\"two\nlines\",")] {
        let text = header.to_owned() + &(0..60_000).map(|row| line(row, name)).collect::<String>();
        assert!(matrix_in(&text).unwrap() == expected);
        let last = 2 + 60_000 * (1 + name.matches('\n').count());
        let message = matrix_in(&format!("{text}{name}1,NA,3\r\n")).unwrap_err();
        assert!(message.contains(&format!("line {last}, column")), "{message}");
    }
}

#[test]
fn a_failed_write_leaves_the_old_file_whole_and_nothing_else() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("m.csv");
    fs::write(&path, "old").unwrap();
    let written = matrix_files::write_atomically(&path, |file| {
        file.write_all(&[7; 100_000])?;
        Err(std::io::ErrorKind::StorageFull.into())
    });
    assert!(written.is_err() && fs::read(&path).unwrap() == b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_written_matrix_is_told_from_other_programs_files() {
    let (folder, wide) = (TempDir::new().unwrap(), testkit::gaussian::<f64>(5000, 2, 0));
    for path in ["m.npy", "m.csv", "m.txt"].map(|name| folder.path().join(name)) {
        for matrix in [&wide, &DMatrix::zeros(1, 1)] {
            write_matrix(&path, matrix).unwrap();
            assert!(is_written_matrix(&path));
        }
        for other in
            [&b"1,2\n3,4\n"[..], b"a,b\n1.5,2.5\n", b"notes", &npy("<f8", false, &[1, 1], &[0; 8])]
        {
            fs::write(&path, other).unwrap();
            assert!(!is_written_matrix(&path));
        }
    }
}

#[test]
fn fuzzed_tables_never_panic() {
    let files = [
        "\u{feff}Title\na;b;c\r\n1,5;2;3\r\n-4;NA;6\n",
        "1.5,2,3\n-4,5e3,6\n7,8,9",
        "\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" 3 4\n",
        "# a note\n,id,0,1\n0,7,1,2\n1,8,,4\n,,,\n2,9,True,\"1,5\"\n3,5,1,1\n4,6,2,2\n# end",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1.5\n3 3 2\n",
    ];
    testkit::fuzz(&files.map(Vec::from), 2500, |bytes| {
        let options = MatrixOptions {
            allows_missing: bytes.len() % 2 == 0,
            transpose: bytes.len() % 3 == 0,
            triplets: bytes.len() % 5 == 0,
            ..MatrixOptions::default()
        };
        drop(crate::read("m.csv", bytes, &options));
    });
}
