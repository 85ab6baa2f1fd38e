//! Every cell of a file as a number, with the way back to its text.

use std::collections::HashMap;
use std::mem;
use std::slice::ChunksExact;

use lowrank_core::Work;
use lowrank_core::check::all_finite;
use lowrank_core::memory::zeros;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::Cause;
use crate::cell::{unguarded, value_of};
use crate::table::{Row, Table};

/// Enough to repay setting up a cursor.
const ROWS_PER_TASK: usize = 4096;

/// NaN stands for a missing cell, and infinity for a word.
#[derive(Default)]
pub(crate) struct Grid<'a> {
    pub width: usize,
    /// Row by row.
    pub values: Vec<f64>,
    /// An array has no text, and so nothing in the fields below.
    pub text: Option<&'a Table<'a>>,
    /// The byte at which each row starts.
    pub starts: Vec<usize>,
    /// The same for the comments among the rows.
    pub comments: Vec<usize>,
    /// By column.
    pub commas: HashMap<usize, Comma>,
}

/// The commas in a column's numbers.
#[derive(Clone, Copy)]
pub(crate) struct Comma {
    /// The start of the first row with one.
    pub start: usize,
    /// Whether any of them cannot be grouping thousands.
    pub is_decimal: bool,
}

impl Comma {
    /// Adds it to what is known of its `column` from earlier rows.
    pub fn add_to(self, commas: &mut HashMap<usize, Self>, column: usize) {
        commas.entry(column).or_insert(self).is_decimal |= self.is_decimal;
    }
}

impl Grid<'_> {
    pub fn of_samples(samples: DMatrix<f64>) -> Self {
        Self { width: samples.nrows(), values: samples.data.into(), ..Self::default() }
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn rows(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width)
    }

    pub fn column(&self, at: usize) -> impl Iterator<Item = f64> + Clone {
        self.rows().map(move |row| row[at])
    }

    pub fn starts(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.starts.iter().copied()
    }

    pub fn text_row(&self, at: usize) -> Option<Row> {
        let mut row = self.text?.row_at(*self.starts.get(at)?);
        row.texts.resize(self.width, String::new());
        row.are_quoted.resize(self.width, false);
        Some(row)
    }

    /// A column as it was written, so that `007` stays `007`.
    pub fn texts(&self, column: usize) -> Vec<String> {
        let Some(table) = self.text else {
            return self.column(column).map(|value| value.to_string()).collect();
        };
        let mut texts = vec![String::new(); self.starts.len()];
        let tasks = texts.par_chunks_mut(ROWS_PER_TASK).zip(self.starts.par_chunks(ROWS_PER_TASK));
        tasks.for_each(|(texts, starts)| {
            let mut cursor = table.cursor(0);
            for (text, &start) in texts.iter_mut().zip(starts) {
                cursor.at = start;
                if !(0..column).any(|_| cursor.cell().is_last) {
                    *text = unguarded(cursor.cell().text).to_owned();
                }
            }
        });
        texts
    }

    /// Removes the rows that start at these bytes, which are in order.
    pub fn remove(&mut self, starts: &[usize]) {
        let mut rows =
            Vec::from_iter(starts.iter().filter_map(|start| self.starts.binary_search(start).ok()));
        rows.push(self.starts.len());
        for (gone, &[row, next]) in rows.array_windows().enumerate() {
            self.starts.copy_within(row + 1..next, row - gone);
            self.values
                .copy_within((row + 1) * self.width..next * self.width, (row - gone) * self.width);
        }
        self.starts.truncate(self.starts.len() + 1 - rows.len());
        self.values.truncate(self.values.len() - (rows.len() - 1) * self.width);
    }

    /// Requires numbers in these `columns`.
    pub fn check(
        &self,
        columns: &[usize],
        names: &[String],
        allows_missing: bool,
    ) -> Result<(), Cause> {
        let is_bad = |value: f64| value.is_infinite() || (value.is_nan() && !allows_missing);
        let share = Work::entries(self.width).items_per_task().max(1);
        let fault = |(task, values): (usize, &[f64])| {
            let rows = values.chunks_exact(self.width).zip(task * share..);
            let mut rows = rows.take(if all_finite(values) { 0 } else { share });
            rows.find_map(|(row, at)| {
                Some((at, *columns.iter().find(|&&column| is_bad(row[column]))?))
            })
        };
        match self.values.par_chunks(share * self.width).enumerate().find_map_first(fault) {
            Some((row, column)) => Err(self.fault_at(row, column, names)),
            None => self.check_commas(columns),
        }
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
        let commas = columns.iter().filter_map(|column| self.commas.get(column));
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
        if is_last_use && is_run && length > 0 {
            let mut values = mem::take(&mut self.values);
            for row in (0..height).take_while(|_| length < width) {
                let first = row * width + columns[0];
                values.copy_within(first..first + length, row * length);
            }
            values.truncate(height * length);
            values.shrink_to_fit();
            return Ok(DMatrix::from_vec(length, height, values));
        }
        free_memory::check(length.saturating_mul(height).saturating_mul(size_of::<f64>()))?;
        let mut all = zeros(length, height);
        let rows =
            all.as_mut_slice().par_chunks_mut(length.max(1)).zip(self.values.par_chunks(width));
        rows.for_each(|(sample, row)| {
            sample.iter_mut().zip(columns).for_each(|(out, &column)| *out = row[column]);
        });
        Ok(all)
    }
}
