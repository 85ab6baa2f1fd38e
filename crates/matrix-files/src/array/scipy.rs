//! The sparse matrix that `scipy.sparse.save_npz` spreads over the arrays of an npz file.

use super::contents::{Array, Order, Values};
use super::sparse::{Sparse, inconsistent};
use crate::Cause;

const FORMATS: [&str; 5] = ["bsr", "coo", "csc", "csr", "dia"];

/// That one matrix, if the arrays are its parts, or else the arrays.
pub(super) fn assembled(arrays: Vec<Array>, total: &mut usize) -> Result<Vec<Array>, Cause> {
    let part = |name: &str| arrays.iter().find(|one| one.name == name).map(|one| &one.values);
    let indices = |name| match part(name) {
        Some(Values::Numbers(all)) if all.iter().all(|&index| index >= 0.0) => {
            Ok(Vec::from_iter(all.iter().map(|&index| index as usize)))
        }
        _ => Err(inconsistent()),
    };
    let (Some(Values::Text(format)), Some(data), Ok(shape)) =
        (part("format"), part("data"), indices("shape"))
    else {
        return Ok(arrays);
    };
    let Some(format) = FORMATS.into_iter().find(|known| format[..] == [*known]) else {
        return Ok(arrays);
    };
    let values = match (format, data, &shape[..]) {
        ("coo" | "csc" | "csr", Values::Numbers(values), &[height, width]) => {
            let compressed = |count| {
                Sparse::from_columns(
                    count,
                    &indices("indptr")?,
                    indices("indices")?,
                    values.clone(),
                )
            };
            let listed = |rows, columns| Sparse { rows, columns, values: values.clone() };
            let sparse = match (format, indices("coords")) {
                ("csc", _) => compressed(width)?,
                ("csr", _) => compressed(height)?.transposed(),
                (_, Ok(mut rows)) => {
                    let columns = rows.split_off(rows.len() / 2);
                    listed(rows, columns)
                }
                _ => listed(indices("row")?, indices("col")?),
            };
            sparse.written_out([height, width], total)?
        }
        (_, Values::Numbers(_), [_, _]) => {
            Values::Other("a sparse matrix of blocks or diagonals: save it after `.tocsr()`")
        }
        (_, &Values::Other(what), _) => Values::Other(what),
        _ => Values::Other("a sparse array that is not a matrix"),
    };
    let shape = if matches!(values, Values::Other(_)) { Vec::new() } else { shape };
    let (order, convention) = (Order::ColumnMajor, Order::RowMajor);
    Ok(vec![Array { name: "data".into(), shape, values, order, convention }])
}
