use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use nalgebra::DMatrix;
use npyz::{DType, NpyFile, TypeChar, WriteOptions, WriterBuilder};
use zip::ZipArchive;

use super::{Array, Order, Values};
use crate::Cause;

/// Deflate cannot shrink data by more than this.
const MAX_COMPRESSION: u64 = 1032;

pub(crate) fn read_npy(path: &Path) -> Result<Array, Cause> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    parse(String::new(), BufReader::with_capacity(1 << 16, file), length)
}

pub(crate) fn read_npz(path: &Path) -> Result<Vec<Array>, Cause> {
    let malformed = |error| Cause::malformed("an npz file", error);
    let file = File::open(path)?;
    let most = file.metadata()?.len().saturating_mul(MAX_COMPRESSION);
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(malformed)?;
    let count = archive.len();
    let member = |index| {
        let member = archive.by_index(index).map_err(malformed)?;
        let name = String::from_utf8_lossy(member.name_raw()).trim_end_matches(".npy").into();
        let length = member.size().min(most);
        let mut reader = BufReader::new(member);
        let array = parse(name, &mut reader, length)?;
        // The checksum is compared only at the member's end.
        io::copy(&mut reader, &mut io::sink())?;
        Ok(array)
    };
    (0..count).map(member).collect()
}

fn parse(name: String, reader: impl Read, file_length: u64) -> Result<Array, Cause> {
    let malformed = |detail: &dyn ToString| Cause::malformed("a NumPy array", detail.to_string());
    let file = NpyFile::new(reader).map_err(|error| malformed(&error))?;
    let unsupported = |dtype: &DType| {
        Cause::Unsupported(format!("holds {}, not real numbers or text", dtype.descr()))
    };
    let dtype = file.dtype();
    let DType::Plain(kind) = &dtype else { return Err(unsupported(&dtype)) };
    let item = dtype.num_bytes().ok_or_else(|| unsupported(&dtype))?.max(1) as u64;
    let claimed = file.shape().iter().try_fold(item, |bytes, &side| bytes.checked_mul(side));
    if claimed.is_none_or(|bytes| bytes > file_length) {
        return Err(malformed(&"its header claims more than the file holds"));
    }
    let shape = file.shape().iter().map(|&side| side as usize).collect();
    let order = match file.order() {
        npyz::Order::C => Order::RowMajor,
        npyz::Order::Fortran => Order::ColumnMajor,
    };
    macro_rules! widen {
        ($stored:ty) => {
            numbers(file, |value: $stored| value as f64)
        };
    }
    let values = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => numbers(file, |value: f64| value),
        (TypeChar::Float, 4) => widen!(f32),
        (TypeChar::Int, 8) => widen!(i64),
        (TypeChar::Int, 4) => widen!(i32),
        (TypeChar::Int, 2) => widen!(i16),
        (TypeChar::Int, 1) => widen!(i8),
        (TypeChar::Uint, 8) => widen!(u64),
        (TypeChar::Uint, 4) => widen!(u32),
        (TypeChar::Uint, 2) => widen!(u16),
        (TypeChar::Uint, 1) => widen!(u8),
        (TypeChar::Bool, _) => numbers(file, |value: bool| value.into()),
        (TypeChar::UnicodeStr | TypeChar::ByteStr, _) => file.into_vec().map(Values::Text),
        _ => return Err(unsupported(&dtype)),
    };
    let values = values.map_err(|error| malformed(&error))?;
    Ok(Array { name, shape, values, order, convention: Order::RowMajor })
}

fn numbers<T: npyz::Deserialize>(
    file: NpyFile<impl Read>,
    widen: impl Fn(T) -> f64,
) -> io::Result<Values> {
    let mut numbers = Vec::new();
    numbers.try_reserve_exact(file.len() as usize)?;
    for value in file.data::<T>().map_err(io::Error::other)? {
        numbers.push(widen(value?));
    }
    Ok(Values::Numbers(numbers))
}

/// Writes each column of `samples` as a row.
pub(crate) fn write_npy(out: &mut dyn Write, samples: &DMatrix<f64>) -> io::Result<()> {
    let shape = [samples.ncols() as u64, samples.nrows() as u64];
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(samples.as_slice().iter().copied())?;
    writer.finish()
}
