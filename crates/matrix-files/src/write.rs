use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use nalgebra::DMatrix;
use npyz::{WriteOptions, WriterBuilder};

use crate::cell::spreadsheet_text;
use crate::table::Table;
use crate::{Cause, Error, LabelledTable, MatrixFormat, write_atomically};

/// How much of a file's start shows which program wrote it.
const TELLING_BYTES: u64 = 1 << 16;
const LONGEST_HEADER: u64 = 1 << 26;
/// A table's first number ends in these needless zeros, and no other does. That marks the file as
/// written here, without troubling any program that reads it.
const MARK: &str = "000";

/// Writes each column of `samples` as a row, with every digit.
pub fn write_matrix(path: &Path, samples: &DMatrix<f64>) -> Result<(), Error> {
    let format = MatrixFormat::of(path)?;
    write_atomically(path, |out| match format {
        MatrixFormat::Npy => write_npy(out, samples),
        MatrixFormat::Text(delimiter) => write_text(out, samples, delimiter),
    })
}

/// Writes a table with its names, which are quoted and [safe for a spreadsheet](spreadsheet_text).
/// A missing cell is empty. An npy file holds only the numbers, and the labels are not written.
pub fn write_table(path: &Path, table: &LabelledTable) -> Result<(), Error> {
    let (width, height) = table.values.shape();
    let has_names = table.column_names.is_some() || !table.keys.is_empty();
    if table.keys.iter().any(|key| key.cells.len() != height)
        || table.column_names.as_ref().is_some_and(|names| names.len() != width)
    {
        let cause = Cause::Unsupported("the table's names and values differ in number".into());
        return Err(Error { path: path.into(), cause });
    }
    match MatrixFormat::of(path)? {
        MatrixFormat::Text(delimiter) if has_names => {
            write_atomically(path, |out| write_named(out, table, delimiter))
        }
        _ => write_matrix(path, &table.values),
    }
}

fn write_named(out: &mut dyn Write, table: &LabelledTable, delimiter: char) -> io::Result<()> {
    let quoted = |name: &String| format!("\"{}\"", spreadsheet_text(name).replace('"', "\"\""));
    let (between, mut is_marked) = (delimiter.to_string(), false);
    if let Some(names) = &table.column_names {
        let header = table.keys.iter().map(|key| &key.name).chain(names).map(quoted);
        writeln!(out, "{}", header.collect::<Vec<_>>().join(&between))?;
    }
    for (at, sample) in table.values.column_iter().enumerate() {
        let names: Vec<String> = table.keys.iter().map(|key| quoted(&key.cells[at])).collect();
        write!(out, "{}", names.join(&between))?;
        for (column, value) in (names.len()..).zip(&sample) {
            write!(out, "{}", if column > 0 { &between } else { "" })?;
            match value.is_nan() {
                // An empty line would be skipped.
                true if names.len() + sample.len() == 1 => write!(out, "\"\"")?,
                true => {}
                false if is_marked => write!(out, "{value:?}")?,
                false => write!(out, "{}", marked(*value))?,
            }
            is_marked |= !value.is_nan();
        }
        writeln!(out)?;
    }
    Ok(())
}

fn marked(value: f64) -> String {
    let text = format!("{value:?}");
    match text.split_once('e') {
        Some((digits, power)) if digits.contains('.') => format!("{digits}{MARK}e{power}"),
        Some((digits, power)) => format!("{digits}.{MARK}e{power}"),
        None if value.is_finite() => text + MARK,
        None => text,
    }
}

pub(crate) fn write_npy(out: &mut dyn Write, samples: &DMatrix<f64>) -> io::Result<()> {
    let shape = [samples.ncols() as u64, samples.nrows() as u64];
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(samples.as_slice().iter().copied())?;
    writer.finish()
}

fn write_text(out: &mut dyn Write, samples: &DMatrix<f64>, delimiter: char) -> io::Result<()> {
    for sample in samples.as_slice().chunks_exact(samples.nrows().max(1)) {
        for (position, value) in (1..).zip(sample) {
            write!(out, "{value:?}{}", if position < sample.len() { delimiter } else { '\n' })?;
        }
    }
    Ok(())
}

/// Whether a file begins exactly as one from [`write_matrix`] or [`write_table`] does. A table or
/// an array that another program saved does not, unless it is bare floating-point numbers.
pub fn is_written_matrix(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| {
        let mut file = BufReader::new(file);
        if file.fill_buf()?.starts_with(b"\"") {
            file.by_ref().take(LONGEST_HEADER).read_until(b'\n', &mut start)?;
        }
        file.take(TELLING_BYTES).read_to_end(&mut start)
    });
    let text = String::from_utf8_lossy(&start);
    match MatrixFormat::of(path) {
        _ if read.is_err() => false,
        // NumPy puts no comma after the last side.
        Ok(MatrixFormat::Npy) => text
            .split_once("{'descr': '<f8', 'fortran_order': False, 'shape': (")
            .and_then(|(_, rest)| rest.split_once(", ), }"))
            .is_some_and(|(sides, _)| {
                sides.split(", ").map(|side| side.parse::<u64>().is_ok()).eq([true; 2])
            }),
        Ok(MatrixFormat::Text(delimiter)) if text.starts_with('"') => {
            let whole_cells = text.rsplit_once([delimiter, '\n']).map_or("", |(cells, _)| cells);
            let table = Table { text: whole_cells.into(), delimiter: delimiter as u8 };
            let cells =
                table.rows().flatten().flat_map(|row| row.texts.into_iter().zip(row.are_quoted));
            let mut numbers = cells.filter(|(cell, is_quoted)| !is_quoted && !cell.is_empty());
            let is_marked = |cell: String| cell.parse().is_ok_and(|value| marked(value) == cell);
            match numbers.next() {
                Some((first, _)) => {
                    is_marked(first) && numbers.all(|(cell, _)| is_as_written(&cell))
                }
                // A list of nothing is a header alone.
                None => text.ends_with("\"\n") && table.rows().count() == 1,
            }
        }
        Ok(MatrixFormat::Text(delimiter)) => {
            // The last cell may have been cut.
            let whole_cells = text.rsplit_once([delimiter, '\n']);
            whole_cells.is_some_and(|(cells, _)| cells.split([delimiter, '\n']).all(is_as_written))
        }
        Err(_) => false,
    }
}

fn is_as_written(cell: &str) -> bool {
    cell.parse::<f64>().is_ok_and(|value| format!("{value:?}") == cell)
}
