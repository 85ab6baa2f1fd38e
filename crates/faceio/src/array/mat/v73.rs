//! MAT files of version 7.3, which are HDF5 with the axes reversed.

use hdf5_pure::{Dataset, File, Group, Object};

use super::{Found, damaged};
use crate::Cause;
use crate::array::{MAX_COMPRESSION, Values};

const NUMERIC: [&str; 11] = [
    "double", "single", "logical", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64",
    "uint64",
];

pub(super) fn variables(bytes: Vec<u8>, found: &mut Found) -> Result<(), Cause> {
    let most_entries = (bytes.len() as u64).saturating_mul(MAX_COMPRESSION);
    let file = File::from_bytes(bytes).map_err(unreadable)?;
    Walk { found, most_entries }.members(&file.root(), "", 0)
}

/// Some sound files end here too: the earliest of this version, whose HDF5 is too old.
fn unreadable(error: hdf5_pure::Error) -> Cause {
    Cause::Unsupported(format!(
        "cannot be read as MAT version 7.3 ({error}). If MATLAB opens it, save it with -v7"
    ))
}

struct Walk<'a> {
    found: &'a mut Found,
    most_entries: u64,
}

impl Walk<'_> {
    fn members(&mut self, group: &Group, prefix: &str, depth: usize) -> Result<(), Cause> {
        // `#refs#` holds the cells' members, and `#subsystem#` the objects.
        let own = |names: Vec<String>| names.into_iter().filter(|name| !name.starts_with('#'));
        for name in own(group.datasets().map_err(unreadable)?) {
            self.dataset(
                &group.dataset(&name).map_err(unreadable)?,
                format!("{prefix}{name}"),
                depth,
            )?;
        }
        for name in own(group.groups().map_err(unreadable)?) {
            self.group(&group.group(&name).map_err(unreadable)?, format!("{prefix}{name}"), depth)?;
        }
        Ok(())
    }

    fn group(&mut self, group: &Group, name: String, depth: usize) -> Result<(), Cause> {
        self.found.enter(depth)?;
        let attributes = group.attrs().map_err(unreadable)?;
        match attributes.get("MATLAB_class").and_then(|class| class.as_str()) {
            Some("struct") => self.members(group, &format!("{name}."), depth + 1)?,
            _ if attributes.contains_key("MATLAB_sparse") => {
                self.found.push_other(name, "a sparse matrix of version 7.3: save it with -v7");
            }
            _ => self.found.push_other(name, "an object or a function"),
        }
        Ok(())
    }

    fn dataset(&mut self, dataset: &Dataset, name: String, depth: usize) -> Result<(), Cause> {
        self.found.enter(depth)?;
        let (attributes, sides) =
            (dataset.attrs().map_err(unreadable)?, dataset.shape().map_err(unreadable)?);
        if sides.iter().fold(1u64, |count, &side| count.saturating_mul(side)) > self.most_entries {
            return Err(damaged(format!("{name:?} claims more than the file holds")));
        }
        let shape: Vec<usize> = sides.iter().rev().map(|&side| side as usize).collect();
        drop(self.found.room(&shape)?);
        // A field of an array of structs is a cell without a class.
        match attributes.get("MATLAB_class").and_then(|class| class.as_str()).unwrap_or("cell") {
            _ if attributes.contains_key("MATLAB_empty") => {
                self.found.push(name, vec![0, 0], Values::Numbers(Vec::new()));
            }
            "cell" => {
                let (first, members) =
                    (self.found.arrays.len(), dataset.dereference().map_err(unreadable)?);
                for (at, member) in (1..).zip(&members) {
                    let name = format!("{name}{{{at}}}");
                    match member {
                        Object::Dataset(dataset) => self.dataset(dataset, name, depth + 1)?,
                        Object::Group(group) => self.group(group, name, depth + 1)?,
                        _ => self.found.push_other(name, "an object or a function"),
                    }
                }
                self.found.close_cell(name, first, members.len());
            }
            "char" => self.found.push_text(name, &shape, &dataset.read_u16().map_err(unreadable)?),
            class if !NUMERIC.contains(&class) => {
                self.found.push_other(name, "an object or a function")
            }
            _ if matches!(dataset.dtype(), Ok(hdf5_pure::DType::Compound(_))) => {
                self.found.push_other(name, "complex numbers");
            }
            _ => {
                let numbers = dataset.read_f64().map_err(unreadable)?;
                if numbers.len() != shape.iter().product::<usize>() {
                    return Err(damaged(format!("{name:?} has the wrong number of entries")));
                }
                self.found.push(name, shape, Values::Numbers(numbers));
            }
        }
        Ok(())
    }
}
