//! Files as people and programs save them.

use std::fs;

use faceio::{
    Image, MatrixOptions, ReadOptions, Role, SkipReason, read_manifest, read_matrix, read_set,
    write_matrix,
};
use nalgebra::DMatrix;
use tempfile::TempDir;

fn folder_with(files: &[(&str, &[u8])]) -> std::io::Result<TempDir> {
    let folder = TempDir::new()?;
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(path, bytes)?;
    }
    Ok(folder)
}

fn matrix_in(text: &str) -> Result<DMatrix<f64>, String> {
    let folder = folder_with(&[("m.csv", text.as_bytes())]).map_err(|error| error.to_string())?;
    read_matrix(&folder.path().join("m.csv"), &MatrixOptions::default())
        .map_err(|error| error.to_string())
}

#[test]
fn a_folder_is_read_in_natural_order_without_its_litter() {
    let folder = folder_with(&[
        ("s10/1.pgm", b"P5 1 1 255 \x33"),
        ("s2/10.PGM", b"P5 1 1 255 \x66"),
        ("s2/9.pgm", b"P5 1 1 1000 \x03\xe8"),
        ("s2/._9.pgm", b""),
        ("s2/s2_Ambient.pgm", b""),
        ("README", b""),
    ])
    .unwrap();
    let (set, skipped) = read_set(folder.path(), &ReadOptions::default()).unwrap();
    assert_eq!(set.pixels().as_slice(), [1.0, 0.4, 0.2]);
    assert_eq!(set.classes().names, ["s2", "s10"]);
    let mut reasons: Vec<_> = skipped.iter().map(|file| file.reason).collect();
    reasons.sort();
    assert_eq!(reasons, [SkipReason::Hidden, SkipReason::NotAnImage, SkipReason::Ambient]);
}

#[test]
fn mixed_sizes_name_both_files() {
    let folder =
        folder_with(&[("a/1.pgm", b"P5 2 1 255 ab"), ("b/2.pgm", b"P5 1 2 255 ab")]).unwrap();
    let message = read_set(folder.path(), &ReadOptions::default()).unwrap_err().to_string();
    assert!(message.contains("2.pgm: is 2x1") && message.contains("1.pgm is 1x2"), "{message}");
}

#[test]
fn colour_follows_rec_601_and_halving_averages() {
    let folder = folder_with(&[("c.ppm", b"P6 2 1 255 \xff\0\0\0\xff\0")]).unwrap();
    let image = Image::read(&folder.path().join("c.ppm")).unwrap();
    assert_eq!(image.pixels(), [0.299, 0.587]);
    assert!((image.resized("1x1".parse().unwrap()).pixels()[0] - 0.443).abs() < 1e-6);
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
fn a_manifest_is_forgiving_but_refuses_a_leak() {
    let folder = folder_with(&[
        ("good.csv", b"\xef\xbb\xbfRole;Subject;PATH\r\nProbe;007;a\\1.png\r\n"),
        ("leak.csv", b"path,subject,role\na.png,1,train\n./a.png,1,probe\n"),
    ])
    .unwrap();
    let entries = read_manifest(&folder.path().join("good.csv")).unwrap();
    assert_eq!(entries[0].path, folder.path().join("a/1.png"));
    assert_eq!((&*entries[0].sample.class, entries[0].sample.role), ("007", Some(Role::Probe)));
    assert!(
        read_manifest(&folder.path().join("leak.csv"))
            .unwrap_err()
            .to_string()
            .contains("also on line 2")
    );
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
    let folder = folder_with(&[("m.csv", b"old")]).unwrap();
    let path = folder.path().join("m.csv");
    let written = faceio::write_atomically(&path, |file| {
        file.write_all(&[7; 100_000])?;
        Err(std::io::ErrorKind::StorageFull.into())
    });
    assert!(written.is_err() && fs::read(&path).unwrap() == b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn fuzzed_tables_never_panic() {
    let files = [
        "\u{feff}Title\na;b;c\r\n1,5;2;3\r\n-4;NA;6\n",
        "1.5,2,3\n-4,5e3,6\n7,8,9",
        "\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" 3 4\n",
        "path,subject,view,role\na\\1.png,7,left,train\n\"b,2.png\",8,,probe\n",
    ];
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("m.csv");
    testkit::fuzz(&files.map(Vec::from), 3000, |bytes| {
        fs::write(&path, bytes).unwrap();
        let options =
            MatrixOptions { allows_missing: bytes.len() % 2 == 0, ..MatrixOptions::default() };
        drop((read_matrix(&path, &options), read_manifest(&path)));
    });
}

#[cfg(unix)]
#[test]
fn a_link_loop_is_skipped_and_counted() {
    let folder = folder_with(&[("a/1.pgm", b"P5 1 1 255 a")]).unwrap();
    std::os::unix::fs::symlink(folder.path(), folder.path().join("a/again")).unwrap();
    let (set, skipped) = read_set(folder.path(), &ReadOptions::default()).unwrap();
    assert_eq!((set.len(), skipped[0].reason), (1, SkipReason::LinkLoop));
}
