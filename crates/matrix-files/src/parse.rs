//! Parses every row of delimited text once, before anything is known of its header or its names.

use std::ops::Range;

use rayon::prelude::*;

use crate::Cause;
use crate::cell::{may_group_thousands, value_of};
use crate::cursor::Cursor;
use crate::grid::{Block, Comma, Grid};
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
        let rows = line_ends(&table.text[piece.clone()]) + 1;
        let cells = rows.saturating_mul(width.usual).min(piece.len() + 1);
        (piece, cells)
    };
    let pieces: Vec<_> = table.pieces_from(start).into_iter().map(sized).collect();
    // The pieces' numbers and the joined matrix are held at once, with the start of each row.
    let cells: usize = pieces.iter().map(|piece| piece.1).sum();
    free_memory::check((2 * cells + cells / width.usual).saturating_mul(size_of::<f64>()))?;
    let blocks: Vec<_> =
        pieces.into_par_iter().map(|(piece, cells)| block(table, piece, width, cells)).collect();
    let blocks = blocks.into_iter().collect::<Result<_, _>>()?;
    Ok((preamble, Grid { width: width.usual, blocks, text: Some(table) }))
}

impl Width {
    /// That of most rows, or of the later ones in a tie.
    fn of(rows: &[Row]) -> Option<Self> {
        let mut counts = std::collections::HashMap::new();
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

fn block(
    table: &Table<'_>,
    piece: Range<usize>,
    width: Width,
    cells: usize,
) -> Result<Block, Cause> {
    let mut cursor = Cursor::new(&table.text[..piece.end], piece.start, table.delimiter);
    let mut block = Block {
        values: Vec::with_capacity(cells),
        starts: Vec::with_capacity(cells / width.usual),
        ..Block::default()
    };
    while !cursor.is_done() {
        cursor.enter_row();
        let (start, first, hash) = (cursor.at, block.values.len(), cursor.hash());
        if hash != Some(true) {
            let empty_at_end = read_row(&mut cursor, &mut block);
            let cells = block.values.len() - first;
            if cursor.has_open_quote {
                return Err(table.row_at(start).fault(OPEN_QUOTE));
            }
            // In a single column, an empty line is an empty cell.
            let is_empty_line = cells == 1 && empty_at_end == 1 && width.usual > 1;
            if width.fits(cells, cells - empty_at_end) && !is_empty_line {
                block.has_gaps |= cells < width.usual;
                block.values.resize(first + width.usual, f64::NAN);
                block.starts.push(start);
                continue;
            }
            block.values.truncate(first);
            if empty_at_end == cells {
                continue;
            } else if hash.is_none() {
                return Err(ragged(&table.row_at(start), width.usual));
            }
        }
        cursor.at = start;
        cursor.line();
        block.comments.push(start);
    }
    Ok(block)
}

/// Adds the values of a row's cells, and returns how many at its end are empty.
#[inline(always)]
fn read_row(cursor: &mut Cursor<'_>, block: &mut Block) -> usize {
    let (start, first, mut empty_at_end) = (cursor.at, block.values.len(), 0);
    loop {
        let (value, is_last) = match cursor.number() {
            Some(number) => {
                empty_at_end = 0;
                number
            }
            None => {
                let cell = cursor.cell();
                let value = value_of(cell.text);
                empty_at_end = if cell.text.is_empty() { empty_at_end + 1 } else { 0 };
                block.has_gaps |= !value.is_finite();
                if value.is_finite() && cell.text.contains(',') {
                    let column = block.values.len() - first;
                    block.commas.resize(block.commas.len().max(column + 1), None);
                    let comma =
                        block.commas[column].get_or_insert(Comma { start, is_decimal: false });
                    comma.is_decimal = comma.is_decimal || !may_group_thousands(cell.text);
                }
                (value, cell.is_last)
            }
        };
        block.values.push(value);
        if is_last {
            return empty_at_end;
        }
    }
}
