//! Covariates as numbers, in the same way for a fit and for new samples.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use matrix_files::{Columns, LabelledTable, TextColumn, listed};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Coding {
    has_names: bool,
    numbers: Vec<String>,
    categories: Vec<Category>,
}

/// A column of words. It becomes a feature of 0 and 1 for each of its levels.
#[derive(Clone, Serialize, Deserialize)]
struct Category {
    name: String,
    levels: BTreeSet<String>,
}

impl Coding {
    pub fn of(table: &LabelledTable) -> Self {
        let category = |label: &TextColumn| Category {
            name: label.name.clone(),
            levels: label.cells.iter().cloned().collect(),
        };
        Self {
            has_names: table.account.header.is_some(),
            numbers: numeric(table).map(|at| table.column_name(at)).collect(),
            categories: table.labels.iter().map(category).collect(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.numbers.iter().chain(self.categories.iter().map(|category| &category.name))
    }

    /// How to find them in another table.
    pub fn columns(&self) -> Option<Columns> {
        self.has_names.then(|| Columns::named(self.names()))
    }

    /// A row for each number, and for each level of each category.
    pub fn values(&self, table: &LabelledTable) -> Result<DMatrix<f64>> {
        let numbers = Vec::from_iter(numeric(table));
        ensure!(
            (numbers.len(), table.labels.len()) == (self.numbers.len(), self.categories.len()),
            "the fit's covariates are {} columns of numbers and {} of words",
            self.numbers.len(),
            self.categories.len()
        );
        let mut levels = Vec::new();
        for (Category { name, levels: known }, label) in self.categories.iter().zip(&table.labels) {
            if let Some(cell) = label.cells.iter().find(|&cell| !known.contains(cell)) {
                bail!(
                    "the covariate {name:?} holds {cell:?}, but the fit knows only {}",
                    listed(known)
                );
            }
            levels.extend(known.iter().map(|level| (level, &label.cells)));
        }
        let value = |row: usize, sample| match row.checked_sub(numbers.len()) {
            None => table.values[(numbers[row], sample)],
            Some(at) => f64::from(*levels[at].0 == levels[at].1[sample]),
        };
        Ok(DMatrix::from_fn(numbers.len() + levels.len(), table.values.ncols(), value))
    }
}

/// The features that are not the reader's own codes. Those follow the levels of the one table, and
/// new samples may have fewer.
fn numeric(table: &LabelledTable) -> impl Iterator<Item = usize> {
    let codes = Vec::from_iter(table.labels.iter().map(|label| format!("{}=", label.name)));
    let is_code = move |name: String| codes.iter().any(|start| name.starts_with(start));
    (0..table.values.nrows()).filter(move |&at| !is_code(table.column_name(at)))
}
