//! Takes the titles, the header and the padding off a grid, which leaves its samples.

use std::cmp::Reverse;

use super::first_row::{Candidate, Verdict};
use super::names::{are_distinct, are_distinct_and_whole, counts_rows, holds_words, is_key};
use crate::account::lines_phrase;
use crate::cell::unguarded;
use crate::grid::Grid;
use crate::parse::{Preamble, ragged};
use crate::table::{Row, Table};
use crate::{Account, Cause, Header};

/// Words below this many rows are damaged data.
const MOST_HEADER_ROWS: usize = 8;

/// Returns a name for each column, or none if there is no header.
pub(crate) fn take_header(
    grid: &mut Grid<'_>,
    table: &Table<'_>,
    mut preamble: Preamble,
    header: Header,
    account: &mut Account,
) -> Result<Vec<String>, Cause> {
    let (above, verdict) = locate(grid, header);
    let mut titles: Vec<usize> = grid.starts().take(above).collect();
    let outside = match (header, verdict) {
        (Header::Absent, _) | (_, Verdict::Header) | (Header::Present, Verdict::Doubtful) => None,
        _ => header_in_preamble(grid, &mut preamble, header)?,
    };
    let mut further = Vec::new();
    let row = match (header, verdict, Candidate::new(grid, above)) {
        _ if outside.is_some() => outside,
        (Header::Detect, Verdict::Doubtful, Some(first)) => {
            return Err(Cause::AmbiguousHeader { line: first.row.line });
        }
        (Header::Detect, Verdict::Header, Some(first)) | (Header::Present, _, Some(first)) => {
            let more =
                (above + 1..above + MOST_HEADER_ROWS).map_while(|at| Candidate::new(grid, at));
            further.push(first.row);
            for next in more {
                // Names that span columns, as merged cells do, may stand above a header of numbers.
                let spans = |row: &Row| {
                    row.texts[1..]
                        .array_windows()
                        .any(|[name, next]| name == next || next.is_empty())
                };
                let is_below_spans =
                    further.last().is_some_and(spans) && next.verdict() == Verdict::Header;
                if !(next.is_of_words() || is_below_spans) {
                    break;
                }
                further.push(next.row);
            }
            let best = (0..further.len()).max_by_key(|&at| {
                let row: &Row = &further[at];
                (is_key(&row.texts[0]), are_distinct(row.cells()), Reverse(at))
            });
            titles.extend(further.iter().map(|row| row.bytes.start));
            best.map(|best| further.remove(best))
        }
        _ => None,
    };
    // Without a header below it, a short row of numbers is a damaged sample.
    if let Some(last) = preamble.titles.last().filter(|_| row.is_none() && above == 0) {
        let (words, numbers) = last.words_and_numbers();
        if numbers >= words + usize::from(table.delimiter == b' ') {
            return Err(ragged(last, grid.width));
        }
    }

    let mut title_lines: Vec<u64> = preamble.titles.iter().map(|row| row.line).collect();
    let filled = grid.rows().zip(grid.starts()).take(above).filter(|(row, _)| !is_empty(row));
    title_lines.extend(filled.map(|(_, start)| table.line_at(start)));
    let further: Vec<u64> = further.iter().map(|row| row.line).collect();
    let comments: Vec<u64> = preamble.comments.iter().map(|comment| comment.0).collect();
    account.left_out.extend(
        [(title_lines, "title"), (comments, "comment"), (further, "more of the header")]
            .iter()
            .filter_map(|(lines, why)| lines_phrase(lines, |line| line, why))
            .chain(lines_phrase(&grid.comments, |start| table.line_at(start), "comment")),
    );
    grid.remove(&titles);
    account.header = row.as_ref().map(|row| row.line);
    Ok(row.iter().flat_map(Row::cells).map(|name| unguarded(name).to_owned()).collect())
}

fn is_empty(row: &[f64]) -> bool {
    row.iter().all(|value| value.is_nan())
}

/// How many rows are titles that a spreadsheet has padded to the table's width, and what the next is.
fn locate(grid: &Grid<'_>, header: Header) -> (usize, Verdict) {
    let filled = |row: &[f64]| row.iter().filter(|value| !value.is_nan()).count();
    let is_thin = |row: &&[f64]| filled(row) <= 1 && !row.iter().any(|value| value.is_finite());
    let thin: Vec<&[f64]> = grid.rows().take_while(is_thin).collect();
    let verdict = |at| Candidate::new(grid, at).map_or(Verdict::Sample, |row| row.verdict());
    if thin.len() == grid.height() {
        return (0, verdict(0));
    }
    let (next, last_word) = (verdict(thin.len()), thin.iter().rposition(|row| !is_empty(row)));
    // One word at the left cannot name several columns. It is a title, or the name of an empty row.
    let is_over_several = |at: usize| {
        thin[at][0].is_infinite() && grid.rows().nth(thin.len()).is_some_and(|row| filled(row) > 1)
    };
    let may_be_header = next == Verdict::Doubtful || header == Header::Present;
    match last_word {
        _ if next == Verdict::Header => (thin.len(), next),
        None => (if may_be_header { thin.len() } else { 0 }, next),
        Some(at) if is_over_several(at) && (may_be_header || verdict(at) == Verdict::Header) => {
            (thin.len(), next)
        }
        Some(at) if verdict(at) == Verdict::Header || header == Header::Present => {
            (at, verdict(at))
        }
        Some(_) => (0, Verdict::Sample),
    }
}

/// NumPy writes its header as a comment, and R's `write.table` has no cell above the row names.
fn header_in_preamble(
    grid: &Grid<'_>,
    preamble: &mut Preamble,
    header: Header,
) -> Result<Option<Row>, Cause> {
    if let Some(row) = preamble.titles.last().filter(|row| row.texts.len() + 1 == grid.width) {
        let (words, numbers) = row.words_and_numbers();
        let is_of_names = words > numbers || words == 0 || !row.are_quoted.contains(&false);
        let is_quoted = grid.text_row(0).is_some_and(|row| row.are_quoted[0]);
        let is_over_words = is_quoted || holds_words(grid.column(0));
        let is_header = header == Header::Present
            || (is_of_names && is_over_words)
            || (words > numbers && counts_rows(grid.column(0)));
        if is_header {
            return Ok(preamble.titles.pop().map(|mut row| {
                row.texts.insert(0, String::new());
                row
            }));
        } else if is_of_names && grid.height() > 2 && are_distinct_and_whole(grid.column(0)) {
            return Err(Cause::AmbiguousHeader { line: row.line });
        }
    }
    let Some((line, comment)) = preamble.comments.last() else { return Ok(None) };
    // The header is typed by hand, and often not with the delimiter of the numbers.
    let is_used = |&delimiter: &u8| comment.contains(char::from(delimiter));
    let delimiter = (*b"\t;, ").into_iter().find(is_used).unwrap_or(b',');
    let row = Row { line: *line, ..Table { text: comment.into(), delimiter }.row_at(0) };
    let row = (row.texts.len() == grid.width && row.width() > 0).then_some(row);
    preamble.comments.pop_if(|_| row.is_some());
    Ok(row)
}
