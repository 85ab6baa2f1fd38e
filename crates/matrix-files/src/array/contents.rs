use std::fmt;

use crate::{Cause, Wanted};

/// Which index runs fastest in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The last, as in NumPy.
    RowMajor,
    /// The first, as in MATLAB.
    ColumnMajor,
}

/// The entries of an array.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Real numbers or truth values, of any stored type.
    Numbers(Vec<f64>),
    /// A text for each entry.
    Text(Vec<String>),
    /// Something that is not read. This says what it is.
    Other(&'static str),
}

/// One array of a file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Array {
    /// Its name, such as `X` or `data.views{2}`. The array of an npy file has an empty one.
    pub name: String,
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// Its entries.
    pub values: Values,
    /// The order of those entries.
    pub order: Order,
    /// The order in which the program that wrote it flattens an image.
    pub convention: Order,
}

/// The place of the one array that `fits`: the one asked for, the only one, or the only one of a
/// usual name.
pub fn choose(
    arrays: &[Array],
    wanted: Wanted,
    asked: Option<&str>,
    fits: impl Fn(&Array) -> bool,
    usual_names: &[&str],
) -> Result<usize, Cause> {
    let mut candidates: Vec<usize> = (0..arrays.len()).filter(|&at| fits(&arrays[at])).collect();
    let is_absent = candidates.is_empty();
    match asked {
        Some(name) => candidates.retain(|&at| arrays[at].name == name),
        None if candidates.len() > 1 => candidates.retain(|&at| arrays[at].is_called(usual_names)),
        None => {}
    }
    if let [at] = candidates[..] {
        return Ok(at);
    }
    const LISTED: usize = 20;
    let mut found = arrays.iter().take(LISTED).map(Array::to_string).collect::<Vec<_>>().join(", ");
    if arrays.len() > LISTED {
        found += &format!(" and {} more", arrays.len() - LISTED);
    } else if arrays.is_empty() {
        found += "no arrays";
    }
    Err(if is_absent {
        Cause::NoSuchArray { wanted, found }
    } else {
        Cause::AmbiguousArrays { wanted, found }
    })
}

impl Array {
    /// How far apart in memory the neighbours along each axis lie.
    pub fn strides(&self) -> Vec<usize> {
        let stride = |axis: usize| match self.order {
            Order::RowMajor => self.shape[axis + 1..].iter().product::<usize>(),
            Order::ColumnMajor => self.shape[..axis].iter().product(),
        };
        (0..self.shape.len()).map(stride).collect()
    }

    /// Its length, if it has at most one axis longer than 1.
    pub fn vector_length(&self) -> Option<usize> {
        let long_axes = self.shape.iter().filter(|&&length| length != 1).count();
        (long_axes <= 1).then(|| self.shape.iter().product())
    }

    /// Whether it holds at least one number.
    pub fn has_numbers(&self) -> bool {
        matches!(&self.values, Values::Numbers(numbers) if !numbers.is_empty())
    }

    /// The name of the cell that it is a member of.
    pub fn cell(&self) -> Option<&str> {
        Some(self.name.strip_suffix('}')?.rsplit_once('{')?.0)
    }

    /// Whether its own name, without any struct's or place in a cell, is one of these.
    pub fn is_called(&self, names: &[&str]) -> bool {
        let own = self.cell().unwrap_or(&self.name).rsplit('.').next().unwrap_or_default();
        names.contains(&own.to_lowercase().as_str())
    }
}

impl fmt::Display for Array {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides: Vec<String> = self.shape.iter().take(8).map(usize::to_string).collect();
        let what = match self.values {
            Values::Numbers(_) => sides.join("x"),
            Values::Text(_) => "text".into(),
            Values::Other(what) => what.into(),
        };
        write!(formatter, "{:?} ({what})", self.name)
    }
}
