use std::path::Path;

use matfile::{MatFile, NumericData};

use super::{Array, Order, Values};
use crate::Cause;

/// The real numeric arrays of a MAT file of version 5 to 7.
pub(crate) fn read_mat(path: &Path) -> Result<Vec<Array>, Cause> {
    let bytes = std::fs::read(path)?;
    if bytes.starts_with(b"MATLAB 7.3") {
        return Err(Cause::Unsupported("is a MAT file of version 7.3: save it with -v7".into()));
    }
    // The parser's own message quotes the file's bytes at length.
    let file = MatFile::parse(bytes.as_slice())
        .map_err(|_| Cause::malformed("a MAT file of version 5 to 7", "save it again with -v7"))?;
    let array = |array: &matfile::Array| {
        let numbers = real_values(array.data())?;
        let count = array.size().iter().try_fold(1usize, |count, &side| count.checked_mul(side));
        (count == Some(numbers.len())).then(|| Array {
            name: array.name().into(),
            shape: array.size().clone(),
            values: Values::Numbers(numbers),
            order: Order::ColumnMajor,
            convention: Order::ColumnMajor,
        })
    };
    Ok(file.arrays().iter().filter_map(array).collect())
}

fn real_values(data: &NumericData) -> Option<Vec<f64>> {
    macro_rules! widen {
        ($($class:ident),*) => {
            match data {
                $(NumericData::$class { real, imag: None } => {
                    Some(real.iter().map(|&value| value as f64).collect())
                })*
                NumericData::Double { real, imag: None } => Some(real.clone()),
                _ => None,
            }
        };
    }
    widen!(Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Single)
}
