//! Picks one of a file's arrays, or says why it cannot.

use super::contents::{Array, Values};
use crate::{Cause, Wanted};

/// The arrays that a message lists.
const LISTED: usize = 20;

/// The place of the one array that `fits`: the one asked for, the only one, or the only one of a
/// usual name. An array that was not read is an error only if it may be the wanted one.
pub fn choose(
    arrays: &[Array],
    wanted: Wanted,
    asked: Option<&str>,
    fits: impl Fn(&Array) -> bool,
    usual_names: &[&str],
) -> Result<usize, Cause> {
    let is_named = |array: &Array| {
        asked.map_or_else(|| array.is_called(usual_names), |name| array.name == name)
    };
    let mut candidates: Vec<usize> = (0..arrays.len()).filter(|&at| fits(&arrays[at])).collect();
    if !candidates.iter().any(|&at| is_named(&arrays[at])) {
        let mut meant = arrays.iter().filter(|array| is_named(array) || arrays.len() == 1);
        meant.try_for_each(Array::check_read)?;
    }
    let is_absent = candidates.is_empty();
    let has_rival = wanted == Wanted::Matrix && arrays.iter().any(is_unread_data);
    if asked.is_some() || candidates.len() > 1 || has_rival {
        candidates.retain(|&at| is_named(&arrays[at]));
    }
    if let [at] = candidates[..] {
        return Ok(at);
    }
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

/// A sparse matrix that is square is taken for a graph or a mask. Any other may be the data.
fn is_unread_data(array: &Array) -> bool {
    matches!((&array.values, &array.shape[..]), (Values::Other(_), [rows, columns]) if rows != columns)
}
