//! Gathers the arrays of a MAT file, whatever its version.

use crate::Cause;
use crate::array::contents::{Array, Order, Values};
use crate::array::limits::room;

/// How deep cells and structs may lie within each other.
const MAX_DEPTH: usize = 32;
/// How many arrays, cells and structs a file may hold.
const MAX_NODES: usize = 4_000_000;
/// How many zeros a sparse matrix may have for each other entry.
const MOST_SPARSE: usize = 10_000;

pub(super) fn damaged(detail: impl ToString) -> Cause {
    Cause::malformed("a MAT file", detail)
}

/// A matrix as compressed columns.
pub(super) struct Sparse {
    pub rows: Vec<usize>,
    pub starts: Vec<usize>,
    pub values: Vec<f64>,
}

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
        let rows = shape.first().map_or(1, |&rows| rows.clamp(1, codes.len().max(1)));
        // MATLAB's codes are units of UTF-16, and other writers' are whole characters.
        let units = |&code: &f64| match char::from_u32(code as u32) {
            Some(letter) => letter.encode_utf16(&mut [0; 2]).to_vec(),
            None => vec![code as u16],
        };
        let text = |row| {
            let own: Vec<u16> = codes.iter().skip(row).step_by(rows).flat_map(units).collect();
            String::from_utf16_lossy(&own).trim_end().into()
        };
        self.push(name, vec![rows, 1], Values::Text((0..rows).map(text).collect()));
    }

    /// It is written out in full.
    pub fn push_sparse(
        &mut self,
        name: String,
        shape: Vec<usize>,
        sparse: &Sparse,
    ) -> Result<(), Cause> {
        let Sparse { rows, starts, values } = sparse;
        let inconsistent = || damaged("a sparse matrix's indices do not fit it");
        let [height, width] = shape[..] else { return Err(inconsistent()) };
        let is_sound = starts.len() == width.saturating_add(1)
            && starts.is_sorted()
            && starts[width] <= rows.len().min(values.len())
            && rows[..starts[width]].iter().all(|&row| row < height);
        if !is_sound {
            return Err(inconsistent());
        }
        // Its height costs the file nothing, so it could claim any amount of memory.
        if height.saturating_mul(width) / MOST_SPARSE > starts[width].max(100) {
            return Err(Cause::OverLimit(MOST_SPARSE, "zeros for each entry of a sparse matrix"));
        }
        let mut dense = self.room(&shape)?;
        dense.resize(height * width, 0.0);
        for (column, range) in starts.windows(2).enumerate() {
            (range[0]..range[1]).for_each(|at| dense[column * height + rows[at]] = values[at]);
        }
        self.push(name, shape, Values::Numbers(dense));
        Ok(())
    }

    /// If a cell's `count` members, from array `first` on, are single texts or numbers, they
    /// become one vector: that is how labels are often kept.
    pub fn close_cell(&mut self, name: String, first: usize, count: usize) {
        let members = &self.arrays[first..];
        let texts = members.iter().map(|member| match &member.values {
            Values::Text(texts) if texts.len() == 1 => Some(texts[0].clone()),
            _ => None,
        });
        let numbers = members.iter().map(|member| match &member.values {
            Values::Numbers(numbers) if numbers.len() == 1 => Some(numbers[0]),
            _ => None,
        });
        let joined = (texts.collect::<Option<_>>().map(Values::Text))
            .or_else(|| numbers.collect::<Option<_>>().map(Values::Numbers));
        let is_flat =
            members.iter().all(|member| !member.name[name.len() + 1..].contains(['{', '.']));
        if let Some(values) = joined.filter(|_| members.len() == count && count > 1 && is_flat) {
            self.arrays.truncate(first);
            self.push(name, vec![count, 1], values);
        }
    }
}
