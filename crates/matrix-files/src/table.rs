//! Delimited text, as spreadsheets, R and people save it.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

use crate::Cause;
use crate::cell::{is_integer, value_of};
use crate::cursor::Cursor;

/// The delimiter and the width are proposed by the rows in this many bytes, or by a few if they
/// are long. Every other row then has to fit them.
const SAMPLED_BYTES: usize = 1 << 15;
const FEWEST_SAMPLED_ROWS: usize = 5;
/// The bytes that are parsed at a time, so that their numbers stay in the cache.
const PIECE: usize = 1 << 19;

/// Text whose delimiter has been found.
pub struct Table<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) delimiter: u8,
}

/// A row of a [`Table`].
pub struct Row {
    /// Its line, counting from 1.
    pub line: u64,
    /// Its first byte, and the first after it.
    pub(crate) bytes: Range<usize>,
    pub(crate) texts: Vec<String>,
    pub(crate) are_quoted: Vec<bool>,
}

impl Row {
    /// Its cells, without the spaces around them.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        self.texts.iter().map(String::as_str)
    }

    /// The cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// An error that names this line.
    pub fn fault(&self, problem: impl Into<String>) -> Cause {
        Cause::Row { line: self.line, problem: problem.into() }
    }

    pub(crate) fn read(cursor: &mut Cursor<'_>, line: u64) -> Self {
        let (start, mut texts, mut are_quoted) = (cursor.at, Vec::new(), Vec::new());
        loop {
            let cell = cursor.cell();
            texts.push(cell.text.to_owned());
            are_quoted.push(cell.is_quoted);
            if cell.is_last {
                return Self { line, bytes: start..cursor.at, texts, are_quoted };
            }
        }
    }

    /// How many of its cells are words, and how many are numbers.
    pub(crate) fn words_and_numbers(&self) -> (usize, usize) {
        let count = |is: fn(f64) -> bool| self.cells().filter(|cell| is(value_of(cell))).count();
        (count(f64::is_infinite), count(f64::is_finite))
    }
}

impl<'a> Table<'a> {
    /// Takes UTF-8, or UTF-16 with a byte-order mark.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Cause> {
        let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
        if had_errors { Err(Cause::Encoding) } else { Ok(Self::of_text(text)) }
    }

    pub(crate) fn of_text(text: Cow<'a, str>) -> Self {
        let mut table = Self { text, delimiter: b',' };
        // Commas come late, as they may be decimal marks between other delimiters.
        let found = (*b"\t;, ").into_iter().find(|&delimiter| table.is_split_by(delimiter));
        table.delimiter = match found {
            Some(b',') | None if table.is_one_column_with_decimal_commas() => b'\t',
            _ => found.unwrap_or(b','),
        };
        table
    }

    /// The rows that are not blank.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row, Cause>> {
        let (mut cursor, mut line) = (self.cursor(0), 1);
        let rows = iter::from_fn(move || {
            let row = (!cursor.is_done()).then(|| Row::read(&mut cursor, line))?;
            line += line_ends(&self.text[row.bytes.clone()]) as u64;
            Some(if cursor.has_open_quote { Err(row.fault(OPEN_QUOTE)) } else { Ok(row) })
        });
        rows.filter(|row| !matches!(row, Ok(row) if row.width() == 0))
    }

    pub(crate) fn cursor(&self, at: usize) -> Cursor<'_> {
        Cursor::new(&self.text, at, self.delimiter)
    }

    pub(crate) fn line_at(&self, byte: usize) -> u64 {
        1 + line_ends(&self.text[..byte]) as u64
    }

    pub(crate) fn row_at(&self, byte: usize) -> Row {
        Row::read(&mut self.cursor(byte), self.line_at(byte))
    }

    /// The text from `start` on, cut at the ends of lines. A quoted cell may hold such an end, so a
    /// piece with an odd number of quotes takes all the rest.
    pub(crate) fn pieces_from(&self, mut start: usize) -> Vec<Range<usize>> {
        let mut pieces = Vec::new();
        while start < self.text.len() {
            let rest = &self.text.as_bytes()[start..];
            let end = rest.get(PIECE..).and_then(|late| memchr::memchr(b'\n', late));
            let is_closed =
                |&end: &usize| memchr::memchr_iter(b'"', &rest[..end]).count().is_multiple_of(2);
            let length = end.map(|at| PIECE + at + 1).filter(is_closed).unwrap_or(rest.len());
            pieces.push(start..start + length);
            start += length;
        }
        pieces
    }

    /// The first rows that are neither empty lines nor comments. Their lines are not counted.
    pub(crate) fn sample(&self, delimiter: u8) -> Vec<Row> {
        let (mut cursor, mut rows) = (Cursor::new(&self.text, 0, delimiter), Vec::new());
        let mut bytes = 0;
        while !cursor.is_done() && (bytes < SAMPLED_BYTES || rows.len() < FEWEST_SAMPLED_ROWS) {
            cursor.enter_row();
            if cursor.hash() == Some(true) {
                cursor.line();
                continue;
            }
            let row = Row::read(&mut cursor, 0);
            if row.width() > 0 {
                bytes += row.bytes.len();
                rows.push(row);
            }
        }
        rows
    }

    fn is_split_by(&self, delimiter: u8) -> bool {
        let rows = self.sample(delimiter);
        2 * rows.iter().filter(|row| row.texts.len() > 1).count() > rows.len()
    }

    /// Rows such as `3,14` are one column if a single name heads them, or if a half such as `-0` or
    /// `05` is no way to write a whole number.
    fn is_one_column_with_decimal_commas(&self) -> bool {
        let rows = self.sample(b',');
        let Some(first) = rows.first() else { return false };
        let has_one_name = first.texts.len() == 1 && first.words_and_numbers().0 == 1;
        let (mut has_odd_half, mut counts_rows) = (false, true);
        for (number, row) in (1..).zip(&rows[usize::from(has_one_name)..]) {
            match &row.texts[..] {
                [only] if !value_of(only).is_infinite() => counts_rows = false,
                [whole, rest] if is_integer(whole) && is_integer(rest) => {
                    if row.are_quoted.contains(&true) || rest.starts_with('-') {
                        return false;
                    }
                    has_odd_half |= whole == "-0" || (rest.len() > 1 && rest.starts_with('0'));
                    counts_rows &= whole.parse() == Ok(number);
                }
                _ => return false,
            }
        }
        has_odd_half || (has_one_name && !counts_rows)
    }
}

pub(crate) const OPEN_QUOTE: &str = "has a quote that is never closed";

/// Old Macintosh programs end a line with a carriage return alone.
pub(crate) fn line_ends(text: &str) -> usize {
    let count = |end| memchr::memchr_iter(end, text.as_bytes()).count();
    match count(b'\n') {
        0 => count(b'\r'),
        feeds => feeds,
    }
}
