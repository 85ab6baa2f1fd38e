//! MAT files of version 7.3, which are HDF5 with the axes reversed.

use std::collections::HashMap;

use hdf5_reader::group::Group;
use hdf5_reader::reference::read_object_references;
use hdf5_reader::{Attribute, Dataset, Datatype, Hdf5File, OpenOptions};

use super::found::{Found, OBJECT, damaged};
use super::stored::Stored;
use crate::Cause;
use crate::array::contents::Values;
use crate::array::limits::MAX_COMPRESSION;

const NUMERIC: [&str; 11] = [
    "double", "single", "logical", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64",
    "uint64",
];

pub(super) fn variables(bytes: Vec<u8>, found: &mut Found) -> Result<(), Cause> {
    let most = bytes.len().saturating_mul(MAX_COMPRESSION as usize);
    let options = OpenOptions::default().with_max_read_bytes(most).with_max_chunk_bytes(most);
    let file = Hdf5File::from_vec_with_options(bytes, options).map_err(damaged)?;
    let variables = members(&file.root_group().map_err(damaged)?)?;
    // The members of all cells lie in one group, where they are known by their addresses.
    let in_cells = match variables.iter().find(|member| member.name() == "#refs#") {
        Some(Member::Group(group)) => members(group)?,
        _ => Vec::new(),
    };
    let in_cells = &in_cells.iter().map(|member| (member.address(), member)).collect();
    let mut walk =
        Walk { found, in_cells, offset_size: file.superblock().offset_size, most_bytes: most };
    let mut own = variables.iter().filter(|member| !member.name().starts_with('#'));
    own.try_for_each(|member| walk.member(member, member.name().into(), 0))
}

#[allow(clippy::large_enum_variant, reason = "nearly all are datasets")]
enum Member {
    Dataset(Dataset),
    Group(Group),
}

fn members(group: &Group) -> Result<Vec<Member>, Cause> {
    let (groups, datasets) = group.members().map_err(damaged)?;
    Ok(datasets
        .into_iter()
        .map(Member::Dataset)
        .chain(groups.into_iter().map(Member::Group))
        .collect())
}

impl Member {
    fn name(&self) -> &str {
        match self {
            Self::Dataset(dataset) => dataset.name(),
            Self::Group(group) => group.name(),
        }
    }

    fn address(&self) -> u64 {
        match self {
            Self::Dataset(dataset) => dataset.address(),
            Self::Group(group) => group.address(),
        }
    }
}

struct Walk<'a> {
    found: &'a mut Found,
    in_cells: &'a HashMap<u64, &'a Member>,
    offset_size: u8,
    most_bytes: usize,
}

impl Walk<'_> {
    fn member(&mut self, member: &Member, name: String, depth: usize) -> Result<(), Cause> {
        self.found.enter(depth)?;
        match member {
            Member::Dataset(dataset) => self.dataset(dataset, name, depth),
            Member::Group(group) => self.group(group, name, depth),
        }
    }

    fn group(&mut self, group: &Group, name: String, depth: usize) -> Result<(), Cause> {
        if let Ok(height) = group.attribute("MATLAB_sparse") {
            return self.sparse(group, height.read_as_f64().map_err(damaged)? as usize, name);
        }
        if class_in(group.attribute("MATLAB_class").ok()) != "struct" {
            self.found.push_other(name, OBJECT);
            return Ok(());
        }
        let fields = members(group)?;
        fields
            .iter()
            .try_for_each(|field| self.member(field, format!("{name}.{}", field.name()), depth + 1))
    }

    fn sparse(&mut self, group: &Group, height: usize, name: String) -> Result<(), Cause> {
        // A matrix of zeros has only its columns' starts.
        let parts = ["ir", "jc", "data"].map(|part| group.dataset(part).ok());
        if parts.iter().flatten().any(is_complex) {
            self.found.push_other(name, "complex numbers");
            return Ok(());
        }
        let [rows, starts, values] =
            parts.map(|part| part.map_or(Ok(Vec::new()), |part| self.numbers(&part)));
        let counts =
            |numbers: Vec<f64>| Vec::from_iter(numbers.into_iter().map(|count| count as usize));
        let (rows, starts) = (counts(rows?), counts(starts?));
        let shape = vec![height, starts.len().saturating_sub(1)];
        self.found.push_sparse(name, shape, [rows, starts], values?)
    }

    fn dataset(&mut self, dataset: &Dataset, name: String, depth: usize) -> Result<(), Cause> {
        match class_in(dataset.attribute("MATLAB_class").ok()).as_str() {
            _ if dataset.attribute("MATLAB_empty").is_ok() => {
                self.found.push(name, vec![0, 0], Values::Numbers(Vec::new()));
            }
            // A field of an array of structs is a cell without a class.
            "cell" | "" => {
                let (first, references) =
                    (self.found.arrays.len(), dataset.read_raw_bytes().map_err(damaged)?);
                let addresses =
                    read_object_references(&references, self.offset_size).map_err(damaged)?;
                for (at, address) in (1..).zip(&addresses) {
                    let member = self
                        .in_cells
                        .get(address)
                        .ok_or_else(|| damaged("a cell lacks a member"))?;
                    self.member(member, format!("{name}{{{at}}}"), depth + 1)?;
                }
                self.found.close_cell(name, first, addresses.len());
            }
            "char" => {
                let units = self.numbers(dataset)?;
                self.found.push_text(name, &shape_of(dataset), &units);
            }
            class if !NUMERIC.contains(&class) => self.found.push_other(name, OBJECT),
            _ if is_complex(dataset) => self.found.push_other(name, "complex numbers"),
            _ => {
                let numbers = self.numbers(dataset)?;
                self.found.push(name, shape_of(dataset), Values::Numbers(numbers));
            }
        }
        Ok(())
    }

    fn numbers(&mut self, dataset: &Dataset) -> Result<Vec<f64>, Cause> {
        let stored = match *dataset.dtype() {
            Datatype::FixedPoint { size, signed: true, .. } => Stored::Signed(size),
            Datatype::FixedPoint { size, .. } => Stored::Unsigned(size),
            Datatype::FloatingPoint { size, .. } => Stored::Float(size),
            _ => return Err(damaged(format!("{:?} holds no numbers", dataset.name()))),
        };
        let shape = shape_of(dataset);
        let length = dataset.raw_byte_len().map_err(damaged)?;
        if length > self.most_bytes {
            return Err(damaged(format!("{:?} claims more than the file holds", dataset.name())));
        }
        // The stored bytes and the numbers are held at once.
        let widened =
            shape.iter().fold(size_of::<f64>(), |bytes, &side| bytes.saturating_mul(side));
        free_memory::check(length.saturating_add(widened))?;
        let mut numbers = self.found.room(&shape)?;
        let bytes = dataset.read_native_bytes().map_err(damaged)?;
        stored.widen::<{ cfg!(target_endian = "big") }>(&bytes, &mut numbers)?;
        if numbers.len() != shape.iter().product::<usize>() {
            return Err(damaged(format!("{:?} has the wrong number of entries", dataset.name())));
        }
        Ok(numbers)
    }
}

fn class_in(attribute: Option<Attribute>) -> String {
    attribute.and_then(|class| class.read_string().ok()).unwrap_or_default()
}

fn shape_of(dataset: &Dataset) -> Vec<usize> {
    dataset.shape().iter().rev().map(|&side| side as usize).collect()
}

fn is_complex(dataset: &Dataset) -> bool {
    matches!(dataset.dtype(), Datatype::Compound { .. })
}
