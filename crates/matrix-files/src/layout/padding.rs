//! The rows and columns that spreadsheets leave around a table.

use crate::Account;
use crate::account::lines_phrase;
use crate::grid::Grid;

const SUMMARIES: [&str; 7] = ["total", "totals", "grand total", "sum", "all", "mean", "average"];

/// The columns at either side that have neither a name nor a cell.
pub(crate) fn empty_columns(grid: &Grid<'_>, names: &[String]) -> Vec<usize> {
    let Some(first) = grid.text_row(0) else { return Vec::new() };
    let is_padding = |&at: &usize| {
        names.get(at).is_none_or(String::is_empty)
            && first.texts[at].is_empty()
            && grid.column(at).all(f64::is_nan)
    };
    let left = (0..grid.width).take_while(is_padding).count();
    let right = (left..grid.width).rev().take_while(is_padding).count();
    (0..left).chain(grid.width - right..grid.width).collect()
}

/// An empty row is a missing sample, unless it comes last or lacks the name that the others have.
pub(crate) fn remove_empty_rows(grid: &mut Grid<'_>, account: &mut Account, has_names: bool) {
    let Some(table) = grid.text else { return };
    let delimiter = char::from(table.delimiter);
    let mut cursor = table.cursor(0);
    let mut is_empty = |&(row, start): &(&[f64], usize)| {
        cursor.at = start;
        row.iter().all(|value| value.is_nan()) && {
            let line = cursor.line();
            line.trim_matches([' ', delimiter]).is_empty()
                || (has_names && line.starts_with(delimiter))
        }
    };
    let rows = grid.rows().rev().zip(grid.starts().rev());
    let mut starts: Vec<usize> = match has_names {
        true => rows.filter(&mut is_empty).map(|row| row.1).collect(),
        false => rows.take_while(&mut is_empty).map(|row| row.1).collect(),
    };
    starts.reverse();
    account.left_out.extend(lines_phrase(&starts, |start| table.line_at(start), "empty"));
    grid.remove(&starts);
}

/// Removes the last row if it is called a total or a mean, and most of its numbers are that.
pub(crate) fn remove_summary_row(grid: &mut Grid<'_>, account: &mut Account) {
    let (Some(table), Some(start), Some(last)) =
        (grid.text, grid.starts().next_back(), grid.rows().next_back())
    else {
        return;
    };
    if grid.height() < 3 || !SUMMARIES.contains(&&*table.cursor(start).cell().text.to_lowercase()) {
        return;
    }
    let is_summary = |at: usize| {
        let above = grid.column(at).take(grid.height() - 1).filter(|value| value.is_finite());
        let (count, size) =
            (above.clone().count() as f64, above.clone().map(f64::abs).sum::<f64>());
        let sum: f64 = above.sum();
        // The numbers may have been rounded after they were added up.
        [1.0, count].iter().any(|times| (times * last[at] - sum).abs() <= 0.01 * size)
    };
    let numbers = (0..grid.width).filter(|&at| last[at].is_finite());
    if 2 * numbers.clone().filter(|&at| is_summary(at)).count() > numbers.count() {
        account.left_out.extend(lines_phrase(
            &[start],
            |start| table.line_at(start),
            "a total or a mean",
        ));
        grid.remove(&[start]);
    }
}
