//! Parses every row of delimited text once, before anything is known of its header or its names.

use std::collections::HashMap;
use std::ops::Range;

use lowrank_core::memory::zeros;
use rayon::prelude::*;

use crate::Cause;
use crate::cell::{may_group_thousands, value_of};
use crate::cursor::Cursor;
use crate::grid::{Comma, Grid};
use crate::table::{OPEN_QUOTE, Row, Table, line_ends};

/// The lines above the first that is as wide as the table.
#[derive(Default)]
pub(crate) struct Preamble {
    pub titles: Vec<Row>,
    /// The line and the text of each comment.
    pub comments: Vec<(u64, String)>,
}

/// How many cells a row has. Where rows end in a delimiter, some may do without it.
#[derive(Clone, Copy)]
struct Width {
    usual: usize,
    least: usize,
}

pub(crate) fn parse<'a>(table: &'a Table<'a>) -> Result<(Preamble, Grid<'a>), Cause> {
    let width = Width::of(&table.sample(table.delimiter)).ok_or(Cause::NoNumbers)?;
    let (preamble, start) = preamble(table, width);
    let sized = |piece: Range<usize>| {
        let rows = most_rows(&table.text.as_bytes()[piece.clone()]);
        (rows.min(piece.len() / width.least.max(1) + 1), piece)
    };
    let pieces: Vec<_> = table.pieces_from(start).into_iter().map(sized).collect();
    let height: usize = pieces.iter().map(|piece| piece.0).sum();
    free_memory::check(height.saturating_mul(width.usual + 1).saturating_mul(size_of::<f64>()))?;
    let mut values = Vec::from(zeros::<f64>(width.usual, height).data);
    let mut starts = vec![0; height];

    // Each piece is parsed straight into its part of the grid.
    let (mut values_left, mut starts_left) = (&mut values[..], &mut starts[..]);
    let tasks = Vec::from_iter(pieces.iter().filter_map(|(rows, piece)| {
        let values = values_left.split_off_mut(..rows * width.usual)?;
        Some((piece.clone(), values, starts_left.split_off_mut(..*rows)?))
    }));
    let parse = |(piece, values, starts)| parse_piece(table, piece, width, values, starts);
    let found: Vec<_> = tasks.into_par_iter().map(parse).collect();

    let mut grid =
        Grid { width: width.usual, values, starts, text: Some(table), ..Grid::default() };
    let (mut from, mut to) = (0, 0);
    for (found, (room, _)) in found.into_iter().zip(pieces) {
        let Found { rows, comments, commas } = found?;
        if from > to {
            grid.starts.copy_within(from..from + rows, to);
            grid.values.copy_within(from * grid.width..(from + rows) * grid.width, to * grid.width);
        }
        (from, to) = (from + room, to + rows);
        grid.comments.extend(comments);
        commas.into_iter().for_each(|(column, comma)| comma.add_to(&mut grid.commas, column));
    }
    grid.starts.truncate(to);
    grid.values.truncate(to * grid.width);
    Ok((preamble, grid))
}

/// Its lines, however they end.
fn most_rows(text: &[u8]) -> usize {
    let lone_returns =
        memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', text).count()
        + lone_returns.count()
        + usize::from(!text.ends_with(b"\n"))
}

impl Width {
    /// That of most rows, or of the later ones in a tie.
    fn of(rows: &[Row]) -> Option<Self> {
        let mut counts = HashMap::new();
        rows.iter().for_each(|row| *counts.entry(row.texts.len()).or_insert(0) += 1);
        let usual = rows.iter().map(|row| row.texts.len()).max_by_key(|width| counts[width])?;
        let ends_empty = rows.iter().all(|row| row.texts.len() != usual || row.width() < usual);
        Some(Self { usual, least: usual - usize::from(ends_empty) })
    }

    fn fits(self, cells: usize, filled: usize) -> bool {
        cells >= self.least && filled <= self.usual
    }
}

