//! Delimited text, as spreadsheets, R and people save it.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord};

use crate::Cause;

/// The rows that decide the delimiter and the width.
const SAMPLED_ROWS: usize = 64;
/// The bytes that are parsed at a time, so that their numbers stay in the cache.
const PIECE: usize = 1 << 19;

/// Text whose delimiter has been found.
pub struct Table<'a> {
    text: Cow<'a, str>,
    pub(crate) delimiter: u8,
}

/// Some whole rows of the text.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub text: &'a str,
    start: usize,
    pub line: u64,
    line_ends: usize,
}

/// A row of a [`Table`].
pub struct Row {
    /// Its line, counting from 1.
    pub line: u64,
    start: usize,
    record: StringRecord,
}

impl Row {
    /// Its cells, without the spaces around them.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        let cell = |at| {
            let cell: &str = &self.record[at];
            let is_tight = |end: Option<&u8>| end.is_some_and(u8::is_ascii_graphic);
            if is_tight(cell.as_bytes().first()) && is_tight(cell.as_bytes().last()) {
                cell
            } else {
                cell.trim()
            }
        };
        (0..self.record.len()).map(cell)
    }

    /// The cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// An error that names this line.
    pub fn fault(&self, problem: impl Into<String>) -> Cause {
        Cause::Row { line: self.line, problem: problem.into() }
    }
}

impl<'a> Table<'a> {
    /// Takes UTF-8, or UTF-16 with a byte-order mark.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Cause> {
        let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
        if had_errors {
            return Err(Cause::Encoding);
        }
        let mut table = Self { text, delimiter: b',' };
        // Commas come late, as they may be decimal marks between other delimiters.
        table.delimiter =
            (*b"\t;, ").into_iter().find(|&delimiter| table.is_split_by(delimiter)).unwrap_or(b',');
        Ok(table)
    }

    /// The rows that are not blank.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row, Cause>> {
        self.rows_of(self.whole())
    }

    pub(crate) fn rows_of(&self, piece: Piece<'_>) -> impl Iterator<Item = Result<Row, Cause>> {
        piece.rows_split_by(self.delimiter)
    }

    /// The text from `first` on, cut at the ends of lines. A quoted cell may hold such an end, so a
    /// piece with an odd number of quotes takes all the rest.
    pub(crate) fn pieces_from(&self, first: &Row) -> Vec<Piece<'_>> {
        let (mut start, mut line, mut pieces) = (first.start, first.line, Vec::new());
        let count = |text: &[u8], wanted: u8| memchr::memchr_iter(wanted, text).count();
        while start < self.text.len() {
            let rest = &self.text.as_bytes()[start..];
            let end =
                rest.iter().skip(PIECE).position(|&byte| byte == b'\n').map(|at| PIECE + at + 1);
            let end = end.filter(|&end| count(&rest[..end], b'"') % 2 == 0).unwrap_or(rest.len());
            let line_ends = count(&rest[..end], b'\n');
            pieces.push(Piece { text: &self.text[start..start + end], start, line, line_ends });
            (start, line) = (start + end, line + line_ends as u64);
        }
        pieces
    }

    fn whole(&self) -> Piece<'_> {
        Piece { text: &self.text, start: 0, line: 1, line_ends: usize::MAX }
    }

    /// The width that most of the first rows have, or the larger in a tie.
    pub(crate) fn usual_width(&self) -> usize {
        let widths: Vec<usize> =
            self.rows().take(SAMPLED_ROWS).flatten().map(|row| row.width()).collect();
        let count = |width| widths.iter().filter(|&&other| other == width).count();
        widths.iter().copied().max_by_key(|&width| (count(width), width)).unwrap_or(0)
    }

    fn is_split_by(&self, delimiter: u8) -> bool {
        let rows = self.whole().rows_split_by(delimiter).take(SAMPLED_ROWS).flatten();
        let split: Vec<bool> = rows.map(|row| row.width() > 1).collect();
        2 * split.iter().filter(|&&split| split).count() > split.len()
    }
}

impl Piece<'_> {
    /// How many cells it can hold, in rows of this `width`.
    pub fn most_cells(self, width: usize) -> usize {
        self.line_ends.saturating_add(1).saturating_mul(width).min(self.text.len() + 1)
    }

    fn rows_split_by(self, delimiter: u8) -> impl Iterator<Item = Result<Row, Cause>> {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        let rows = builder.from_reader(self.text.as_bytes()).into_records().map(move |record| {
            let mut record = record.map_err(|error| Cause::malformed("CSV", error))?;
            let (start, line) =
                record.position().map_or((0, 0), |position| self.place_of(position));
            if delimiter == b' ' {
                record = record.iter().filter(|cell| !cell.is_empty()).collect();
            }
            Ok(Row { line, start, record })
        });
        rows.filter(|row| !matches!(row, Ok(row) if row.width() == 0))
    }

    /// The reader's position lies before the line ends that it skips on its way to a record.
    fn place_of(&self, position: &csv::Position) -> (usize, u64) {
        let ahead = self.text.as_bytes()[position.byte() as usize..].iter();
        let skipped = ahead.take_while(|byte| matches!(byte, b'\r' | b'\n'));
        let start = self.start + position.byte() as usize + skipped.clone().count();
        (
            start,
            self.line + position.line() - 1 + skipped.filter(|&&byte| byte == b'\n').count() as u64,
        )
    }
}
