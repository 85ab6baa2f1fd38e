//! The arrays in npy, npz and MAT files.

mod mat;
mod npy;

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use lowrank_core::memory::room_for;

pub(crate) use npy::write_npy;

use crate::Cause;
use crate::folder::extension;

/// Deflate cannot shrink data by more than this.
const MAX_COMPRESSION: u64 = 1032;
/// The entries of all of a file's arrays: 8 GB, once they are read.
const MAX_ENTRIES: usize = 1_000_000_000;

/// Which index runs fastest in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    RowMajor,
    ColumnMajor,
}

pub(crate) enum Values {
    Numbers(Vec<f64>),
    Text(Vec<String>),
    /// What it is, in words.
    Other(&'static str),
}

pub(crate) struct Array {
    pub name: String,
    pub shape: Vec<usize>,
    pub values: Values,
    pub order: Order,
    /// The order in which the program that wrote it flattens an image.
    pub convention: Order,
}

/// The arrays of a file whose name ends in .mat, .npz or else .npy.
pub(crate) fn read_arrays(path: &Path) -> Result<Vec<Array>, Cause> {
    match extension(path).as_str() {
        "mat" => mat::parse_mat(read_large(path)?),
        "npz" => npy::read_npz(path),
        _ => Ok(vec![npy::read_npy(path)?]),
    }
}

/// `fs::read`, into huge pages where the file is large.
pub(crate) fn read_large(path: &Path) -> Result<Vec<u8>, Cause> {
    let mut file = File::open(path)?;
    let mut bytes = room_for(file.metadata()?.len() as usize).map_err(io::Error::from)?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Makes room for an array of this `shape`, and adds it to the file's `total` of entries.
fn room(total: &mut usize, shape: &[usize]) -> Result<Vec<f64>, Cause> {
    // An empty array's other sides count too, so that no product of sides can overflow.
    *total = total
        .saturating_add(shape.iter().fold(1, |count, &side| side.max(1).saturating_mul(count)));
    if *total > MAX_ENTRIES {
        return Err(Cause::OverLimit(MAX_ENTRIES, "entries"));
    }
    Ok(room_for(shape.iter().product()).map_err(io::Error::from)?)
}

/// The place of the one array that `fits`: the one asked for, the only one, or the only one of a
/// usual name.
pub(crate) fn choose(
    arrays: &[Array],
    wanted: &'static str,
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
