//! Brings tables of the same samples into one order.

use std::collections::{HashMap, HashSet};

use crate::LabelledTable;
use crate::cell::{is_whole, value_of};
use crate::layout::{counts_rows, is_unnamed};

/// Fewer numbers than this may be alike by chance.
const FEWEST_IDS: usize = 5;

/// How rows were matched. Tables count from 0.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Matching {
    /// The tables that were matched by name. The others were paired by position.
    pub by_name: Vec<usize>,
    /// For each table, the names of the rows that another lacks, and that were left out.
    pub unmatched: Vec<Vec<String>>,
}

/// Why rows cannot be matched. Tables count from 0.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum Mismatch {
    #[error("has several rows called {name:?}")]
    Duplicate { table: usize, name: String },
    #[error("have no row name in common: their first are {:?} and {:?}", .names[0], .names[1])]
    Disjoint { tables: [usize; 2], names: [String; 2] },
    #[error("have {} and {} rows, and no names to match them by", .counts[0], .counts[1])]
    Counts { tables: [usize; 2], counts: [usize; 2] },
    #[error("may be matched by number or by position, as the first only numbers its rows")]
    RowNumbers { tables: [usize; 2] },
    #[error("has no row names, and the other tables differ in their rows or in their order")]
    Unnamed { table: usize },
    #[error(
        "share the whole numbers in column {column:?} of the first, so those may name the rows"
    )]
    SharedColumn { tables: [usize; 2], column: String },
}

impl Mismatch {
    /// The tables that the message is about.
    pub fn tables(&self) -> &[usize] {
        match self {
            Self::Duplicate { table, .. } | Self::Unnamed { table } => std::slice::from_ref(table),
            Self::Disjoint { tables, .. }
            | Self::Counts { tables, .. }
            | Self::RowNumbers { tables }
            | Self::SharedColumn { tables, .. } => tables,
        }
    }
}

/// Keeps the samples that all the `tables` have, in the order of the first that has names, and
/// gives every table those names. A table without names is paired by position. So is one whose
/// index only counts its rows, unless another's index is a part of it.
pub fn match_rows(tables: &mut [LabelledTable]) -> Result<Matching, Mismatch> {
    check_first_columns(tables)?;
    let (numbered, mut named): (Vec<usize>, Vec<usize>) = (0..tables.len())
        .filter(|&at| !tables[at].keys.is_empty())
        .partition(|&at| is_numbered(&tables[at]));
    let has_names = !named.is_empty();
    let names: Vec<_> =
        tables.iter().map(|table| if has_names { comparable(table) } else { Vec::new() }).collect();
    if let Some(&other) = named.first() {
        for at in numbered {
            let own: HashSet<&String> = names[at].iter().collect();
            let shared = names[other].iter().filter(|name| own.contains(name)).count();
            if names[at] == names[other]
                || (shared == names[other].len() && is_unnamed(&tables[other].keys[0].name))
            {
                named.push(at);
            } else if shared > 0 && !counts_rows(names[other].iter().map(|name| value_of(name))) {
                return Err(Mismatch::RowNumbers { tables: [at, other] });
            }
        }
        named.sort_unstable();
    }

    let mut matching = Matching { by_name: Vec::new(), unmatched: vec![Vec::new(); tables.len()] };
    let orders = if named.len() > 1 { shared_rows(tables, &named, &names)? } else { Vec::new() };
    let is_whole = |at: usize, order: &[usize]| order.iter().copied().eq(0..names[at].len());
    let is_in_order = named.iter().zip(&orders).all(|(&at, order)| is_whole(at, order));
    let first = named.first().copied().unwrap_or(0);
    for at in (0..tables.len()).filter(|at| !named.contains(at)) {
        let counts = [first, at].map(|at| tables[at].values.ncols());
        if !is_in_order {
            return Err(Mismatch::Unnamed { table: at });
        } else if counts[0] != counts[1] {
            return Err(Mismatch::Counts { tables: [first, at], counts });
        }
    }
    for (&at, order) in named.iter().zip(&orders) {
        matching.by_name.push(at);
        if !is_whole(at, order) {
            let kept: HashSet<usize> = order.iter().copied().collect();
            let lost = (0..names[at].len()).filter(|row| !kept.contains(row));
            matching.unmatched[at] = lost.map(|row| tables[at].row_name(row)).collect();
            tables[at] = tables[at].select_samples(order);
        }
    }
    let source =
        named.first().copied().or_else(|| tables.iter().position(|table| !table.keys.is_empty()));
    if let Some(source) = source {
        for at in (0..tables.len()).filter(|&at| at != source) {
            tables[at].keys = tables[source].keys.clone();
        }
    }
    Ok(matching)
}

