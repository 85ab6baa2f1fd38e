//! Holds a fresh run of Table 1 against its published page.

use anyhow::{Context, Result, ensure};
use multiview::Method;
use report::Table;

use crate::grid::{Grid, Row};
use crate::output;

/// The points by which a mean over one split may move. Another processor rounds differently, and
/// so a probe that is nearly tied may change its class.
const BAND: f64 = 0.3;
/// The same for the iterations that amplify rounding until they end at another projection.
const CHAOTIC_BAND: f64 = 2.0;
const CHAOTIC: [&str; 3] = ["cslrjsr", "cslrjsr-quick", "lrcs"];

/// A page that `reproduce-table1` wrote.
pub struct Page {
    text: String,
    splits: u64,
}

impl Page {
    /// Refuses a page that a run on this `set`, with so many `splits`, cannot be held against.
    pub fn new(text: String, set: &str, splits: u64) -> Result<Self> {
        let between = |before, after| Some(text.split_once(before)?.1.split_once(after)?.0);
        let own_set = between("on the set `", "`").context("the page does not name its set")?;
        ensure!(own_set == set, "the page is of the set {own_set}, but {set} would be used here");
        let own_splits = between("deviation over ", " split").and_then(|count| count.parse().ok());
        let own_splits = own_splits.context("the page does not give its number of splits")?;
        ensure!(splits <= own_splits, "the page has only {own_splits} splits");
        Ok(Self { text, splits: own_splits })
    }

    /// Prints each cell that was run beside the page's, and fails if one is outside its band.
    pub fn check(&self, grid: &Grid) -> Result<()> {
        let mut table = Table::new(["case", "method", "now", "published", "band", "verdict"]);
        let (mut checked, mut outside) = (0, 0);
        for (row, method, cell) in grid.cells().filter(|(.., cell)| cell.applies()) {
            let (mean, deviation) = self.cell(row, method).with_context(|| {
                format!("the page has no figure for {} in case {}", method.name, row.name)
            })?;
            let band = self.band(method, cell.scores().len().max(1), deviation);
            let holds = cell.accuracy().is_some_and(|now| (now.mean - mean).abs() <= band);
            table.push([
                row.label.as_str(),
                method.title,
                &cell.to_string(),
                &format!("{mean:.2}"),
                &format!("{band:.2}"),
                if holds { "holds" } else { "OUTSIDE" },
            ]);
            (checked, outside) = (checked + 1, outside + usize::from(!holds));
        }
        ensure!(checked > 0, "none of the chosen cells can be run, so nothing was checked");
        output::print(&table.to_string())?;
        ensure!(outside == 0, "{outside} of {checked} cells are outside their bands");
        output::print(&format!("All {checked} cells are within their bands."))
    }

    /// The mean and the standard deviation that the page gives.
    fn cell(&self, row: &Row, method: &Method) -> Option<(f64, f64)> {
        let cells = |line| Vec::from_iter(str::split(line, '|').map(str::trim));
        let mut lines = self.text.lines().map(cells);
        let column = lines.find_map(|cells| cells.iter().position(|&cell| cell == method.title))?;
        let cells = lines.find(|cells| cells.get(1) == Some(&&*row.label))?;
        let mut words = cells.get(column)?.split(' ');
        let mean = words.next()?.parse().ok()?;
        Some((mean, if words.next() == Some("±") { words.next()?.parse().ok()? } else { 0.0 }))
    }

    /// The allowance for rounding, and the furthest that the mean of so many of the page's `splits`
    /// can lie from the mean of all, given their `deviation` (Samuelson's inequality).
    fn band(&self, method: &Method, splits: usize, deviation: f64) -> f64 {
        let (some, all) = (splits as f64, self.splits as f64);
        let rounding = if CHAOTIC.contains(&method.name) { CHAOTIC_BAND } else { BAND };
        rounding / some.sqrt() + deviation * ((all - 1.0) * (all - some) / (all * some)).sqrt()
    }
}
