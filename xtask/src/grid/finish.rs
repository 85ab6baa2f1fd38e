//! Prints a grid in the format that was asked for, and publishes its page.

use anyhow::{Result, ensure};
use eval::Spread;
use report::{Format, Table};
use serde_json::{Value, json};

use super::cell::{Cell, mean_rounds, settings_used};
use super::flags::Flags;
use super::results::Grid;
use crate::output;

/// The fields of a cell's entry that CSV has a column for.
#[rustfmt::skip]
const COLUMNS: [&str; 15] = [
    "case", "method", "accuracy", "deviation", "low", "high", "against", "difference",
    "difference_low", "difference_high", "p_value", "fit_seconds", "rounds", "settings", "error",
];

impl Grid {
    /// Completes the `page` with the settings, and with comparisons against the method `reference`,
    /// or else the first. Prints it, and after a full run writes it as `file`.
    /// A failed cell is an error here, once the rest has been shown.
    pub fn finish(&self, flags: &Flags, reference: &str, file: &str, page: &str) -> Result<()> {
        let reference = self.methods.iter().position(|it| it.name == reference).unwrap_or(0);
        let page = page.to_owned() + &self.appendix(reference);
        output::print(&match flags.format {
            _ if flags.json => format!("{:#}", Value::from(self.entries(reference))),
            Some(Format::Csv) => as_table(&self.entries(reference)).render(Format::Csv),
            Some(Format::Latex) => {
                let accuracies = self.accuracies("case", |_| true, |_, _| None);
                let tables = [Some(accuracies), self.differences(reference)].into_iter().flatten();
                tables.map(|table| table.render(Format::Latex) + "\n").collect()
            }
            _ => page.clone(),
        })?;
        let failures = self.cells().filter(|(.., cell)| matches!(cell, Cell::Failed(_))).count();
        ensure!(failures == 0, "{failures} cells failed, so docs/results/{file} stays as it was");
        if flags.is_full() { output::publish(file, &page) } else { Ok(()) }
    }

    fn appendix(&self, reference: usize) -> String {
        let title = self.methods[reference].title;
        let differences = self.differences(reference).map_or_default(|table| {
            format!(
                "\n## Against {title}\n\nEach method's accuracy less that of {title} in points, its 95% \
                 confidence interval, and the p-value of a paired test.\n\
                 [The notes](../results.md#intervals-and-tests) give the method.\n\n{table}"
            )
        });
        let settings = self.settings();
        differences
            + &format!(
                "\n## Settings\n\nA list holds the values that different fits took.\n\n{settings}"
            )
    }

    /// An object for each cell that had something to run.
    fn entries(&self, reference: usize) -> Vec<Value> {
        let mut entries = Vec::new();
        for row in &self.rows {
            let cells = row.cells.iter().zip(row.comparisons(reference)).enumerate();
            for (column, (cell, comparison)) in cells.filter(|(_, (cell, _))| cell.applies()) {
                let (scores, interval) = (cell.scores().iter(), row.interval(column));
                let mut entry = json!({
                    "case": row.name.parse::<u64>().map_or(json!(row.name), Value::from),
                    "method": self.methods[column].name,
                    "accuracy": cell.accuracy().map(|spread| spread.mean),
                    "deviation": cell.accuracy().and_then(|spread| spread.deviation),
                    "low": interval.map(|it| it.low),
                    "high": interval.map(|it| it.high),
                    "against": comparison.map(|_| self.methods[reference].name),
                    "difference": comparison.map(|it| it.difference),
                    "difference_low": comparison.map(|it| it.interval.low),
                    "difference_high": comparison.map(|it| it.interval.high),
                    "p_value": comparison.map(|it| it.p_value),
                    "fit_seconds": Spread::of(scores.clone().map(|score| score.fit_seconds)).mean,
                    "rounds": mean_rounds(scores.clone()),
                    "settings": settings_used(scores.clone()),
                    "splits": Vec::from_iter(scores.map(|score| score.accuracy)),
                });
                if let Cell::Failed(cause) = cell {
                    entry["error"] = json!(cause);
                }
                entries.push(entry);
            }
        }
        entries
    }
}

fn as_table(entries: &[Value]) -> Table {
    let mut table = Table::new(COLUMNS);
    for entry in entries {
        table.push(COLUMNS.map(|name| match &entry[name] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            number => number.to_string(),
        }));
    }
    table
}