/// Whether its names are only the row numbers that pandas and R write by default.
fn is_numbered(table: &LabelledTable) -> bool {
    let [key] = &table.keys[..] else { return false };
    table.account.has_detected_id
        && is_unnamed(&key.name)
        && counts_rows(key.cells.iter().map(|cell| value_of(cell)))
}

/// Its row names. Programs write the number 7 as `7`, `007` or `7.0`, and those are one name.
fn comparable(table: &LabelledTable) -> Vec<String> {
    let exact = |cell: &String| cell.parse().ok().filter(|&x: &f64| is_whole(x) && x.abs() < 1e15);
    let mut names =
        vec![String::new(); if table.keys.is_empty() { 0 } else { table.values.ncols() }];
    for (at, key) in table.keys.iter().enumerate() {
        let is_numeric = key.cells.iter().all(|cell| exact(cell).is_some());
        for (name, cell) in names.iter_mut().zip(&key.cells) {
            name.extend((at > 0).then_some('\0'));
            match exact(cell).filter(|_| is_numeric) {
                Some(number) => *name += &number.to_string(),
                None => *name += cell,
            }
        }
    }
    names
}

/// For each of the `named` tables, where the rows are that they all have.
fn shared_rows(
    tables: &[LabelledTable],
    named: &[usize],
    names: &[Vec<String>],
) -> Result<Vec<Vec<usize>>, Mismatch> {
    let (mut shared, mut places) = (Vec::from_iter(&names[named[0]]), Vec::new());
    for &table in named {
        let mut rows = HashMap::new();
        if let Some(row) =
            (0..names[table].len()).find(|&row| rows.insert(&names[table][row], row).is_some())
        {
            return Err(Mismatch::Duplicate { table, name: tables[table].row_name(row) });
        }
        shared.retain(|name| rows.contains_key(name));
        if shared.is_empty() && table != named[0] {
            let pair = [named[0], table];
            return Err(Mismatch::Disjoint {
                tables: pair,
                names: pair.map(|at| tables[at].row_name(0)),
            });
        }
        places.push(rows);
    }
    Ok(places.iter().map(|rows| shared.iter().map(|name| rows[name]).collect()).collect())
}

/// An id under a header that does not say so shows itself by being in two tables.
fn check_first_columns(tables: &[LabelledTable]) -> Result<(), Mismatch> {
    let is_named = |table: &LabelledTable| !table.keys.is_empty() && !is_numbered(table);
    let in_doubt = |table: &LabelledTable| {
        let may_have =
            table.account.has_detected_id && !is_named(table) && table.values.nrows() > 1;
        may_have.then(|| distinct_ids(table.values.row(0).iter().copied()))?
    };
    for (at, own) in
        tables.iter().enumerate().filter_map(|(at, table)| Some((at, in_doubt(table)?)))
    {
        for (other, table) in tables.iter().enumerate().filter(|&(other, _)| other != at) {
            let ids = match is_named(table) {
                true => distinct_ids(table.keys[0].cells.iter().map(|cell| value_of(cell))),
                false => in_doubt(table),
            };
            if ids.is_some_and(|ids| {
                4 * own.intersection(&ids).count() >= 3 * own.len().min(ids.len())
            }) {
                let column = tables[at].column_name(0);
                return Err(Mismatch::SharedColumn { tables: [at, other], column });
            }
        }
    }
    Ok(())
}

/// The `values`, if they are whole numbers that all differ.
fn distinct_ids(mut values: impl Iterator<Item = f64>) -> Option<HashSet<u64>> {
    let mut ids = HashSet::new();
    (values.all(|value| is_whole(value) && ids.insert(value.to_bits())) && ids.len() >= FEWEST_IDS)
        .then_some(ids)
}
