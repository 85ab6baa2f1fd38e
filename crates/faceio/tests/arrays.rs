//! MAT and npz files give upright images, whichever way they store them.

#![cfg(test)]

use std::io::{Cursor, Write};

use faceio::{Error, ImageSet, ReadOptions, read_set};

type Array<'a> = (&'a str, &'a [usize], &'a [u8]);

/// Two images of 2x3, row by row.
const UPRIGHT: [u8; 12] = [1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 15, 16];

fn mat(arrays: &[Array<'_>]) -> Vec<u8> {
    let element = |kind: u32, bytes: &[u8]| {
        let padding = vec![0; bytes.len().next_multiple_of(8) - bytes.len()];
        [&kind.to_le_bytes()[..], &(bytes.len() as u32).to_le_bytes(), bytes, &padding].concat()
    };
    let mut file = format!("{:116}\0\0\0\0\0\0\0\0\0\x01IM", "MATLAB 5.0 MAT-file").into_bytes();
    for (name, shape, values) in arrays {
        let sides: Vec<u8> = shape.iter().flat_map(|&side| (side as u32).to_le_bytes()).collect();
        // The class is double and the storage is uint8, which is how MATLAB saves whole numbers.
        let flags = element(6, &[6, 0, 0, 0, 0, 0, 0, 0]);
        let parts = [flags, element(5, &sides), element(1, name.as_bytes()), element(2, values)];
        file.extend(element(14, &parts.concat()));
    }
    file
}

fn npz(arrays: &[Array<'_>]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, shape, values) in arrays {
        let sides: String = shape.iter().map(|side| format!("{side},")).collect();
        let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({sides}), }}");
        archive
            .start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default())
            .unwrap();
        let header = format!("{header:117}\n");
        archive
            .write_all(&[&b"\x93NUMPY\x01\0\x76\0"[..], header.as_bytes(), values].concat())
            .unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<ImageSet, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Ok(read_set(&folder.path().join(name), options)?.0)
}

#[test]
fn stacks_and_rows_of_pixels_come_out_upright() {
    let by_columns = [1, 4, 2, 5, 3, 6, 11, 14, 12, 15, 13, 16];
    let interleaved = [1, 11, 4, 14, 2, 12, 5, 15, 3, 13, 6, 16];
    let options = ReadOptions { shape: "2x3".parse().ok(), ..ReadOptions::default() };
    for (name, bytes) in [
        ("a.mat", mat(&[("faces", &[2, 3, 2], &by_columns), ("gnd", &[1, 2], &[7, 9])])),
        ("b.mat", mat(&[("fea", &[2, 6], &interleaved), ("gnd", &[2, 1], &[7, 9])])),
        ("c.npz", npz(&[("images", &[2, 2, 3], &UPRIGHT), ("labels", &[2], &[7, 9])])),
        ("d.npz", npz(&[("x", &[2, 6], &UPRIGHT), ("y", &[2], &[7, 9])])),
    ] {
        let set = read(name, &bytes, &options).unwrap();
        assert_eq!(set.size().to_string(), "2x3", "{name}");
        assert_eq!(
            set.pixels().map(|pixel| (pixel * 255.0).round() as u8).as_slice(),
            UPRIGHT,
            "{name}"
        );
        assert_eq!(set.classes().names, ["7", "9"]);
    }
}

#[test]
fn two_stacks_are_listed_until_one_is_named() {
    let bytes =
        npz(&[("a", &[2, 2, 3], &UPRIGHT), ("b", &[2, 3, 2], &UPRIGHT), ("y", &[2], &[0, 1])]);
    let message = read("two.npz", &bytes, &ReadOptions::default()).unwrap_err().to_string();
    assert!(message.contains("\"a\" (2x2x3), \"b\" (2x3x2)"), "{message}");
    let options = ReadOptions { images: Some("b".into()), ..ReadOptions::default() };
    assert_eq!(read("two.npz", &bytes, &options).unwrap().size().to_string(), "3x2");
}
