//! How names differ from measurements.

use std::collections::HashSet;
use std::hash::Hash;

use crate::cell::is_whole;

/// Headers of columns that name rows, in lower case and without punctuation.
const KEYS: [&str; 16] = [
    "id",
    "index",
    "key",
    "name",
    "rowname",
    "rownames",
    "sample",
    "subject",
    "patient",
    "participant",
    "user",
    "item",
    "gene",
    "probe",
    "feature",
    "barcode",
];
/// What may follow one of those, as in `sample_no`.
const SUFFIXES: [&str; 6] = ["", "id", "no", "nr", "number", "name"];

/// Whether a header is what programs put above an index: nothing, or a stand-in for nothing.
pub(crate) fn is_unnamed(name: &str) -> bool {
    matches!(name, "" | "...1") || name.starts_with("Unnamed: 0")
}

/// Whether a header says that its column identifies rows, as `id`, `userId` and `sample_no` do.
pub(super) fn is_key(name: &str) -> bool {
    let ends_in_id =
        name.len().checked_sub(2).and_then(|at| name.split_at_checked(at)).is_some_and(
            |(stem, end)| match stem.chars().next_back() {
                Some(last) if last.is_alphanumeric() => {
                    last.is_lowercase() && matches!(end, "Id" | "ID")
                }
                _ => end.eq_ignore_ascii_case("id"),
            },
        );
    let plain = name.to_lowercase().replace(|mark: char| !mark.is_alphanumeric(), "");
    let is_listed = |key: &&str| plain.strip_prefix(key).is_some_and(|end| SUFFIXES.contains(&end));
    let starts_with_id =
        name.split(['_', ' ', '.']).next().is_some_and(|word| word.eq_ignore_ascii_case("id"));
    ends_in_id || starts_with_id || name == "#" || KEYS.iter().any(is_listed)
}

/// Whether words outnumber numbers, none of which is a fraction.
pub(crate) fn holds_words(values: impl Iterator<Item = f64>) -> bool {
    let mut lead = 0isize;
    for value in values.filter(|value| !value.is_nan()) {
        match value.is_infinite() {
            true => lead += 1,
            false if is_whole(value) => lead -= 1,
            false => return false,
        }
    }
    lead > 0
}

pub(super) fn are_distinct<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.into_iter().all(|item| seen.insert(item))
}

pub(super) fn are_distinct_and_whole(values: impl Iterator<Item = f64> + Clone) -> bool {
    values.clone().all(is_whole)
        && (values.clone().is_sorted_by(|a, b| a < b) || are_distinct(values.map(f64::to_bits)))
}

/// Whether they are 0, 1, 2 and so on, or 1, 2, 3 and so on.
pub(crate) fn counts_rows(mut values: impl Iterator<Item = f64>) -> bool {
    let first = values.next().filter(|&first| first == 0.0 || first == 1.0);
    first.is_some_and(|first| values.zip(1u32..).all(|(value, at)| value == first + f64::from(at)))
}
