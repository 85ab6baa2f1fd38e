//! The Matrix Market exchange format.

use nalgebra::DMatrix;

use crate::Cause;

pub(crate) const BANNER: &str = "%%MatrixMarket";

/// Each row of the matrix is a sample. An entry that a sparse matrix does not list is `unlisted`.
pub(crate) fn read_market(text: &str, unlisted: f64) -> Result<DMatrix<f64>, Cause> {
    let banner = text.lines().next().unwrap_or_default().to_lowercase();
    let [_, "matrix", layout @ ("array" | "coordinate"), field, symmetry] =
        banner.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return Err(malformed("its first line does not describe a matrix"));
    };
    let mirror = match (field, symmetry) {
        ("complex", _) => return Err(Cause::Unsupported("holds complex numbers".into())),
        (_, "general") => None,
        (_, "symmetric" | "hermitian") => Some(1.0),
        (_, "skew-symmetric") => Some(-1.0),
        _ => return Err(malformed("its first line names no known symmetry")),
    };
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('%'));
    let mut words = Words(lines.flat_map(str::split_whitespace));
    let (height, width): (usize, usize) = (words.next()?, words.next()?);
    if mirror.is_some() && height != width {
        return Err(malformed("it is symmetric but not square"));
    }
    let entries = height.saturating_mul(width);
    if layout == "array" && entries / 4 > text.len() {
        return Err(malformed("it ends early"));
    } else if entries == 0 {
        return Err(Cause::NoNumbers);
    }
    free_memory::check(entries.saturating_mul(size_of::<f64>()))?;
    let mut samples = DMatrix::from_element(width, height, unlisted);
    // A sparse matrix's repeated entries add up.
    let mut add = |row: usize, column: usize, value: f64| {
        let mirrored = mirror.filter(|_| row != column).map(|sign| ((row, column), sign * value));
        for (place, value) in [((column, row), value)].into_iter().chain(mirrored) {
            samples[place] = if samples[place].is_nan() { value } else { samples[place] + value };
        }
    };
    if layout == "array" {
        for column in 0..width {
            let top = mirror.map_or(0, |sign| column + usize::from(sign < 0.0));
            (top..height).try_for_each(|row| words.next().map(|value| add(row, column, value)))?;
        }
    } else {
        for _ in 0..words.next::<usize>()? {
            let (row, column): (usize, usize) = (words.next()?, words.next()?);
            if !(1..=height).contains(&row) || !(1..=width).contains(&column) {
                return Err(malformed(format!("the entry {row} {column} lies outside it")));
            }
            add(row - 1, column - 1, if field == "pattern" { 1.0 } else { words.next()? });
        }
    }
    words.0.next().map_or(Ok(samples), |_| Err(malformed("it has more entries than it says")))
}

struct Words<I>(I);

impl<'a, I: Iterator<Item = &'a str>> Words<I> {
    fn next<T: std::str::FromStr>(&mut self) -> Result<T, Cause> {
        let word = self.0.next().ok_or_else(|| malformed("it ends early"))?;
        word.parse()
            .map_err(|_| malformed(format!("{word:?} is not the number that belongs there")))
    }
}

fn malformed(detail: impl ToString) -> Cause {
    Cause::malformed("a Matrix Market file", detail)
}
