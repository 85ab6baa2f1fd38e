//! What the text of one cell means.

use std::borrow::Cow;

/// Stands among numbers for a cell that is neither a number nor missing. NaN stands for missing.
pub(crate) const WORD: f64 = f64::INFINITY;

/// How programs write a missing value, in lower case.
const MISSING: [&str; 11] =
    ["", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "?", "-"];

/// What makes a spreadsheet take a cell for a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

pub(crate) fn is_missing(cell: &str) -> bool {
    // `Na` is sodium.
    cell != "Na" && MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// The cell's number, with either decimal mark, or else NaN or [`WORD`].
pub(crate) fn value_of(cell: &str) -> f64 {
    let number = fast_float2::parse::<f64, _>(cell).ok().or_else(|| {
        let is_spelled_otherwise = cell.contains([',', '\u{2212}']);
        is_spelled_otherwise.then(|| cell.replace(',', ".").replace('\u{2212}', "-"))?.parse().ok()
    });
    match number {
        Some(number) if number.is_finite() => number,
        _ if is_missing(cell) => f64::NAN,
        _ if cell.eq_ignore_ascii_case("true") => 1.0,
        _ if cell.eq_ignore_ascii_case("false") => 0.0,
        _ => WORD,
    }
}

pub(crate) fn is_whole(value: f64) -> bool {
    value.fract() == 0.0
}

/// Whether it is digits alone, after any minus sign.
pub(crate) fn is_integer(cell: &str) -> bool {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether it is a measurement that was formatted for the eye, such as `12%` or `1,234.50`.
pub(crate) fn is_formatted_number(cell: &str) -> bool {
    let is_ornament = |mark: char| mark.is_whitespace() || ",'%$€£¥<>()".contains(mark);
    cell.replace(is_ornament, "").parse::<f64>().is_ok()
}

/// Whether the comma of this number could be grouping thousands, as in `1,234`.
pub(crate) fn may_group_thousands(number: &str) -> bool {
    number.trim_start_matches(['-', '+']).split_once(',').is_some_and(|(whole, rest)| {
        rest.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0')
    })
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula. A number, such as
/// `-5`, is left as it is. The readers of tables take the apostrophe off again.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`spreadsheet_text`].
pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

fn needs_guard(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(FORMULA_STARTS)
        && !text.parse::<f64>().is_ok_and(f64::is_finite)
}
