//! What `rpca` does for a table before and after the split.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use matrix_files::{LabelledTable, TextColumn, listed};
use nalgebra::DMatrix;
use rpca::Parts;

use crate::answer::Answer;

/// With fewer rows, a table may look like a list by chance.
const SHORTEST_LIST: usize = 12;

/// The samples and the features that have at least one value.
pub struct Filled {
    samples: Vec<usize>,
    features: Vec<usize>,
}

impl Filled {
    /// It is `None` if they all have one.
    pub fn of(values: &DMatrix<f64>) -> Result<Option<Self>> {
        let samples =
            (0..values.ncols()).filter(|&at| values.column(at).iter().any(|x| !x.is_nan()));
        let features = (0..values.nrows()).filter(|&at| values.row(at).iter().any(|x| !x.is_nan()));
        let (samples, features) = (Vec::from_iter(samples), Vec::from_iter(features));
        ensure!(!samples.is_empty(), "every cell is missing");
        Ok(((features.len(), samples.len()) != values.shape())
            .then_some(Self { samples, features }))
    }

    pub fn select(&self, values: &DMatrix<f64>) -> DMatrix<f64> {
        let (features, samples) = (&self.features, &self.samples);
        DMatrix::from_fn(features.len(), samples.len(), |i, j| values[(features[i], samples[j])])
    }

    /// Undoes `select`, and leaves the other cells missing.
    pub fn spread(&self, part: &DMatrix<f64>, (width, height): (usize, usize)) -> DMatrix<f64> {
        let mut whole = DMatrix::from_element(width, height, f64::NAN);
        for (&sample, values) in self.samples.iter().zip(part.column_iter()) {
            self.features.iter().zip(&values).for_each(|(&at, &x)| whole[(at, sample)] = x);
        }
        whole
    }

    /// Adds the names of the others to the `answer`.
    pub fn report(&self, table: &LabelledTable, answer: &mut Answer) {
        let others = |kept: &[usize], count: usize, name: fn(&LabelledTable, usize) -> String| {
            let empty = (0..count).filter(|at| kept.binary_search(at).is_err());
            Vec::from_iter(empty.map(|at| name(table, at)))
        };
        for (what, names) in [
            ("rows", others(&self.samples, table.values.ncols(), LabelledTable::row_name)),
            ("columns", others(&self.features, table.values.nrows(), LabelledTable::column_name)),
        ] {
            if !names.is_empty() {
                answer.text +=
                    &format!("\nThese {what} have no value, and stay empty: {}.", listed(&names));
            }
            answer.json[format!("empty_{what}")] = names.into();
        }
    }
}

/// Whether each row seems to give a row, a column and a value: the first two columns are names or
/// whole numbers that each recur, and no pair of them does.
pub fn looks_like_triplets(table: &LabelledTable) -> bool {
    let (keys, (width, height)) = (table.keys.len(), table.values.shape());
    if height < SHORTEST_LIST || keys > 2 || !(keys + width == 3 || (keys, width) == (2, 2)) {
        return false;
    }
    let column = |at: usize| match table.keys.get(at) {
        Some(key) => Some(key.cells.clone()),
        None => (table.values.row(at - keys).iter())
            .map(|value| (value.fract() == 0.0).then(|| value.to_string()))
            .collect(),
    };
    let recurs = |cells: &Vec<String>| 2 * cells.iter().collect::<HashSet<_>>().len() <= height;
    column(0).filter(recurs).zip(column(1).filter(recurs)).is_some_and(|(rows, columns)| {
        rows.iter().zip(&columns).collect::<HashSet<_>>().len() == height
    })
}

/// A row for each gross error, the worst first.
pub fn outlying_cells(table: &LabelledTable, parts: &Parts<f64>) -> Result<LabelledTable> {
    let places = parts.outlying_entries(&table.values)?;
    let key = |name: &str, cell: &dyn Fn(&(usize, usize)) -> String| TextColumn {
        name: name.into(),
        cells: places.iter().map(cell).collect(),
    };
    let values = DMatrix::from_fn(3, places.len(), |what, at| {
        let (value, expected) = (table.values[places[at]], parts.low_rank[places[at]]);
        [value, expected, value - expected][what]
    });
    Ok(LabelledTable {
        keys: vec![
            key("row", &|&(_, sample)| table.row_name(sample)),
            key("column", &|&(feature, _)| table.column_name(feature)),
        ],
        column_names: Some(["value", "expected", "error"].map(Into::into).into()),
        ..values.into()
    })
}
