use std::fmt;

use crate::Cause;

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

/// Bytes as text. Those that are not UTF-8 are spelled out, as in `M\xfcller`, to keep names apart.
pub fn spelled_out(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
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

    /// The series that it is a member of, and its place there. Both `faces.image{3}` and
    /// `faces(3).image` are member 3 of `faces.image`.
    pub fn series(&self) -> Option<(String, usize)> {
        let (indexed, field) = self.name.rsplit_once([')', '}'])?;
        let (owner, place) = indexed.rsplit_once(['(', '{'])?;
        Some((format!("{owner}{field}"), place.parse().ok()?))
    }

    /// Fails, saying what the array holds, if its entries were not read.
    pub fn check_read(&self) -> Result<(), Cause> {
        let Values::Other(what) = self.values else { return Ok(()) };
        let name = if self.name.is_empty() { "its array" } else { &format!("{:?}", self.name) };
        Err(Cause::Unsupported(format!("{name} cannot be read, as it holds {what}")))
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
