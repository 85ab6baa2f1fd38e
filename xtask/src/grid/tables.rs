//! A grid's results as tables.

use std::collections::BTreeSet;

use eval::{Comparison, Spread};
use multiview::Method;
use report::Table;

use super::cell;
use super::results::{Grid, Row};

impl Grid {
    /// The accuracies of the methods that are `shown`. `beside` may add a figure to a cell.
    pub fn accuracies(
        &self,
        corner: &str,
        shown: impl Fn(&Method) -> bool,
        beside: impl Fn(&Row, &Method) -> Option<f64>,
    ) -> Table {
        let columns = || self.methods.iter().enumerate().filter(|(_, method)| shown(method));
        let mut table = Table::new([corner].into_iter().chain(columns().map(|(_, m)| m.title)));
        for row in &self.rows {
            let cells = columns().map(|(column, method)| match beside(row, method) {
                Some(figure) => format!("{} ({figure:.2})", row.cells[column]),
                None => row.cells[column].to_string(),
            });
            table.push([row.label.clone()].into_iter().chain(cells));
        }
        table
    }

    /// The accuracies with a row for each method.
    pub fn by_method(&self) -> Table {
        let mut table =
            Table::new(["method"].into_iter().chain(self.rows.iter().map(|row| &*row.label)));
        for (column, method) in self.methods.iter().enumerate() {
            let cells = self.rows.iter().map(|row| row.cells[column].to_string());
            table.push([method.title.into()].into_iter().chain(cells));
        }
        table
    }

    /// How each method differs from the one in the column `reference`, if any can be compared.
    pub(super) fn differences(&self, reference: usize) -> Option<Table> {
        let rows = self.rows.iter().map(|row| (&*row.name, row.comparisons(reference)));
        let (names, rows): (Vec<_>, Vec<_>) =
            rows.filter(|(_, all)| all.iter().any(Option::is_some)).unzip();
        let mut table = Table::new(["method"].into_iter().chain(names));
        let text = |Comparison { difference, interval, p_value }| match p_value < 0.001 {
            true => format!("{difference:+.2} ({interval}), p < 0.001"),
            false => format!("{difference:+.2} ({interval}), p = {p_value:.3}"),
        };
        for (column, method) in self.methods.iter().enumerate().filter(|&(at, _)| at != reference) {
            let cells = rows.iter().map(|row| row[column].map_or("/".into(), text));
            table.push([method.title.into()].into_iter().chain(cells));
        }
        (!rows.is_empty()).then_some(table)
    }

    /// The values that each method's settings took.
    pub(super) fn settings(&self) -> Table {
        let mut table = Table::new(["method", "settings"]);
        for (column, method) in self.methods.iter().enumerate() {
            let used =
                cell::settings_used(self.rows.iter().flat_map(|row| row.cells[column].scores()));
            if !used.is_empty() {
                table.push([method.title, &used]);
            }
        }
        table
    }

    /// A row for each method, over all its fits.
    pub fn overview(&self) -> Table {
        let mut table = Table::new([
            "method",
            "fits",
            "mean accuracy",
            "lowest",
            "median seconds a fit",
            "rounds",
            "stop",
        ]);
        for (column, method) in self.methods.iter().enumerate() {
            let scores = self.rows.iter().flat_map(|row| row.cells[column].scores());
            let accuracy = Spread::of(scores.clone().map(|score| score.accuracy));
            let stops: BTreeSet<_> = scores.clone().filter_map(|one| one.stop.clone()).collect();
            let count = |stop: &String| {
                scores.clone().filter(|one| one.stop.as_ref() == Some(stop)).count()
            };
            let told = |stop: &String| {
                if stops.len() > 1 { format!("{} {stop}", count(stop)) } else { stop.clone() }
            };
            let mut seconds: Vec<f64> = scores.clone().map(|one| one.fit_seconds).collect();
            seconds.sort_by(f64::total_cmp);
            if let Some(median) = seconds.get(seconds.len() / 2) {
                table.push([
                    method.title.into(),
                    scores.clone().count().to_string(),
                    format!("{:.2}", accuracy.mean),
                    format!("{:.2}", accuracy.lowest),
                    format!("{median:.2}"),
                    cell::mean_rounds(scores.clone())
                        .map_or(String::new(), |mean| format!("{mean:.0}")),
                    stops.iter().map(told).collect::<Vec<_>>().join(", "),
                ]);
            }
        }
        table
    }
}
