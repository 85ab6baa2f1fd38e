//! Sparse matrices, which are written out in full.

use super::contents::Values;
use super::limits::room;
use crate::Cause;

/// How many zeros a sparse matrix may have for each other entry.
const MOST_SPARSE: usize = 10_000;

/// The entries of a matrix, each at a row and a column. Those at one place add up.
pub(super) struct Sparse {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
    pub values: Vec<f64>,
}

impl Sparse {
    /// From compressed columns: `starts` has the first entry of each, and then the end.
    pub fn from_columns(
        width: usize,
        starts: &[usize],
        mut rows: Vec<usize>,
        mut values: Vec<f64>,
    ) -> Result<Self, Cause> {
        let is_sound = starts.len() == width.saturating_add(1)
            && starts[0] == 0
            && starts.is_sorted()
            && starts[width] <= rows.len().min(values.len());
        if !is_sound {
            return Err(inconsistent());
        }
        rows.truncate(starts[width]);
        values.truncate(starts[width]);
        let column = |at| std::iter::repeat_n(at, starts[at + 1] - starts[at]);
        Ok(Self { rows, columns: (0..width).flat_map(column).collect(), values })
    }

    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, ..self }
    }

    /// All entries, column by column, which count towards the file's `total`. A matrix that is too
    /// large is left unread, as it is often only a graph that was saved beside the data.
    pub fn written_out(
        &self,
        [height, width]: [usize; 2],
        total: &mut usize,
    ) -> Result<Values, Cause> {
        let Self { rows, columns, values } = self;
        let fit = |places: &[usize], side| {
            places.len() == values.len() && places.iter().all(|&place| place < side)
        };
        if !fit(rows, height) || !fit(columns, width) {
            return Err(inconsistent());
        }
        // Its height costs the file nothing, so it could claim any amount of memory.
        if height.saturating_mul(width) / MOST_SPARSE > values.len().max(100) {
            return Ok(Values::Other("more than the limit of 10000 zeros for each other entry"));
        }
        let mut new_total = *total;
        let Ok(mut dense) = room(&mut new_total, &[height, width]) else {
            return Ok(Values::Other("a sparse matrix that is too large to write out in memory"));
        };
        *total = new_total;
        dense.resize(height * width, 0.0);
        for ((row, column), value) in rows.iter().zip(columns).zip(values) {
            dense[column * height + row] += value;
        }
        Ok(Values::Numbers(dense))
    }
}

pub(super) fn inconsistent() -> Cause {
    Cause::malformed("a sparse matrix", "its indices do not fit it")
}
