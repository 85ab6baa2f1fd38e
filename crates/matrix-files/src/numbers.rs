//! A matrix of numbers in delimited text.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use lowrank_core::memory::zeros;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::Cause;
use crate::table::{Piece, Row, Table};

/// How programs write a missing value, in lower case. Such a cell is never a name.
const MISSING: [&str; 8] = ["", "na", "n/a", "#n/a", "nan", "null", "?", "-"];

/// Whether the first row names the columns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Header {
    /// It does if it holds words. A row that counts 0, 1, 2, 3 and so on is an error.
    #[default]
    Detect,
    /// It does.
    Present,
    /// It is a sample.
    Absent,
}

/// A column of a matrix file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// Counting from 0, or back from -1 for the last.
    Position(isize),
    /// By its header.
    Named(String),
}

impl FromStr for Column {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.parse().map_or_else(|_| Self::Named(text.into()), Self::Position))
    }
}

impl fmt::Display for Column {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Position(position) => write!(formatter, "{position} (counting from 0)"),
            Self::Named(name) => write!(formatter, "{name:?}"),
        }
    }
}

/// How to read a matrix file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MatrixOptions {
    /// Whether a text file's first row names the columns.
    pub header: Header,
    /// Columns to leave out, such as labels. `first` and `last` serve as names.
    pub drop: Vec<Column>,
    /// The array of a MAT or npz file, where several could be meant.
    pub array: Option<String>,
    /// Whether an empty cell, `NA` and the like become NaN. Otherwise they are an error.
    pub allows_missing: bool,
}

pub(crate) fn read_numbers(
    table: &Table<'_>,
    options: &MatrixOptions,
) -> Result<DMatrix<f64>, Cause> {
    let width = table.usual_width();
    let is_title = |row: &Row| row.width() == 1 && width > 2 && row.cells().any(is_word);
    let mut rows = table.rows().skip_while(|row| row.as_ref().is_ok_and(is_title)).peekable();

    let mut header = None;
    if options.header != Header::Absent {
        while let Some(row) = rows.next_if(|row| row.as_ref().is_ok_and(is_header)) {
            header = Some(row?);
        }
    }
    if header.as_ref().is_none_or(|row| row.width() + 1 < width.max(3) && row.width() < width) {
        header = match (options.header, rows.peek()) {
            (Header::Present, _) => rows.next().transpose()?,
            (Header::Detect, Some(Ok(row))) if counts_columns(row) => {
                return Err(Cause::AmbiguousHeader { line: row.line });
            }
            _ => None,
        };
    }
    // R's write.table leaves out the header's cell above the row names.
    let mut names: Vec<&str> =
        header.iter().flat_map(|row| row.cells().take(row.width())).collect();
    if !names.is_empty() && names.len() + 1 == width {
        names.insert(0, "");
    }
    let width = width.max(names.len());

    let mut dropped = dropped_columns(&options.drop, width, &names)?;
    let first_cells = table.rows().flatten().filter(|row| row.width() == width);
    let mut first_cells = first_cells.map(|row| row.cells().next().is_some_and(is_word));
    if width > 1 && (names.first() == Some(&"") || first_cells.all(|is_word| is_word)) {
        dropped.push(0);
    }
    let kept: Vec<bool> = (0..width).map(|column| !dropped.contains(&column)).collect();

    let first = rows.next().ok_or(Cause::NoNumbers)??;
    let read = |piece| match read_plain(piece, table.delimiter, &kept) {
        Some(plain) => Ok(plain),
        None => read_rows(table.rows_of(piece), &kept, options.allows_missing),
    };
    let pieces = table.pieces_from(&first);
    // The pieces' numbers and the joined matrix are held at once.
    let cells: usize = pieces.iter().map(|piece| piece.most_cells(width)).sum();
    free_memory::check(cells.saturating_mul(2 * size_of::<f64>()))?;
    let pieces: Vec<_> = pieces.into_par_iter().map(read).collect();
    let (pieces, marks): (Vec<_>, Vec<_>) = pieces.into_iter().collect::<Result<_, _>>()?;
    marks.into_iter().fold(DecimalMarks::between(table.delimiter), DecimalMarks::then).check()?;
    match pieces.iter().all(Vec::is_empty) {
        true => Err(Cause::NoNumbers),
        false => Ok(joined(pieces, kept.iter().filter(|&&kept| kept).count())),
    }
}

/// Full rows of bare numbers, as programs write large files, at several times the general speed.
fn read_plain(piece: Piece<'_>, delimiter: u8, kept: &[bool]) -> Option<(Vec<f64>, DecimalMarks)> {
    let mut rest = piece.text.as_bytes();
    let mut numbers = Vec::with_capacity(piece.most_cells(kept.len()));
    while !rest.is_empty() {
        for (column, &is_kept) in (1..).zip(kept) {
            let (number, length) =
                fast_float2::parse_partial::<f64, _>(rest).ok().filter(|n| n.0.is_finite())?;
            numbers.extend(is_kept.then_some(number));
            rest = match (&rest[length..], column == kept.len()) {
                ([next, after @ ..], false) if *next == delimiter => after,
                ([b'\n', after @ ..] | [b'\r', b'\n', after @ ..] | after @ [], true) => after,
                _ => return None,
            };
        }
    }
    let first_point = piece.text.contains('.').then_some(piece.line);
    Some((numbers, DecimalMarks { first_point, ..DecimalMarks::default() }))
}

