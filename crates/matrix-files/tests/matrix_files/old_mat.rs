//! A MAT 7.3 file as the earliest releases wrote it, laid out by the HDF5 specification.

use matrix_files::MatrixOptions;

const NOWHERE: u64 = u64::MAX;
const ROOT: u64 = 96;
const HEAP: u64 = 136;
const NAMES: u64 = 168;
const TREE: u64 = 184;
const SYMBOLS: u64 = 1024;
const DATASET: u64 = 1536;
const DATA: u64 = 2048;

fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn object_header(messages: &[(u64, Vec<u8>)]) -> Vec<u8> {
    let framed = |(kind, body): &(u64, Vec<u8>)| {
        [&words(&[kind | (body.len() as u64) << 16]), &body[..]].concat()
    };
    let body: Vec<u8> = messages.iter().flat_map(framed).collect();
    [words(&[1 | (messages.len() as u64) << 16 | 1 << 32, body.len() as u64]), body].concat()
}

/// A layout message of version 2, for a row of 16 contiguous bytes.
fn old_layout() -> Vec<u8> {
    words(&[0x01_03_02, DATA, 16 | 1 << 32, 1])
}

/// It holds one row of 16 `uint8` values.
fn file(values: &[u8]) -> Vec<u8> {
    let class = [
        &b"\x01\0\x0d\0\x08\0\x08\0MATLAB_class\0\0\0\0"[..],
        &words(&[0x13 | 5 << 32, 1]),
        b"uint8\0\0\0",
    ];
    let dataset = [
        (0x03, words(&[0x10 | 1 << 32, 8 << 16])),
        (0x01, words(&[0x02_01, 16, 1])),
        (0x08, old_layout()),
        (0x0c, class.concat()),
    ];
    let superblock = words(&[
        0x0008_0800_0000_0000,
        0x10_0004,
        512,
        NOWHERE,
        512 + DATA + 16,
        NOWHERE,
        0,
        ROOT,
        1,
        TREE,
        HEAP,
    ]);
    let parts = [
        (0, [&b"\x89HDF\r\n\x1a\n"[..], &superblock].concat()),
        (ROOT, object_header(&[(0x11, words(&[TREE, HEAP]))])),
        (HEAP, [&b"HEAP\0\0\0\0"[..], &words(&[16, 1, NAMES])].concat()),
        (NAMES, words(&[0, b'x'.into()])),
        (TREE, [&b"TREE\0\0\x01\0"[..], &words(&[NOWHERE, NOWHERE, 0, SYMBOLS, 8])].concat()),
        (SYMBOLS, [&b"SNOD\x01\0\x01\0"[..], &words(&[8, DATASET, 0, 0, 0])].concat()),
        (DATASET, object_header(&dataset)),
        (DATA, values.into()),
    ];
    let mut file =
        format!("{:124}\0\x02IM", "MATLAB 7.0 MAT-file, HDF5 schema 0.05 .").into_bytes();
    for (address, bytes) in parts {
        file.resize(512 + address as usize, 0);
        file.extend(bytes);
    }
    file
}

#[test]
fn an_old_layout_is_read_and_data_that_spell_one_are_left_alone() {
    let values = &object_header(&[(0x08, old_layout())])[16..32];
    let found = crate::read("old.mat", &file(values), &MatrixOptions::default()).unwrap();
    assert!(found.iter().copied().eq(values.iter().map(|&value| f64::from(value))), "{found}");
}

#[test]
fn fuzzed_old_files_never_panic() {
    let read = |bytes: &[u8]| drop(crate::read("old.mat", bytes, &MatrixOptions::default()));
    testkit::fuzz(&[file(&[7; 16])], 1000, read);
}
