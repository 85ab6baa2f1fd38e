//! Which columns name the rows.

use std::collections::BTreeSet;

use super::names::{
    are_distinct, are_distinct_and_whole, counts_rows, holds_words, is_key, is_unnamed,
};
use crate::Cause;
use crate::account::columns_phrase;
use crate::cell::{is_formatted_number, is_integer, is_whole};
use crate::grid::Grid;

/// Fewer numbers than this may be consecutive by chance.
const SHORTEST_RUN: usize = 5;

/// What the caller has said about the columns.
pub(crate) struct Uses {
    /// Those that may name rows: all but the padding, the labels and the like.
    pub free: Vec<usize>,
    pub is_dropped: Vec<bool>,
    /// Whether a choice lists the column.
    pub is_chosen: Vec<bool>,
    /// Whether some choice takes all the columns of data.
    pub takes_all: bool,
    /// Whether the caller has said which columns name the rows, or that none does.
    pub is_settled: bool,
}

/// The columns that are no data.
pub(crate) struct Keys {
    pub naming: Vec<usize>,
    /// Row numbers and other identifiers beside those.
    pub spare: Vec<usize>,
}

pub(crate) fn find_keys(grid: &Grid<'_>, names: &[String], uses: &Uses) -> Result<Keys, Cause> {
    let name = |column: usize| names.get(column).map(String::as_str);
    let unnamed = uses.free.iter().take_while(|&&at| name(at).is_some_and(is_unnamed)).count();
    let (index, rest) = uses.free.split_at(if unnamed < grid.width { unnamed } else { 0 });
    let is_called_key = |at: usize| name(at).is_some_and(is_key);
    let is_identifier = |at: usize| {
        is_called_key(at) && grid.column(at).all(|value| !value.is_finite() || is_whole(value))
    };
    let is_quoted = |at: usize| is_quoted_number(grid, at);
    let leading: Vec<usize> = (rest.iter().copied())
        .take_while(|&at| {
            is_identifier(at)
                || holds_names(grid, at)
                || (at == 0 && is_quoted(at) && are_distinct_and_whole(grid.column(at)))
        })
        .collect();
    let identifiers: Vec<usize> = rest.iter().copied().filter(|&at| is_identifier(at)).collect();

    // An index that only counts gives way to any real names, and another of numbers to an id.
    let only_counts = index.len() <= 1 && index.iter().all(|&at| counts_rows(grid.column(at)));
    let is_of_words = index.iter().any(|&at| holds_words(grid.column(at)));
    let mut candidates: Vec<&[usize]> = Vec::new();
    candidates.extend(leading.get(..1).filter(|_| only_counts));
    candidates.extend(identifiers.chunks(1).filter(|_| !is_of_words));
    let kept: Vec<usize> = leading.iter().copied().filter(|&at| !uses.is_dropped[at]).collect();
    candidates.extend((2..=kept.len().min(4)).map(|count| &kept[..count]).filter(|_| only_counts));
    candidates.dedup();
    let fallback = match leading.first() {
        Some(&first) if index.is_empty() && !uses.is_dropped[first] => &leading[..1],
        _ => index,
    };
    let is_sure = candidates == [fallback];
    let distinct = candidates.into_iter().find(|columns| is_sure || tell_rows_apart(grid, columns));
    let mut naming = distinct.unwrap_or(fallback).to_vec();

    if let [first, _, ..] = *rest
        && (distinct.is_none() && only_counts && leading.is_empty())
        && !(uses.is_settled || uses.is_dropped[first] || uses.is_chosen[first])
        && (is_called_key(first) || is_quoted(first) || is_run(grid, first))
        && tell_rows_apart(grid, &[first])
    {
        if uses.takes_all {
            return Err(Cause::AmbiguousId { column: columns_phrase(&[first], names) });
        }
        naming = vec![first];
    }
    let unchosen = identifiers.iter().filter(|&&at| !uses.is_chosen[at]);
    let mut spare: Vec<usize> = index.iter().chain(fallback).chain(unchosen).copied().collect();
    spare.sort_unstable();
    spare.dedup();
    spare.retain(|at| !naming.contains(at));
    Ok(Keys { naming, spare })
}

/// Whether it holds words that repeat too often to name the rows, and is not called like a key.
pub(crate) fn is_category(grid: &Grid<'_>, names: &[String], column: usize) -> bool {
    (grid.text.is_some() && holds_words(grid.column(column)))
        && !names.get(column).is_some_and(|name| is_key(name))
        && 2 * BTreeSet::from_iter(grid.texts(column)).len() <= grid.height()
}

/// Words, but not prices, percentages and the like, which are an error.
fn holds_names(grid: &Grid<'_>, column: usize) -> bool {
    holds_words(grid.column(column)) && {
        let first = grid.column(column).position(f64::is_infinite).and_then(|at| grid.text_row(at));
        !first.is_some_and(|row| is_formatted_number(&row.texts[column]))
    }
}

/// Whether the column's numbers were saved as text, while the last column's were not.
fn is_quoted_number(grid: &Grid<'_>, column: usize) -> bool {
    let last_number = grid.rows().next().and_then(|row| row.iter().rposition(|x| x.is_finite()));
    grid.text_row(0).is_some_and(|row| {
        (row.are_quoted[column] && !row.texts[column].contains(','))
            && last_number.is_none_or(|last| last == column || !row.are_quoted[last])
            && grid.width > 1
    })
}

/// Whether it holds consecutive whole numbers, in any order.
fn is_run(grid: &Grid<'_>, column: usize) -> bool {
    let (values, height) = (grid.column(column), grid.height());
    let end = |pick: fn(f64, f64) -> f64| values.clone().reduce(pick).unwrap_or_default();
    height >= SHORTEST_RUN
        && grid.text_row(0).is_some_and(|row| is_integer(&row.texts[column]))
        && values.clone().all(is_whole)
        && end(f64::max) - end(f64::min) == (height - 1) as f64
}

fn tell_rows_apart(grid: &Grid<'_>, columns: &[usize]) -> bool {
    let texts: Vec<Vec<String>> = columns.iter().map(|&column| grid.texts(column)).collect();
    are_distinct(
        (0..grid.height()).map(|row| Vec::from_iter(texts.iter().map(|cells| &cells[row]))),
    )
}
