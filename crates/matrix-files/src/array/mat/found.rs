//! Gathers the arrays of a MAT file, whatever its version.

use std::collections::BTreeMap;

use crate::Cause;
use crate::array::contents::{Array, Order, Values, spelled_out};
use crate::array::limits::room;
use crate::array::sparse::{Sparse, inconsistent};

/// How deep cells and structs may lie within each other.
const MAX_DEPTH: usize = 32;
/// How many arrays, cells and structs a file may hold.
const MAX_NODES: usize = 4_000_000;

pub(super) fn damaged(detail: impl ToString) -> Cause {
    Cause::malformed("a MAT file", detail)
}

/// What MATLAB's strings, tables, categories and functions are called in messages.
pub(super) const OBJECT: &str =
    "an object or a function: save text with `cellstr`, and numbers with `double`";

#[derive(Default)]
pub(super) struct Found {
    pub arrays: Vec<Array>,
    nodes: usize,
    entries: usize,
}

impl Found {
    /// Counts one more node at this `depth`.
    pub fn enter(&mut self, depth: usize) -> Result<(), Cause> {
        self.nodes += 1;
        if depth > MAX_DEPTH {
            return Err(Cause::OverLimit(MAX_DEPTH, "levels of cells and structs"));
        }
        if self.nodes > MAX_NODES { Err(Cause::OverLimit(MAX_NODES, "arrays")) } else { Ok(()) }
    }

    /// Makes room for the entries of an array of this `shape`, if the file's total allows.
    pub fn room(&mut self, shape: &[usize]) -> Result<Vec<f64>, Cause> {
        room(&mut self.entries, shape)
    }

    pub fn push(&mut self, name: String, shape: Vec<usize>, values: Values) {
        let order = Order::ColumnMajor;
        self.arrays.push(Array { name, shape, values, order, convention: order });
    }

    pub fn push_other(&mut self, name: String, what: &'static str) {
        self.push(name, Vec::new(), Values::Other(what));
    }

    /// A matrix of characters has a padded text in each row.
    pub fn push_text(&mut self, name: String, shape: &[usize], codes: &[f64]) {
        // MATLAB's codes are units of UTF-16, and other writers' are whole characters.
        let units = |code: f64| match char::from_u32(code as u32) {
            Some(letter) => letter.encode_utf16(&mut [0; 2]).to_vec(),
            None => vec![code as u16],
        };
        self.push_rows(name, shape, codes, |row| {
            String::from_utf16_lossy(&Vec::from_iter(row.into_iter().flat_map(units)))
        });
    }

    /// Octave's matrices of characters have a byte of UTF-8 in each entry.
    pub fn push_bytes(&mut self, name: String, shape: &[usize], bytes: &[u8]) {
        self.push_rows(name, shape, bytes, |row| spelled_out(&row));
    }

    fn push_rows<T: Copy>(
        &mut self,
        name: String,
        shape: &[usize],
        entries: &[T],
        text: impl Fn(Vec<T>) -> String,
    ) {
        let rows = shape.first().map_or(1, |&rows| rows.clamp(1, entries.len().max(1)));
        let row = |at| text(entries.iter().skip(at).step_by(rows).copied().collect());
        let texts = (0..rows).map(|at| row(at).trim_end().into()).collect();
        self.push(name, vec![rows, 1], Values::Text(texts));
    }

    /// A matrix as compressed columns: see [`Sparse::from_columns`].
    pub fn push_sparse(
        &mut self,
        name: String,
        shape: Vec<usize>,
        [rows, starts]: [Vec<usize>; 2],
        values: Vec<f64>,
    ) -> Result<(), Cause> {
        let [height, width] = shape[..] else { return Err(inconsistent()) };
        let sparse = Sparse::from_columns(width, &starts, rows, values)?;
        let values = sparse.written_out([height, width], &mut self.entries)?;
        self.push(name, shape, values);
        Ok(())
    }

    /// If a cell's `count` members, from array `first` on, are single texts or numbers, they
    /// become one vector: that is how labels are often kept.
    pub fn close_cell(&mut self, name: String, first: usize, count: usize) {
        let members = &self.arrays[first..];
        let is_flat =
            members.iter().all(|member| !member.name[name.len() + 1..].contains(['{', '.']));
        if let Some(values) = joined(members.iter()).filter(|_| members.len() == count && is_flat) {
            self.arrays.truncate(first);
            self.push(name, vec![count, 1], values);
        }
    }

    /// All the arrays, and a vector such as `faces.label` for each field that is a single text or
    /// number in every struct of an array or a cell.
    pub fn finish(mut self) -> Vec<Array> {
        let mut fields: BTreeMap<String, Vec<&Array>> = BTreeMap::new();
        for array in self.arrays.iter().filter(|array| array.cell().is_none()) {
            if let Some((field, _)) = array.series() {
                fields.entry(field).or_default().push(array);
            }
        }
        let vector = |(field, members): (String, Vec<&Array>)| {
            Some((field, members.len(), joined(members.iter().copied())?))
        };
        for (field, count, values) in Vec::from_iter(fields.into_iter().filter_map(vector)) {
            self.push(field, vec![count, 1], values);
        }
        self.arrays
    }
}

/// The entries of several arrays, if each is a single text or each is a single number.
fn joined<'a>(members: impl ExactSizeIterator<Item = &'a Array> + Clone) -> Option<Values> {
    let count = members.len();
    let texts = members.clone().map(|member| match &member.values {
        Values::Text(texts) if texts.len() == 1 => Some(texts[0].clone()),
        _ => None,
    });
    let numbers = members.map(|member| match &member.values {
        Values::Numbers(numbers) if numbers.len() == 1 => Some(numbers[0]),
        _ => None,
    });
    (texts.collect::<Option<_>>().map(Values::Text))
        .or_else(|| numbers.collect::<Option<_>>().map(Values::Numbers))
        .filter(|_| count > 1)
}
