use std::io;
use std::path::Path;

use lowrank_core::memory::zeros;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::array::{Array, Order, Values, choose, read_arrays};
use crate::error::{At, Cause, Error, Wanted, catch_panic};
use crate::file::{extension, read_large, read_stream};
use crate::format::Source;
use crate::market::{BANNER, read_market};
use crate::sheet::Sheet;
use crate::table::Table;
use crate::workbook::read_sheet;
use crate::{Choice, Id, LabelledTable, MatrixOptions};

/// Reads the numbers of a table. Each row of the file becomes a column.
pub fn read_matrix(path: &Path, options: &MatrixOptions) -> Result<DMatrix<f64>, Error> {
    Ok(read_table(path, options)?.values)
}

/// Reads a table with its names. The path `-` is standard input.
pub fn read_table(path: &Path, options: &MatrixOptions) -> Result<LabelledTable, Error> {
    let table = read_tables(path, options, &[Choice::default()])?.remove(0);
    match table.account.absent.first() {
        Some(column) => Err(Cause::NoSuchColumn(format!("{column:?}"))).at(path),
        None => Ok(table),
    }
}

/// Reads a file once, and makes a table for each of the `choices`. A column that was to be dropped
/// but is not there is no error: the account lists it.
pub fn read_tables(
    path: &Path,
    options: &MatrixOptions,
    choices: &[Choice],
) -> Result<Vec<LabelledTable>, Error> {
    let cut = |sheet: Sheet<'_>| tables_of(sheet, options, choices);
    let read = || match Source::of(path)? {
        Source::Arrays => cut(LabelledTable::from(samples_of(read_arrays(path)?, options)?).into()),
        Source::Cells if path == "-" => {
            read_bytes(&read_stream(io::stdin())?, false, options, choices)
        }
        Source::Cells => {
            read_bytes(&read_large(path)?, extension(path) == "xlsx", options, choices)
        }
    };
    read().at(path)
}

fn read_bytes(
    bytes: &[u8],
    is_workbook: bool,
    options: &MatrixOptions,
    choices: &[Choice],
) -> Result<Vec<LabelledTable>, Cause> {
    let (table, remark) = if is_workbook || bytes.starts_with(b"PK\x03\x04") {
        let (table, name) = catch_panic(|| read_sheet(bytes, options.array.as_deref()))?;
        (table, Some(format!("The sheet is {name:?}.")))
    } else if bytes.iter().take(1024).any(|&byte| byte == 0)
        && encoding_rs::Encoding::for_bom(bytes).is_none()
    {
        return Err(Cause::Encoding);
    } else if let Ok(table) = Table::new(bytes) {
        (table, None)
    } else {
        // This is what Excel saves as plain CSV. A wrong guess can garble names, but no number.
        let table = Table::of_text(encoding_rs::WINDOWS_1252.decode(bytes).0);
        (table, Some("The text is not UTF-8, so it is read as Windows-1252.".into()))
    };
    if table.text.starts_with(BANNER) {
        let unlisted = if options.triplets { f64::NAN } else { 0.0 };
        let mut sheet = Sheet::from(LabelledTable::from(read_market(&table.text, unlisted)?));
        let unlisted = if options.triplets { "missing" } else { "zero" };
        sheet.account.remarks.push(format!("Any entry that is not listed is {unlisted}."));
        let allows_missing = options.allows_missing || options.triplets;
        let options = MatrixOptions { triplets: false, allows_missing, ..options.clone() };
        return tables_of(sheet, &options, choices);
    }
    let mut sheet = Sheet::of_text(&table, options)?;
    sheet.account.remarks.extend(remark);
    tables_of(sheet, options, choices)
}

/// Columns are chosen from the table as it is after any change of shape.
fn tables_of(
    sheet: Sheet<'_>,
    options: &MatrixOptions,
    choices: &[Choice],
) -> Result<Vec<LabelledTable>, Cause> {
    if !options.transpose && !options.triplets {
        return sheet.tables(options, choices);
    }
    let mut table = sheet.tables(options, &[Choice::default()])?.remove(0);
    if options.triplets {
        table = table.pivoted()?;
    }
    if options.transpose {
        free_memory::check(size_of_val(table.values.as_slice()))?;
        table = table.transposed();
        table.account.remarks.push("Each of the file's columns is a sample.".into());
        if options.id == Id::Absent {
            table.keys.clear();
        }
    }
    Sheet::from(table)
        .tables(&MatrixOptions { allows_missing: true, ..MatrixOptions::default() }, choices)
}

/// Gathers samples from values that run feature by feature, a few at a time to stay in the cache.
fn from_features(values: &[f64], width: usize, count: usize) -> DMatrix<f64> {
    const BLOCK: usize = 32;
    let mut samples = zeros(width, count);
    samples.as_mut_slice().par_chunks_mut(BLOCK * width).enumerate().for_each(|(block, out)| {
        for (feature, values) in values.chunks_exact(count).enumerate() {
            let places = out[feature..].iter_mut().step_by(width);
            places.zip(&values[block * BLOCK..]).for_each(|(out, &value)| *out = value);
        }
    });
    samples
}

fn samples_of(mut arrays: Vec<Array>, options: &MatrixOptions) -> Result<DMatrix<f64>, Cause> {
    // Labels and settings are often saved beside the one real matrix.
    let is_matrix = |array: &Array| array.has_numbers() && array.vector_length().is_none();
    let fits = if options.array.is_none() && arrays.iter().any(is_matrix) {
        is_matrix
    } else {
        Array::has_numbers
    };
    let array =
        arrays.swap_remove(choose(&arrays, Wanted::Matrix, options.array.as_deref(), fits, &[])?);
    let (count, width) = match array.shape[..] {
        [count] => (count, 1),
        [count, width] => (count, width),
        _ => {
            return Err(Cause::Unsupported(format!(
                "{array} has {} axes, not 2",
                array.shape.len()
            )));
        }
    };
    Ok(match (array.values, array.order) {
        (Values::Numbers(all), Order::RowMajor) => DMatrix::from_vec(width, count, all),
        (Values::Numbers(all), Order::ColumnMajor) => {
            free_memory::check(size_of_val(&*all))?;
            from_features(&all, width, count)
        }
        _ => return Err(Cause::NoNumbers),
    })
}
