use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use npyz::{DType, NpyFile, TypeChar};
use zip::ZipArchive;

use super::contents::{Array, Order, Values, spelled_out};
use super::limits::{MAX_COMPRESSION, room};
use super::npy_header::{Header, malformed, read_header};
use super::scipy;
use crate::Cause;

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
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        let length = member.size().min(most);
        let mut reader = BufReader::new(member);
        // NumPy too lets an archive hold other files.
        let array = if name.ends_with(".npy") || reader.fill_buf()?.starts_with(b"\x93NUMPY") {
            parse(name.trim_end_matches(".npy").into(), &mut reader, length, &mut total)?
        } else {
            other(name, "no array")
        };
        // The checksum is compared only at the member's end.
        io::copy(&mut reader, &mut io::sink())?;
        Ok(array)
    };
    let arrays = (0..count).map(member).collect::<Result<_, Cause>>()?;
    scipy::assembled(arrays, &mut total)
}

fn other(name: String, what: &'static str) -> Array {
    let order = Order::RowMajor;
    Array { name, shape: Vec::new(), values: Values::Other(what), order, convention: order }
}

fn parse(
    name: String,
    mut reader: impl Read,
    file_length: u64,
    total: &mut usize,
) -> Result<Array, Cause> {
    let file = match read_header(&mut reader)? {
        Header::Plain(header) => NpyFile::with_header(header, reader),
        Header::Other(what) => return Ok(other(name, what)),
    };
    let dtype = file.dtype();
    let (DType::Plain(kind), Some(item)) = (&dtype, dtype.num_bytes()) else {
        return Err(malformed("its header gives no plain type"));
    };
    let item = item.max(1) as u64;
    let claimed = file.shape().iter().try_fold(item, |bytes, &side| bytes.checked_mul(side));
    if claimed.is_none_or(|bytes| bytes > file_length) {
        return Err(malformed("its header claims more than the file holds"));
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
        (TypeChar::UnicodeStr, _) => file.into_vec().map(Values::Text),
        (TypeChar::ByteStr, _) => (file.into_vec::<Vec<u8>>())
            .map(|texts| Values::Text(texts.iter().map(|text| spelled_out(text)).collect())),
        _ => return Ok(other(name, "long doubles or raw bytes")),
    };
    Ok(Array {
        name,
        shape,
        values: values.map_err(malformed)?,
        order,
        convention: Order::RowMajor,
    })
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
