//! Every cell of a file as a number, with the way back to its text.

use std::mem;

use lowrank_core::Work;
use lowrank_core::check::all_finite;
use lowrank_core::memory::zeros;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::Cause;
use crate::cell::{unguarded, value_of};
use crate::table::{Row, Table};

/// NaN stands for a missing cell, and infinity for a word.
pub(crate) struct Grid<'a> {
    pub width: usize,
    pub blocks: Vec<Block>,
    /// An array has no text.
    pub text: Option<&'a Table<'a>>,
}

/// Some rows of a [`Grid`].
#[derive(Default)]
pub(crate) struct Block {
    pub values: Vec<f64>,
    /// The byte at which each row starts.
    pub starts: Vec<usize>,
    /// The same for the comments among the rows.
    pub comments: Vec<usize>,
    /// Whether any value may not be finite.
    pub has_gaps: bool,
    /// For each column, up to the last that has one.
    pub commas: Vec<Option<Comma>>,
}

/// The commas in a column's numbers.
#[derive(Clone, Copy)]
pub(crate) struct Comma {
    /// The start of the first row with one.
    pub start: usize,
    /// Whether any of them cannot be grouping thousands.
    pub is_decimal: bool,
}

impl Grid<'_> {
    pub fn of_samples(samples: DMatrix<f64>) -> Self {
        let (width, values) = (samples.nrows(), Vec::from(samples.data));
        let has_gaps = !values.par_chunks(Work::entries(1).items_per_task()).all(all_finite);
        Self { width, blocks: vec![Block { values, has_gaps, ..Block::default() }], text: None }
    }

    pub fn height(&self) -> usize {
        self.blocks.iter().map(|block| block.values.len() / self.width).sum()
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[f64]> + Clone {
        self.blocks.iter().flat_map(|block| block.values.chunks_exact(self.width))
    }

    pub fn column(&self, at: usize) -> impl Iterator<Item = f64> + Clone {
        self.rows().map(move |row| row[at])
    }

    pub fn starts(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.blocks.iter().flat_map(|block| block.starts.iter().copied())
    }

    pub fn text_row(&self, at: usize) -> Option<Row> {
        let mut row = self.text?.row_at(self.starts().nth(at)?);
        row.texts.resize(self.width, String::new());
        row.are_quoted.resize(self.width, false);
        Some(row)
    }

    /// A column as it was written, so that `007` stays `007`.
    pub fn texts(&self, column: usize) -> Vec<String> {
        let Some(table) = self.text else {
            return self.column(column).map(|value| value.to_string()).collect();
        };
        let of_block = |block: &Block| {
            let mut cursor = table.cursor(0);
            let cell = |&start: &usize| {
                cursor.at = start;
                let is_short = (0..column).any(|_| cursor.cell().is_last);
                if is_short { String::new() } else { unguarded(cursor.cell().text).to_owned() }
            };
            block.starts.iter().map(cell).collect::<Vec<_>>()
        };
        self.blocks.par_iter().map(of_block).collect::<Vec<_>>().into_iter().flatten().collect()
    }

    /// Removes the rows that start at these bytes, which are in order.
    pub fn remove(&mut self, starts: &[usize]) {
        let width = self.width;
        for block in &mut self.blocks {
            let (Some(first), Some(last)) = (block.starts.first(), block.starts.last()) else {
                continue;
            };
            let own = &starts[starts.partition_point(|start| start < first)..];
            if own.first().is_none_or(|start| start > last) {
                continue;
            }
            let mut kept = 0;
            for row in 0..block.starts.len() {
                if own.binary_search(&block.starts[row]).is_err() {
                    block.starts[kept] = block.starts[row];
                    block.values.copy_within(row * width..(row + 1) * width, kept * width);
                    kept += 1;
                }
            }
            block.starts.truncate(kept);
            block.values.truncate(kept * width);
        }
    }

    /// Requires numbers in these `columns`.
    pub fn check(
        &self,
        columns: &[usize],
        names: &[String],
        allows_missing: bool,
    ) -> Result<(), Cause> {
        let is_bad = |value: f64| value.is_infinite() || (value.is_nan() && !allows_missing);
        let mut above = 0;
        for block in &self.blocks {
            let rows = block.values.chunks_exact(self.width);
            for (row, values) in rows.clone().enumerate().take_while(|_| block.has_gaps) {
                if let Some(&column) = columns.iter().find(|&&column| is_bad(values[column])) {
                    return Err(self.fault_at(above + row, column, names));
                }
            }
            above += rows.len();
        }
        self.check_commas(columns)
    }

    pub fn fault_at(&self, row: usize, column: usize, names: &[String]) -> Cause {
        let value = self.column(column).nth(row).unwrap_or(f64::NAN);
        let Some(Row { line, mut texts, .. }) = self.text_row(row) else {
            return Cause::NotFinite { row, column, value };
        };
        let name =
            names.get(column).map_or_else(|| format!("at={column}"), |name| format!("{name:?}"));
        let (found, column) = (texts.swap_remove(column), column + 1);
        match value.is_nan() {
            true => Cause::Missing { line, column, name, found },
            false => Cause::NotANumber { line, column, name, found },
        }
    }

    /// A comma is a decimal mark only if some number shows that it is, and none has a point.
    fn check_commas(&self, columns: &[usize]) -> Result<(), Cause> {
        let commas = (self.blocks.iter().filter(|block| !block.commas.is_empty()))
            .flat_map(|block| columns.iter().filter_map(|&column| *block.commas.get(column)?));
        let (Some(table), Some(first)) = (self.text, commas.clone().map(|comma| comma.start).min())
        else {
            return Ok(());
        };
        let is_decimal = table.delimiter == b';' || commas.clone().any(|comma| comma.is_decimal);
        let mut cursor = table.cursor(0);
        let has_point = |start| {
            cursor.at = start;
            let row = Row::read(&mut cursor, 0);
            let mut cells = columns.iter().filter_map(|&column| row.texts.get(column));
            cells.any(|cell| cell.contains('.') && value_of(cell).is_finite())
        };
        if is_decimal && !(table.text.contains('.') && self.starts().any(has_point)) {
            return Ok(());
        }
        Err(table
            .row_at(first)
            .fault("a comma or a point may be grouping thousands: save plain numbers"))
    }

    /// These `columns`, with each row as a sample. The last use may take the grid's own memory.
    pub fn gather(&mut self, columns: &[usize], is_last_use: bool) -> Result<DMatrix<f64>, Cause> {
        let (width, length, height) = (self.width, columns.len(), self.height());
        let is_run = columns.is_sorted_by(|column, next| column + 1 == *next);
        if let ([block], true) = (&mut self.blocks[..], is_last_use && is_run && length == width) {
            return Ok(DMatrix::from_vec(width, height, mem::take(&mut block.values)));
        }
        free_memory::check(length.saturating_mul(height).saturating_mul(size_of::<f64>()))?;
        let mut all = zeros(length, height);
        let mut rest = all.as_mut_slice();
        let place = |block: &Block| rest.split_off_mut(..block.values.len() / width * length);
        let places: Vec<_> = self.blocks.iter().filter_map(place).collect();
        // The threads share the cost of fresh memory.
        places.into_par_iter().zip(&mut self.blocks).for_each(|(place, block)| {
            if is_run && length == width {
                place.copy_from_slice(&block.values);
            } else {
                let rows = block.values.chunks_exact(width);
                for (sample, row) in place.chunks_exact_mut(length.max(1)).zip(rows) {
                    sample.iter_mut().zip(columns).for_each(|(out, &column)| *out = row[column]);
                }
            }
            if is_last_use {
                block.values = Vec::new();
            }
        });
        Ok(all)
    }
}
