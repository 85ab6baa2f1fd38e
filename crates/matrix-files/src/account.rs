//! What the reader made of a file.

use std::fmt;

/// What was taken as the header and the row names, and what was left out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// The header's line, counting from 1.
    pub header: Option<u64>,
    /// The columns of the file that name its rows, each as a phrase such as `column "id"`.
    pub row_names: Vec<String>,
    /// Each line or column that is in none of the file's tables, as a phrase.
    pub left_out: Vec<String>,
    /// Anything else that was decided, as sentences.
    pub remarks: Vec<String>,
    /// The columns that were to be dropped, but that the file lacks.
    pub absent: Vec<String>,
    /// Where in the file each feature was.
    pub(crate) positions: Vec<usize>,
    /// Whether the file's content decided which columns name the rows.
    pub(crate) has_detected_id: bool,
}

impl fmt::Display for Account {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.header {
            Some(line) => write!(formatter, "The header is line {line}")?,
            None => write!(formatter, "There is no header")?,
        }
        match &self.row_names[..] {
            [] => write!(formatter, ", and the rows have no names.")?,
            names => write!(formatter, ", and the rows are named by {}.", listed(names))?,
        }
        if !self.left_out.is_empty() {
            write!(formatter, " Left out: {}.", self.left_out.join("; "))?;
        }
        self.remarks.iter().try_for_each(|remark| write!(formatter, " {remark}"))
    }
}

/// The first few `items` as a phrase, such as `a, b and 7 more`.
pub fn listed(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    const SHOWN: usize = 6;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    match &shown[..] {
        [early @ .., last] if !early.is_empty() => format!("{} and {last}", early.join(", ")),
        _ => shown.concat(),
    }
}

/// Such as `column "age"`, or without a name `column 0`. `names` may be empty.
pub(crate) fn columns_phrase(columns: &[usize], names: &[String]) -> String {
    let shown = |&at: &usize| match names.get(at).filter(|name| !name.is_empty()) {
        Some(name) => format!("{name:?}"),
        None => at.to_string(),
    };
    format!(
        "column{} {}",
        if columns.len() == 1 { "" } else { "s" },
        listed(columns.iter().map(shown))
    )
}

/// Such as `lines 1 and 2 (comments)`. Only the lines that are shown are looked up.
pub(crate) fn lines_phrase<T: Copy>(
    places: &[T],
    line: impl Fn(T) -> u64,
    why: &str,
) -> Option<String> {
    let line = &line;
    let lines = places.iter().map(|&at| fmt::from_fn(move |out| write!(out, "{}", line(at))));
    let plural = if places.len() == 1 { "" } else { "s" };
    (!places.is_empty()).then(|| format!("line{plural} {} ({why})", listed(lines)))
}
