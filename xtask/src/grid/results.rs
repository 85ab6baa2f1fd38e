use eval::{Comparison, Interval, Splits};
use multiview::Method;

use super::cell::Cell;
use super::workers::Workers;
use crate::output;

/// The results of some methods on some cases.
pub struct Grid {
    pub methods: Vec<&'static Method>,
    pub rows: Vec<Row>,
    pub workers: Workers,
}

pub struct Row {
    pub name: String,
    pub label: String,
    pub splits: Splits,
    pub cells: Vec<Cell>,
}

impl Row {
    /// The 95% confidence interval of a cell's accuracy, if it has one.
    pub fn interval(&self, column: usize) -> Option<Interval> {
        self.splits.interval(&self.cells[column].verdicts()).ok()
    }

    /// Each cell against the one in the column `reference`, with Holm's adjustment over the row.
    pub fn comparisons(&self, reference: usize) -> Vec<Option<Comparison>> {
        let theirs = self.cells[reference].verdicts();
        let compare = |(column, cell): (usize, &Cell)| {
            self.splits.compare(&cell.verdicts(), &theirs).ok().filter(|_| column != reference)
        };
        let mut all = Vec::from_iter(self.cells.iter().enumerate().map(compare));
        let adjusted = eval::holm(&Vec::from_iter(all.iter().flatten().map(|one| one.p_value)));
        all.iter_mut().flatten().zip(adjusted).for_each(|(one, p_value)| one.p_value = p_value);
        all
    }
}

impl Grid {
    /// Each cell, with its row and its method.
    pub fn cells(&self) -> impl Iterator<Item = (&Row, &'static Method, &Cell)> + Clone {
        self.rows.iter().flat_map(|row| {
            self.methods.iter().zip(&row.cells).map(move |(&method, cell)| (row, method, cell))
        })
    }

    /// What the times were measured on.
    pub fn machine(&self) -> String {
        let Workers { count, threads_each } = self.workers;
        format!(
            "On {}, with {count} fit(s) at a time on {threads_each} thread(s) each.",
            output::machine()
        )
    }
}
