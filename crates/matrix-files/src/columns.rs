//! Columns as people ask for them.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use crate::Cause;
use crate::account::listed;

/// A list of columns and ranges, such as `age,weight`, `b0:b2`, `3:` or `-1`.
///
/// A column is a name, a position from 0 or back from -1, `first` or `last`. A range includes both
/// its ends. Where a number is one column's name and another's position, write `name=5` or `at=5`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Columns {
    items: Vec<String>,
    are_names: bool,
}

impl FromStr for Columns {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.into())
    }
}

impl From<&str> for Columns {
    fn from(text: &str) -> Self {
        Self { items: text.split(',').map(Into::into).collect(), are_names: false }
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.items.join(","))
    }
}

impl Columns {
    /// The columns of exactly these names, whatever characters they hold.
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { items: names.into_iter().map(Into::into).collect(), are_names: true }
    }
}

/// Finds columns among those of one file.
pub(crate) struct Finder<'a> {
    names: &'a [String],
    width: usize,
    /// A name's position, or none if several columns have it.
    places: HashMap<&'a str, Option<usize>>,
}

impl<'a> Finder<'a> {
    /// `names` is empty if the file has no header.
    pub fn new(names: &'a [String], width: usize) -> Self {
        let mut places = HashMap::new();
        for (at, name) in names.iter().enumerate() {
            places.entry(name.as_str()).and_modify(|place| *place = None).or_insert(Some(at));
        }
        Self { names, width, places }
    }

    /// The positions of all the `columns`, each once.
    pub fn all<'c>(
        &self,
        columns: impl IntoIterator<Item = &'c Columns>,
    ) -> Result<Vec<usize>, Cause> {
        let (found, absent) = self.some(columns)?;
        absent.into_iter().next().map_or(Ok(found), |item| Err(self.no_such_column(&item)))
    }

    /// The positions of those that the file has, and the others.
    pub fn some<'c>(
        &self,
        columns: impl IntoIterator<Item = &'c Columns>,
    ) -> Result<(Vec<usize>, Vec<String>), Cause> {
        let (mut found, mut absent) = (Vec::new(), Vec::new());
        for list in columns {
            // A name may hold commas.
            let whole = [list.to_string()];
            let is_one_name = !list.are_names && self.places.contains_key(&*whole[0]);
            for item in if is_one_name { &whole[..] } else { &list.items } {
                let ends = match list.are_names {
                    true => self.by_name(item)?.map(|at| (at, at)),
                    false => self.range(item.trim())?,
                };
                match ends {
                    Some((first, last)) => found.extend(first..=last),
                    None => absent.push(item.clone()),
                }
            }
        }
        let mut seen = HashSet::new();
        found.retain(|&at| seen.insert(at));
        Ok((found, absent))
    }

    fn no_such_column(&self, item: &str) -> Cause {
        Cause::NoSuchColumn(match self.names {
            [] => format!("{item:?}. It has no header, and positions 0 to {}", self.width - 1),
            names => {
                format!("{item:?}. It has {}", listed(names.iter().map(|name| format!("{name:?}"))))
            }
        })
    }

    fn range(&self, item: &str) -> Result<Option<(usize, usize)>, Cause> {
        if let Some(at) = self.one(item)? {
            return Ok(Some((at, at)));
        }
        let end = |text: &str, open| if text.is_empty() { Ok(Some(open)) } else { self.one(text) };
        for (colon, _) in item.match_indices(':') {
            match end(&item[..colon], 0)?.zip(end(&item[colon + 1..], self.width - 1)?) {
                Some((first, last)) if first > last => {
                    return Err(Cause::Unsupported(format!("the range {item:?} runs backwards")));
                }
                Some(ends) => return Ok(Some(ends)),
                None => {}
            }
        }
        Ok(None)
    }

    fn one(&self, item: &str) -> Result<Option<usize>, Cause> {
        match item.split_once('=') {
            Some(("name", name)) => return self.by_name(name),
            Some(("at", position)) => return Ok(self.by_position(position)),
            _ => {}
        }
        let placed = self.by_position(item);
        if placed.is_some_and(|at| self.names.get(at).is_some_and(|name| name == item)) {
            return Ok(placed);
        }
        Ok(match (self.by_name(item)?, placed) {
            (Some(named), Some(placed)) if named != placed => {
                return Err(Cause::Unsupported(format!(
                    "{item} is one column's name and another's position: write name={item} or at={item}"
                )));
            }
            (None, None) if item == "first" => Some(0),
            (None, None) if item == "last" => Some(self.width - 1),
            (named, placed) => named.or(placed),
        })
    }

    fn by_position(&self, item: &str) -> Option<usize> {
        match item.parse::<isize>().ok()? {
            back @ ..0 => self.width.checked_add_signed(back),
            at => Some(at.unsigned_abs()).filter(|&at| at < self.width),
        }
    }

    /// Case matters only where it tells columns apart.
    fn by_name(&self, name: &str) -> Result<Option<usize>, Cause> {
        if let Some(&Some(at)) = self.places.get(name) {
            return Ok(Some(at));
        }
        let mut alike =
            (0..self.names.len()).filter(|&at| self.names[at].eq_ignore_ascii_case(name));
        match (alike.next(), alike.next()) {
            (first, None) => Ok(first),
            _ => Err(Cause::Unsupported(format!(
                "has several columns called {name:?}: give a position from 0, as in at=3"
            ))),
        }
    }
}
