//! Delimited text, as spreadsheets, R and people save it.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

use crate::Cause;

/// The rows that decide the delimiter and the width.
const SAMPLED_ROWS: usize = 64;

pub(crate) struct Table {
    text: String,
    pub delimiter: u8,
}

pub(crate) struct Row {
    pub line: u64,
    record: StringRecord,
}

impl Row {
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        let cell = |at| self.record[at].trim();
        (0..self.record.len()).map(cell)
    }

    /// The cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn fault(&self, problem: impl Into<String>) -> Cause {
        Cause::Row { line: self.line, problem: problem.into() }
    }
}

impl Table {
    pub fn read(path: &Path) -> Result<Self, Cause> {
        let bytes = std::fs::read(path)?;
        let (text, _, had_errors) = encoding_rs::UTF_8.decode(&bytes);
        if had_errors {
            return Err(Cause::Encoding);
        }
        let mut table = Self { text: text.into_owned(), delimiter: b',' };
        // Commas come late, as they may be decimal marks between other delimiters.
        table.delimiter = [b'\t', b';', b',', b' ']
            .into_iter()
            .find(|&delimiter| table.is_split_by(delimiter))
            .unwrap_or(b',');
        Ok(table)
    }

    /// The rows that are not blank.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row, Cause>> {
        self.rows_split_by(self.delimiter)
    }

    /// The width that most of the first rows have, or the larger in a tie.
    pub fn usual_width(&self) -> usize {
        let widths: Vec<usize> =
            self.rows().take(SAMPLED_ROWS).flatten().map(|row| row.width()).collect();
        let count = |width| widths.iter().filter(|&&other| other == width).count();
        widths.iter().copied().max_by_key(|&width| (count(width), width)).unwrap_or(0)
    }

    fn is_split_by(&self, delimiter: u8) -> bool {
        let rows = self.rows_split_by(delimiter).take(SAMPLED_ROWS).flatten();
        let split: Vec<bool> = rows.map(|row| row.width() > 1).collect();
        2 * split.iter().filter(|&&split| split).count() > split.len()
    }

    fn rows_split_by(&self, delimiter: u8) -> impl Iterator<Item = Result<Row, Cause>> {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        let rows = builder.from_reader(self.text.as_bytes()).into_records().map(move |record| {
            let mut record = record.map_err(|error| Cause::malformed("CSV", error))?;
            let line = record.position().map_or(0, |position| self.line_of(position));
            if delimiter == b' ' {
                record = record.iter().filter(|cell| !cell.is_empty()).collect();
            }
            Ok(Row { line, record })
        });
        rows.filter(|row| !matches!(row, Ok(row) if row.width() == 0))
    }

    /// The reader's position lies before the line ends that it skips on its way to a record.
    fn line_of(&self, position: &csv::Position) -> u64 {
        let ahead = self.text.as_bytes()[position.byte() as usize..].iter();
        let skipped = ahead.take_while(|byte| matches!(byte, b'\r' | b'\n'));
        position.line() + skipped.filter(|&&byte| byte == b'\n').count() as u64
    }
}
