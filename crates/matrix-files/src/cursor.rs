//! Steps through delimited text, a cell at a time.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// A cell, without its quotes and the spaces around it.
pub(crate) struct Cell<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
    /// Whether it ends its row.
    pub is_last: bool,
}

pub(crate) struct Cursor<'a> {
    text: &'a [u8],
    /// The byte at which the next cell starts.
    pub at: usize,
    /// Whether the text ended inside quotes.
    pub has_open_quote: bool,
    delimiter: u8,
    reader: Box<Reader>,
    unquoted: Vec<u8>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize, delimiter: u8) -> Self {
        let reader = Box::new(ReaderBuilder::new().delimiter(delimiter).build());
        let (text, unquoted) = (text.as_bytes(), vec![0; 256]);
        Self { text, at, has_open_quote: false, delimiter, reader, unquoted }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Reads bare finite numbers, as nearly all the cells of a large file are, for as long as they
    /// come and fit. Returns how many, and whether they end their row.
    #[inline(always)]
    pub fn numbers(&mut self, row: &mut [f64]) -> (usize, bool) {
        let (text, delimiter, room) = (self.text, self.delimiter, row.len());
        let (mut rest, mut count) = (&text[self.at..], 0);
        while count < room {
            let Some((number, length)) =
                fast_float2::parse_partial::<f64, _>(rest).ok().filter(|found| found.0.is_finite())
            else {
                break;
            };
            row[count] = number;
            match &rest[length..] {
                [next, after @ ..] if *next == delimiter && delimiter != b' ' => rest = after,
                after => match self.pass_end(text.len() - after.len()) {
                    Some(true) => return (count + 1, true),
                    Some(false) => rest = &text[self.at..],
                    None => break,
                },
            }
            count += 1;
        }
        self.at = text.len() - rest.len();
        (count, false)
    }

    pub fn cell(&mut self) -> Cell<'_> {
        self.at = self.after_spaces(self.at);
        if let Some(is_last) = self.pass_end(self.at) {
            return Cell { text: "", is_quoted: false, is_last };
        }
        let (is_quoted, mut length) = (self.text[self.at] == b'"', 0);
        self.reader.reset();
        let is_last = loop {
            let (result, read, written) =
                self.reader.read_field(&self.text[self.at..], &mut self.unquoted[length..]);
            (self.at, length) = (self.at + read, length + written);
            match result {
                ReadFieldResult::OutputFull => self.unquoted.resize(2 * length, 0),
                ReadFieldResult::Field { .. } if read > 0 => {
                    break self.pass_end(self.at - 1).unwrap_or(true);
                }
                _ => {
                    self.has_open_quote |=
                        is_quoted && !self.text.trim_ascii_end().ends_with(b"\"");
                    break true;
                }
            }
        };
        let text = str::from_utf8(&self.unquoted[..length]).unwrap_or_default().trim();
        Cell { text, is_quoted, is_last }
    }

    /// Moves to the first cell of the row that starts here.
    pub fn enter_row(&mut self) {
        self.at = self.after_spaces(self.at);
    }

    /// Whether a `#` comes next and, if so, whether it stands apart as it does in no name.
    pub fn hash(&self) -> Option<bool> {
        match self.text[self.at..] {
            [b'#'] | [b'#', b' ' | b'#' | b'\r' | b'\n', ..] => Some(true),
            [b'#', ..] => Some(false),
            _ => None,
        }
    }

    /// Passes the rest of the line, whatever quotes it holds, and returns it.
    pub fn line(&mut self) -> &'a str {
        let rest = &self.text[self.at..];
        let length = memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len());
        self.pass_end(self.at + length);
        str::from_utf8(&rest[..length]).unwrap_or_default()
    }

    fn after_spaces(&self, at: usize) -> usize {
        let is_space = |&&byte: &&u8| byte == b' ' || (byte == b'\t' && self.delimiter != b'\t');
        at + self.text[at..].iter().take_while(is_space).count()
    }

    /// Passes the end of a cell, if one lies at `end`, and says whether it ends the row too.
    #[inline(always)]
    fn pass_end(&mut self, end: usize) -> Option<bool> {
        let next = self.after_spaces(end);
        let (length, is_last) = match self.text[next..] {
            [] => (0, true),
            [b'\r', b'\n', ..] => (2, true),
            [b'\r' | b'\n', ..] => (1, true),
            [byte, ..] if byte == self.delimiter => (1, false),
            _ if self.delimiter == b' ' && next > end => (0, false),
            _ => return None,
        };
        self.at = next + length;
        Some(is_last)
    }
}
