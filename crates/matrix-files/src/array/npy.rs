use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use npyz::{DType, NpyFile, TypeChar};
use zip::ZipArchive;

use super::contents::{Array, Order, Values};
use super::limits::{MAX_COMPRESSION, room};
use crate::Cause;

/// NumPy's own limit on a header is 10,000 bytes.
const LONGEST_HEADER: u32 = 1 << 16;

pub(super) fn read_npy(path: &Path) -> Result<Array, Cause> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    parse(String::new(), BufReader::with_capacity(1 << 16, file), length, &mut 0)
}

pub(super) fn read_npz(path: &Path) -> Result<Vec<Array>, Cause> {
    let malformed = |error| Cause::malformed("an npz file", error);
    let file = File::open(path)?;
    let most = file.metadata()?.len().saturating_mul(MAX_COMPRESSION);
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(malformed)?;
    let (count, mut total) = (archive.len(), 0);
    let member = |index| {
        let member = archive.by_index(index).map_err(malformed)?;
        let name = String::from_utf8_lossy(member.name_raw()).trim_end_matches(".npy").into();
        let length = member.size().min(most);
        let mut reader = BufReader::new(member);
        let array = parse(name, &mut reader, length, &mut total)?;
        // The checksum is compared only at the member's end.
        io::copy(&mut reader, &mut io::sink())?;
        Ok(array)
    };
    (0..count).map(member).collect()
}

fn parse(
    name: String,
    mut reader: impl BufRead,
    file_length: u64,
    total: &mut usize,
) -> Result<Array, Cause> {
    let malformed = |detail: &dyn ToString| Cause::malformed("a NumPy array", detail.to_string());
    check_header(reader.fill_buf()?).map_err(|problem| malformed(&problem))?;
    let file = NpyFile::new(reader).map_err(|error| malformed(&error))?;
    let convention = Order::RowMajor;
    let other = |name, what| Array {
        name,
        shape: Vec::new(),
        values: Values::Other(what),
        order: convention,
        convention,
    };
    let dtype = file.dtype();
    let DType::Plain(kind) = &dtype else { return Ok(other(name, "records")) };
    let Some(item) = dtype.num_bytes() else { return Ok(other(name, "Python objects")) };
    let item = item.max(1) as u64;
    let claimed = file.shape().iter().try_fold(item, |bytes, &side| bytes.checked_mul(side));
    if claimed.is_none_or(|bytes| bytes > file_length) {
        return Err(malformed(&"its header claims more than the file holds"));
    }
    let shape: Vec<usize> = file.shape().iter().map(|&side| side as usize).collect();
    let room = room(total, &shape)?;
    let order = match file.order() {
        npyz::Order::C => Order::RowMajor,
        npyz::Order::Fortran => Order::ColumnMajor,
    };
    macro_rules! widen {
        ($stored:ty) => {
            numbers(file, room, |value: $stored| value as f64)
        };
    }
    let values = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => numbers(file, room, |value: f64| value),
        (TypeChar::Float, 2) => numbers(file, room, npyz::half::f16::to_f64),
        (TypeChar::Float, 4) => widen!(f32),
        (TypeChar::Int, 8) => widen!(i64),
        (TypeChar::Int, 4) => widen!(i32),
        (TypeChar::Int, 2) => widen!(i16),
        (TypeChar::Int, 1) => widen!(i8),
        (TypeChar::Uint, 8) => widen!(u64),
        (TypeChar::Uint, 4) => widen!(u32),
        (TypeChar::Uint, 2) => widen!(u16),
        (TypeChar::Uint, 1) => widen!(u8),
        (TypeChar::Bool, _) => numbers(file, room, |value: bool| value.into()),
        (TypeChar::UnicodeStr | TypeChar::ByteStr, _) => file.into_vec().map(Values::Text),
        (TypeChar::Complex, _) => return Ok(other(name, "complex numbers")),
        _ => return Ok(other(name, "dates, long doubles or raw bytes")),
    };
    let values = values.map_err(|error| malformed(&error))?;
    Ok(Array { name, shape, values, order, convention })
}

/// npyz allocates the length that a header claims, multiplies its sides unchecked, and parses
/// brackets by recursion with backtracking.
fn check_header(start: &[u8]) -> Result<(), &'static str> {
    let (length, text) = match *start {
        [_, _, _, _, _, _, 1, _, a, b, ref text @ ..] => (u32::from_le_bytes([a, b, 0, 0]), text),
        [0x93, _, _, _, _, _, 2 | 3, _, a, b, c, d, ref text @ ..] => {
            (u32::from_le_bytes([a, b, c, d]), text)
        }
        _ => return Err("it has no NumPy header"),
    };
    let text = text
        .get(..length as usize)
        .filter(|_| length <= LONGEST_HEADER)
        .ok_or("its header is cut short")?;
    let step = |byte: &u8| i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
    let depths = text.iter().scan(0, |depth, byte| {
        *depth += step(byte);
        Some(*depth)
    });
    let shape = String::from_utf8_lossy(text)
        .rsplit_once("shape")
        .map(|(_, rest)| rest.to_owned())
        .unwrap_or_default();
    let sides =
        shape.split(')').next().unwrap_or_default().split(|letter: char| !letter.is_ascii_digit());
    let count: f64 =
        sides.filter_map(|side| side.parse::<f64>().ok()).map(|side| side.max(1.0)).product();
    if depths.max() > Some(5) || count > 1e18 {
        Err("its header is beyond any real array's")
    } else {
        Ok(())
    }
}

fn numbers<T: npyz::Deserialize>(
    file: NpyFile<impl Read>,
    mut numbers: Vec<f64>,
    widen: impl Fn(T) -> f64,
) -> io::Result<Values> {
    for value in file.data::<T>().map_err(io::Error::other)? {
        numbers.push(widen(value?));
    }
    Ok(Values::Numbers(numbers))
}