fn read_rows(
    rows: impl Iterator<Item = Result<Row, Cause>>,
    kept: &[bool],
    allows_missing: bool,
) -> Result<(Vec<f64>, DecimalMarks), Cause> {
    let (mut numbers, mut marks, width) = (Vec::new(), DecimalMarks::default(), kept.len());
    for row in rows {
        let row = row?;
        if row.cells().len() < width || row.width() > width {
            return Err(row.fault(format!("has {} cells, not {width}", row.cells().len())));
        }
        for (column, cell) in row.cells().take(width).enumerate().filter(|&(at, _)| kept[at]) {
            let (line, column) = (row.line, column + 1);
            numbers.push(match marks.parse(cell, line) {
                Some(number) => number,
                None if !is_missing(cell) => {
                    return Err(Cause::NotANumber { line, column, found: cell.into() });
                }
                None if allows_missing => f64::NAN,
                None => return Err(Cause::Missing { line, column, found: cell.into() }),
            });
        }
    }
    Ok((numbers, marks))
}

/// The pieces' samples of this `length`. The threads share the cost of fresh memory.
fn joined(pieces: Vec<Vec<f64>>, length: usize) -> DMatrix<f64> {
    let mut all = zeros(length, pieces.iter().map(Vec::len).sum::<usize>() / length);
    let mut rest = all.as_mut_slice();
    let places: Vec<_> =
        pieces.iter().filter_map(|piece| rest.split_off_mut(..piece.len())).collect();
    places.into_par_iter().zip(pieces).for_each(|(place, piece)| place.copy_from_slice(&piece));
    all
}

fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

pub(crate) fn dropped_columns(
    columns: &[Column],
    width: usize,
    names: &[&str],
) -> Result<Vec<usize>, Cause> {
    let position = |column: &Column| match column {
        &Column::Position(at) if at < 0 => width.checked_add_signed(at),
        &Column::Position(at) => Some(at.unsigned_abs()).filter(|&at| at < width),
        Column::Named(name) => (names.iter().position(|other| other.eq_ignore_ascii_case(name)))
            .or((name == "first").then_some(0))
            .or(width.checked_sub(1).filter(|_| name == "last")),
    };
    let find = |column| position(column).ok_or_else(|| Cause::NoSuchColumn(column.to_string()));
    let mut dropped = columns.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    dropped.sort_unstable();
    dropped.dedup();
    Ok(dropped)
}

fn is_word(cell: &str) -> bool {
    !is_missing(cell)
        && cell.replace(',', ".").parse::<f64>().is_err()
        && cell.chars().any(char::is_alphabetic)
}

/// Words only, apart from empty cells.
fn is_header(row: &Row) -> bool {
    row.cells().all(|cell| cell.is_empty() || is_word(cell))
}

/// pandas names columns 0, 1, 2 and so on. An index before them or a label after is allowed.
fn counts_columns(row: &Row) -> bool {
    let cells = row.cells().take(row.width() - 1).skip_while(|cell| cell.is_empty());
    row.width() > 4 && cells.enumerate().all(|(column, cell)| cell.parse() == Ok(column))
}

/// Reads numbers with either decimal mark, and notices where a comma may group thousands.
#[derive(Default)]
struct DecimalMarks {
    comma_is_certain: bool,
    first_comma: Option<u64>,
    first_point: Option<u64>,
}

impl DecimalMarks {
    fn between(delimiter: u8) -> Self {
        Self { comma_is_certain: delimiter == b';', ..Self::default() }
    }

    fn parse(&mut self, cell: &str, line: u64) -> Option<f64> {
        let number = match cell.parse::<f64>() {
            Ok(number) => {
                self.first_point = self.first_point.or_else(|| cell.contains('.').then_some(line));
                number
            }
            Err(_) => {
                let (whole, fraction) = cell.split_once(',')?;
                self.first_comma.get_or_insert(line);
                self.comma_is_certain |= fraction.len() != 3 || matches!(whole, "0" | "-0");
                format!("{whole}.{fraction}").parse().ok()?
            }
        };
        number.is_finite().then_some(number)
    }

    fn then(self, later: Self) -> Self {
        Self {
            comma_is_certain: self.comma_is_certain || later.comma_is_certain,
            first_comma: self.first_comma.or(later.first_comma),
            first_point: self.first_point.or(later.first_point),
        }
    }

    fn check(&self) -> Result<(), Cause> {
        match self.first_comma {
            Some(line) if self.first_point.is_some() || !self.comma_is_certain => {
                let problem = "a comma or a point may be grouping thousands: save plain numbers";
                Err(Cause::Row { line, problem: problem.into() })
            }
            _ => Ok(()),
        }
    }
}