/// Also returns the byte at which the table starts.
fn preamble(table: &Table<'_>, width: Width) -> (Preamble, usize) {
    let (mut preamble, mut cursor, mut line) = (Preamble::default(), table.cursor(0), 1);
    while !cursor.is_done() {
        cursor.enter_row();
        let start = cursor.at;
        if cursor.hash() == Some(true) {
            preamble.comments.push((line, cursor.line().trim_start_matches('#').trim().into()));
        } else {
            let row = Row::read(&mut cursor, line);
            let is_empty_line = row.texts == [""] && row.are_quoted == [false];
            // R's header has no cell above the row names, and may be of numbers.
            let may_be_above = row.words_and_numbers().0 > 0 || row.texts.len() + 1 == width.usual;
            match width.fits(row.texts.len(), row.width()) {
                true if !is_empty_line => return (preamble, start),
                _ if row.width() == 0 => {}
                _ if may_be_above && !preamble.ends_in_numbers() => preamble.titles.push(row),
                _ => return (preamble, start),
            }
        }
        line += line_ends(&table.text[start..cursor.at]) as u64;
    }
    (preamble, cursor.at)
}

impl Preamble {
    fn ends_in_numbers(&self) -> bool {
        self.titles.last().is_some_and(|row| row.words_and_numbers().0 == 0)
    }
}

pub(crate) fn ragged(row: &Row, width: usize) -> Cause {
    let cells = row.texts.len();
    row.fault(format!("has {cells} cell{}, not {width}", if cells == 1 { "" } else { "s" }))
}

/// What a piece holds besides its values.
#[derive(Default)]
struct Found {
    rows: usize,
    comments: Vec<usize>,
    commas: HashMap<usize, Comma>,
}

fn parse_piece(
    table: &Table<'_>,
    piece: Range<usize>,
    width: Width,
    values: &mut [f64],
    starts: &mut [usize],
) -> Result<Found, Cause> {
    let mut cursor = Cursor::new(&table.text[..piece.end], piece.start, table.delimiter);
    let mut found = Found::default();
    while !cursor.is_done() {
        cursor.enter_row();
        let (start, hash) = (cursor.at, cursor.hash());
        if hash != Some(true) {
            let place = found.rows * width.usual..(found.rows + 1) * width.usual;
            let row = values.get_mut(place).unwrap_or_default();
            let (cells, filled) = read_row(&mut cursor, row, &mut found.commas);
            if cursor.has_open_quote {
                return Err(table.row_at(start).fault(OPEN_QUOTE));
            }
            // In a single column, an empty line is an empty cell.
            let is_empty_line = (cells, filled) == (1, 0) && width.usual > 1;
            if width.fits(cells, filled) && !is_empty_line && !row.is_empty() {
                row.iter_mut().skip(cells).for_each(|value| *value = f64::NAN);
                starts[found.rows] = start;
                found.rows += 1;
                continue;
            } else if filled == 0 {
                continue;
            } else if hash.is_none() {
                return Err(ragged(&table.row_at(start), width.usual));
            }
        }
        cursor.at = start;
        cursor.line();
        found.comments.push(start);
    }
    Ok(found)
}

/// Fills `row` as far as it goes. Counts the cells, and those up to the last that is not empty.
#[inline(always)]
fn read_row(
    cursor: &mut Cursor<'_>,
    row: &mut [f64],
    commas: &mut HashMap<usize, Comma>,
) -> (usize, usize) {
    let (start, mut cells, mut filled) = (cursor.at, 0, 0);
    loop {
        let (count, is_last) = cursor.numbers(row.get_mut(cells..).unwrap_or_default());
        cells += count;
        filled = if count > 0 { cells } else { filled };
        if is_last {
            return (cells, filled);
        }
        let cell = cursor.cell();
        let value = value_of(cell.text);
        if value.is_finite() && cell.text.contains(',') {
            Comma { start, is_decimal: !may_group_thousands(cell.text) }.add_to(commas, cells);
        }
        if let Some(place) = row.get_mut(cells) {
            *place = value;
        }
        cells += 1;
        filled = if cell.text.is_empty() { filled } else { cells };
        if cell.is_last {
            return (cells, filled);
        }
    }
}
