//! What is known of the objects beside their values: in columns, or in a file of its own.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use matrix_files::array::{Array, Values, choose, read_arrays};
use matrix_files::table::Table;
use matrix_files::{LabelledTable, Source, TextColumn, Wanted, spreadsheet_text};

pub const LABEL: &str = "label";
pub const NAME: &str = "path";
pub const VIEW: &str = "view";
pub const ROLE: &str = "role";
/// What the classes are called, as an array or as a file. A column called `y` is often a coordinate.
pub const LABEL_NAMES: [&str; 9] =
    ["label", "labels", "class", "subject", "target", "targets", "gnd", "gt", "y"];
/// Those of the table that `embed` writes beside an npy file.
pub const SIDECAR_HEADINGS: [&str; 5] = ["row", NAME, LABEL, VIEW, ROLE];

/// From here on, two whole numbers can become one `f64`.
const MOST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// Where the paths and the labels of an npy file's rows are.
pub fn sidecar(features: &Path) -> PathBuf {
    features.with_extension("labels.csv")
}

pub fn is_named_as_labels(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    LABEL_NAMES.contains(&&*stem.to_lowercase())
}

/// What a column of this `heading` says of an object, unless it is data.
pub fn kind_of(heading: &str) -> Option<&'static str> {
    match &*heading.to_lowercase() {
        "y" => None,
        name if LABEL_NAMES.contains(&name) => Some(LABEL),
        name => [NAME, VIEW, ROLE].into_iter().find(|&kind| kind == name),
    }
}

/// The cells at the start of a text file, without its comments. Nothing if it is no text.
pub fn first_rows(path: &Path) -> Vec<Vec<String>> {
    const BYTES: u64 = 1 << 20;
    const ROWS: usize = 5;
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(BYTES).read_to_end(&mut bytes));
    let rows = rows_of(&bytes).or_else(|_| rows_of(String::from_utf8_lossy(&bytes).as_bytes()));
    let is_comment = |row: &Vec<String>| row.first().is_some_and(|cell| cell.starts_with('#'));
    rows.unwrap_or_default().into_iter().filter(|row| !is_comment(row)).take(ROWS).collect()
}

fn rows_of(bytes: &[u8]) -> Result<Vec<Vec<String>>> {
    let unguarded = |cell: &str| {
        cell.strip_prefix('\'').filter(|rest| spreadsheet_text(rest) == cell).unwrap_or(cell).into()
    };
    Table::new(bytes)?.rows().map(|row| Ok(row?.cells().map(unguarded).collect())).collect()
}

pub fn column(kind: &str, cells: Vec<String>) -> TextColumn {
    TextColumn { name: kind.into(), cells }
}

/// The labels in an array of text or of numbers.
pub fn of_array(array: &Array) -> Result<TextColumn> {
    array.check_read()?;
    let text = |number: &f64| {
        ensure!(number.abs() < MOST_EXACT, "{number} cannot be a label: save the labels as text");
        Ok(number.to_string())
    };
    Ok(match &array.values {
        Values::Text(texts) => column(LABEL, texts.clone()),
        Values::Numbers(numbers) => column(LABEL, numbers.iter().map(text).collect::<Result<_>>()?),
        _ => bail!("{array} holds no labels"),
    })
}

/// Gives `table` the labels in the file at `path`, or in its `array` of this name.
pub fn attach(path: &Path, array: Option<&str>, table: &mut LabelledTable) -> Result<()> {
    let read = || {
        let columns = match Source::of(path)? {
            Source::Arrays => {
                let arrays = read_arrays(path)?;
                let is_vector = |array: &Array| array.vector_length().is_some();
                vec![of_array(
                    &arrays[choose(&arrays, Wanted::Labels, array, is_vector, &LABEL_NAMES)?],
                )?]
            }
            _ => of_text(rows_of(&fs::read(path)?)?, table)?,
        };
        let (found, rows) = (columns[0].cells.len(), table.values.ncols());
        ensure!(found == rows, "holds {found} labels, but there are {rows} feature vectors");
        Ok(columns)
    };
    table.labels.extend(read().with_context(|| path.display().to_string())?);
    Ok(())
}

/// The classes are in the column of that name, or else in the last.
fn of_text(mut rows: Vec<Vec<String>>, table: &LabelledTable) -> Result<Vec<TextColumn>> {
    let (count, width) = (table.values.ncols(), rows.first().context("is empty")?.len());
    let has_header = rows.len() == count + 1 || rows[0].iter().any(|cell| kind_of(cell).is_some());
    let header = if has_header { rows.remove(0) } else { Vec::new() };
    ensure!(rows.iter().all(|row| row.len() == width), "has rows of different lengths");
    let named = |kind| header.iter().position(|heading| kind_of(heading) == Some(kind));
    let label = named(LABEL).unwrap_or(width.saturating_sub(1));

    if !table.keys.is_empty() && width > 1 {
        let order_by = |key: usize| {
            let places: HashMap<&str, usize> = rows.iter().map(|row| &*row[key]).zip(0..).collect();
            (0..count)
                .map(|at| places.get(&*table.row_name(at)).copied())
                .collect::<Option<Vec<_>>>()
        };
        let order = (0..width).filter(|&key| key != label).find_map(order_by);
        let order = order.context("has no column with the names of all the feature vectors")?;
        rows = order.into_iter().map(|at| rows[at].clone()).collect();
    }
    let others = [NAME, VIEW, ROLE].into_iter().filter_map(|kind| Some((kind, named(kind)?)));
    let cut =
        |(kind, at): (&str, usize)| column(kind, rows.iter().map(|row| row[at].clone()).collect());
    Ok([(LABEL, label)].into_iter().chain(others).map(cut).collect())
}
