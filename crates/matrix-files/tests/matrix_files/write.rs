//! Writers of the array formats, as their specifications give them.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;

#[derive(Clone)]
pub enum Value {
    Numbers(Vec<usize>, Vec<u8>),
    Text(&'static str),
    Cell(Vec<Value>),
    Struct(Vec<(&'static str, Value)>),
    /// An array of structs: the names of the fields, and then their values in each struct.
    Structs(Vec<&'static str>, Vec<Value>),
    /// The flags and class, the shape, and elements that each have a type and little-endian bytes.
    Raw(usize, Vec<usize>, Vec<(usize, Vec<u8>)>),
    /// 2x3, with a 5 in its second row and last column.
    Sparse,
}

pub fn numbers(shape: &[usize], values: &[u8]) -> Value {
    Value::Numbers(shape.into(), values.into())
}

#[derive(Clone, Copy)]
pub struct Mat {
    pub is_big_endian: bool,
    pub is_compressed: bool,
}

impl Mat {
    pub const PLAIN: Self = Self { is_big_endian: false, is_compressed: false };

    pub fn file(self, variables: &[(&str, Value)]) -> Vec<u8> {
        let mark = if self.is_big_endian { "\x01\0MI" } else { "\0\x01IM" };
        let mut file = format!("{:124}{mark}", "MATLAB 5.0 MAT-file").into_bytes();
        for (name, value) in variables {
            let mut bytes = self.matrix(name, value);
            if self.is_compressed {
                let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
                encoder.write_all(&bytes).unwrap();
                let packed = encoder.finish().unwrap();
                bytes = [self.words(&[15, packed.len()]), packed].concat();
            }
            file.extend(bytes);
        }
        file
    }

    fn words(self, words: &[usize]) -> Vec<u8> {
        let write = if self.is_big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
        words.iter().flat_map(|&word| write(word as u32)).collect()
    }

    fn element(self, kind: usize, bytes: &[u8]) -> Vec<u8> {
        let is_small = (1..=4).contains(&bytes.len());
        let tag = if is_small {
            self.words(&[bytes.len() << 16 | kind])
        } else {
            self.words(&[kind, bytes.len()])
        };
        let mut element = [&tag, bytes].concat();
        element.resize(element.len().next_multiple_of(8), 0);
        element
    }

    fn matrix(self, name: &str, value: &Value) -> Vec<u8> {
        let integers = |words: &[usize]| self.element(5, &self.words(words));
        let (class, shape, body): (_, _, Vec<Vec<u8>>) = match value {
            // The class is double and the storage is uint8, which is how MATLAB saves whole numbers.
            Value::Numbers(shape, values) => (6, shape.clone(), vec![self.element(2, values)]),
            Value::Text(text) => {
                (4, vec![1, text.chars().count()], vec![self.element(16, text.as_bytes())])
            }
            Value::Cell(members) => (
                1,
                vec![1, members.len()],
                members.iter().map(|one| self.matrix("", one)).collect(),
            ),
            Value::Sparse => (
                5,
                vec![2, 3],
                vec![integers(&[1]), integers(&[0, 0, 0, 1]), self.element(2, &[5])],
            ),
            Value::Raw(flags, shape, elements) => (
                *flags,
                shape.clone(),
                elements.iter().map(|(kind, bytes)| self.element(*kind, bytes)).collect(),
            ),
            Value::Struct(fields) => {
                let (names, values) = fields.iter().cloned().unzip();
                return self.matrix(name, &Value::Structs(names, values));
            }
            Value::Structs(fields, values) => {
                let names: String = fields.iter().map(|name| format!("{name:\0<32}")).collect();
                let members = values.iter().map(|one| self.matrix("", one));
                (
                    2,
                    vec![1, values.len() / fields.len()],
                    [integers(&[32]), self.element(1, names.as_bytes())]
                        .into_iter()
                        .chain(members)
                        .collect(),
                )
            }
        };
        let head = [
            self.element(6, &self.words(&[class, 0])),
            integers(&shape),
            self.element(1, name.as_bytes()),
        ];
        self.element(14, &[head.concat(), body.concat()].concat())
    }
}

pub fn npy(kind: &str, is_fortran: bool, shape: &[usize], bytes: &[u8]) -> Vec<u8> {
    let sides: String = shape.iter().map(|side| format!("{side},")).collect();
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': ({sides}), }}");
    npy_with(&header, bytes)
}

pub fn npy_with(header: &str, bytes: &[u8]) -> Vec<u8> {
    let header = format!("{header:117}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), bytes]
        .concat()
}

pub fn npz(arrays: &[(&str, &[usize], &[u8])]) -> Vec<u8> {
    let member = |&(name, shape, values): &(&str, _, _)| {
        (format!("{name}.npy"), npy("|u1", false, shape, values))
    };
    archive(&Vec::from_iter(arrays.iter().map(member)))
}

pub fn archive(members: &[(impl AsRef<str>, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name.as_ref(), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Two images of 2x3: row by row, column by column, and as the rows of MATLAB's `fea`.
pub const UPRIGHT: [u8; 12] = [1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 15, 16];
pub const BY_COLUMNS: [u8; 12] = [1, 4, 2, 5, 3, 6, 11, 14, 12, 15, 13, 16];
pub const FEA: [u8; 12] = [1, 11, 4, 14, 2, 12, 5, 15, 3, 13, 6, 16];

/// Those two images in files of version 7.3: as a stack, and as rows.
pub const MAT_73: [&[u8]; 2] = [
    include_bytes!("../../../../fixtures/stack-v73.mat"),
    include_bytes!("../../../../fixtures/rows-v73.mat"),
];

/// Those two images, in each way that MATLAB users store them.
pub fn mat_layouts(mat: Mat) -> Vec<Vec<u8>> {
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
