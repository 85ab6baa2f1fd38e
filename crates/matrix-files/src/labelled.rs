//! Numbers with the names of their rows and columns.

use std::collections::HashMap;

use nalgebra::DMatrix;

use crate::{Account, Cause};

/// A table of numbers, with its names. Each row of the file is a sample, and so a column of
/// `values`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LabelledTable {
    /// Features by samples. NaN marks a missing cell.
    pub values: DMatrix<f64>,
    /// A name for each feature.
    pub column_names: Option<Vec<String>>,
    /// The columns that name the samples together. Most tables have one or none.
    pub keys: Vec<TextColumn>,
    /// The columns that were asked for as text. A missing cell is empty.
    pub labels: Vec<TextColumn>,
    /// What the reader made of the file.
    pub account: Account,
}

/// A column of text, with a cell for each sample.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TextColumn {
    /// Its header, which may be empty.
    pub name: String,
    /// Its cells.
    pub cells: Vec<String>,
}

impl From<DMatrix<f64>> for LabelledTable {
    fn from(values: DMatrix<f64>) -> Self {
        Self { values, ..Self::default() }
    }
}

impl LabelledTable {
    /// A sample's name, or else its number from 1.
    pub fn row_name(&self, sample: usize) -> String {
        let parts: Vec<&str> = self.keys.iter().map(|key| &*key.cells[sample]).collect();
        if parts.is_empty() { (sample + 1).to_string() } else { parts.join(" / ") }
    }

    /// A feature's name, or else its position in the file, from 0.
    pub fn column_name(&self, feature: usize) -> String {
        match self.column_names.as_ref().map(|names| &names[feature]) {
            Some(name) if !name.is_empty() => name.clone(),
            _ => self.position(feature).to_string(),
        }
    }

    /// These samples, with their names and labels.
    pub fn select_samples(&self, samples: &[usize]) -> Self {
        let select = |columns: &[TextColumn]| {
            let part = |column: &TextColumn| TextColumn {
                name: column.name.clone(),
                cells: picked(&column.cells, samples),
            };
            columns.iter().map(part).collect()
        };
        Self {
            values: self.values.select_columns(samples),
            column_names: self.column_names.clone(),
            keys: select(&self.keys),
            labels: select(&self.labels),
            account: self.account.clone(),
        }
    }

    /// These features, with their names.
    pub fn select_features(&self, features: &[usize]) -> Self {
        let positions = features.iter().map(|&feature| self.position(feature)).collect();
        Self {
            values: self.values.select_rows(features),
            column_names: self.column_names.as_ref().map(|names| picked(names, features)),
            keys: self.keys.clone(),
            labels: self.labels.clone(),
            account: Account { positions, ..self.account.clone() },
        }
    }

    /// Other features of the same samples, such as their scores.
    pub fn with_columns(&self, names: Vec<String>, values: DMatrix<f64>) -> Self {
        Self { column_names: Some(names), keys: self.keys.clone(), ..values.into() }
    }

    /// Samples become features. The labels are lost, and several keys become one name.
    pub fn transposed(&self) -> Self {
        let name = self.keys.first().map_or_default(|key| key.name.clone());
        let row_names = (0..self.values.ncols()).map(|sample| self.row_name(sample));
        Self {
            values: self.values.transpose(),
            column_names: (!self.keys.is_empty()).then(|| row_names.collect()),
            keys: Vec::from_iter(self.column_names.clone().map(|cells| TextColumn { name, cells })),
            labels: Vec::new(),
            account: Account { positions: Vec::new(), ..self.account.clone() },
        }
    }

    /// From a list with two keys and one value to a table with a row for each name in the first
    /// key and a column for each in the second. Names that are all numbers are sorted.
    pub(crate) fn pivoted(self) -> Result<Self, Cause> {
        let ([rows, columns], 1) = (&self.keys[..], self.values.nrows()) else {
            let found = self.keys.len() + self.values.nrows();
            return Err(Cause::NotTriplets(format!("it has {found} columns")));
        };
        let [(row_names, row_of), (column_names, column_of)] =
            [rows, columns].map(|key| levels(&key.cells));
        let (width, height) = (column_names.len(), row_names.len());
        free_memory::check(width.saturating_mul(height).saturating_mul(size_of::<f64>()))?;
        let mut values = DMatrix::from_element(width, height, f64::NAN);
        for (at, place) in column_of.into_iter().zip(row_of).enumerate() {
            if !values[place].is_nan() {
                return Err(Cause::Unsupported(format!("lists {:?} twice", self.row_name(at))));
            }
            values[place] = self.values[at];
        }
        Ok(Self {
            values,
            column_names: Some(column_names),
            keys: vec![TextColumn { name: rows.name.clone(), cells: row_names }],
            labels: Vec::new(),
            account: Account { positions: Vec::new(), ..self.account },
        })
    }

    fn position(&self, feature: usize) -> usize {
        self.account.positions.get(feature).copied().unwrap_or(feature)
    }
}

fn picked(names: &[String], places: &[usize]) -> Vec<String> {
    places.iter().map(|&at| names[at].clone()).collect()
}

/// The distinct `cells`, by value if they are numbers and otherwise as they come, and the place of
/// each cell among them.
fn levels(cells: &[String]) -> (Vec<String>, Vec<usize>) {
    let mut places = HashMap::new();
    let mut levels: Vec<&String> =
        cells.iter().filter(|&cell| places.insert(cell, 0).is_none()).collect();
    if levels.iter().all(|level| level.parse::<i64>().is_ok()) {
        levels.sort_by_cached_key(|level| level.parse::<i64>().ok());
    }
    places.extend(levels.iter().copied().zip(0..));
    (levels.into_iter().cloned().collect(), cells.iter().map(|cell| places[cell]).collect())
}
