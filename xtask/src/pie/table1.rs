//! Table 1 of the CSLRJSR paper.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use multiview::Method;

use super::check::Page;
use super::{POSES, TRAINING, case, heading};
use crate::data::{self, Named};
use crate::grid::{Flags, Grid, Row};
use crate::output;

/// The paper's columns, with the accuracies that it prints from Case 1 on.
#[rustfmt::skip]
pub const PAPER: &[(&str, &[f64])] = &[
    ("scdl", &[85.18, 90.35, 89.71, 90.41, 90.09, 89.93]),
    ("cdl", &[84.43, 88.97, 88.81, 89.66, 89.13, 89.45]),
    ("gcdl1", &[84.38, 88.91, 88.75, 88.97, 88.49, 88.86]),
    ("gcdl2", &[84.54, 88.43, 88.17, 88.75, 88.75, 89.07]),
    ("pca", &[66.47, 63.22, 64.93, 68.28, 73.13, 69.08, 64.39, 64.53, 73.77, 68.12, 66.07]),
    ("srrs", &[74.52, 61.14, 74.36, 76.39, 78.31, 71.96, 72.96, 72.67, 72.03, 66.56, 63.09]),
    ("lrcs", &[86.35, 88.27, 88.70, 90.72, 90.19, 91.10, 85.18, 83.01, 87.74, 87.63, 84.81]),
    ("clrs", &[86.03, 88.06, 76.33, 80.06, 87.26, 86.57, 75.41, 75.27, 88.91, 88.77, 75.88]),
    ("cslrjsr", &[87.69, 90.14, 91.68, 91.10, 90.41, 91.95, 91.22, 91.26, 90.41, 91.65, 91.68]),
];

/// Methods that the paper lacks.
const OTHERS: [&str; 7] = ["cslrjsr-quick", "raw", "wpca", "lda", "mvda", "src", "auto"];

const FILE: &str = "table1.md";

#[derive(clap::Args)]
pub struct Table1 {
    #[command(flatten)]
    flags: Flags,
    /// Run the chosen cells afresh, and fail if one is outside its band around the published page
    #[arg(long, value_name = "PAGE", conflicts_with_all = ["json", "format"])]
    check: Option<Option<PathBuf>>,
}

impl Table1 {
    pub fn run(self) -> Result<()> {
        let Self { mut flags, check } = self;
        flags.fresh |= check.is_some();
        let usual: Vec<&str> = PAPER.iter().map(|&(name, _)| name).chain(OTHERS).collect();
        let methods = flags.methods(&usual, &[])?;
        let numbers = flags.cases((1..=POSES.len()).collect(), usize::to_string)?;
        let (pie, splits) = (data::load_pie()?, flags.splits());
        let read = |path: Option<PathBuf>| {
            let path = path.unwrap_or_else(|| output::published(FILE));
            let text = fs::read_to_string(&path);
            Page::new(
                text.with_context(|| format!("cannot read {}", path.display()))?,
                pie.name,
                splits,
            )
        };
        let published = check.map(read).transpose()?;

        let cases: Vec<_> = numbers.iter().map(|&at| case(&pie.images, at, splits)).collect();
        let grid = Grid::run(&cases, methods, &flags.set, &flags.cache()?)?;
        match published {
            Some(published) => published.check(&grid),
            None => grid.finish(&flags, "cslrjsr", FILE, &page(&grid, &pie, splits)),
        }
    }
}

fn page(grid: &Grid, pie: &Named, splits: u64) -> String {
    let column = |method: &Method| PAPER.iter().find(|(name, _)| *name == method.name);
    let printed = |row: &Row, method: &Method| {
        column(method)?.1.get(row.name.parse::<usize>().ok()? - 1).copied()
    };
    let mut page = heading("Table 1: CSLRJSR and its rivals on CMU PIE", "reproduce-table1", pie);
    page += &format!(
        "Accuracy in percent: the mean ± the standard deviation over {splits} splits, with {} \
         training images for\neach subject and pose. \"/\" marks a method that does not apply. The \
         paper's figure is in brackets.\nIts crops are 64x64 and differ from these, so that figure \
         is context, not a like-for-like comparison.\n",
        TRAINING.count()
    );
    for (heading, in_paper) in [("The paper's columns", true), ("Beside the paper", false)] {
        let shown = |method: &Method| column(method).is_some() == in_paper;
        if grid.methods.iter().any(|method| shown(method)) {
            page += &format!("\n## {heading}\n\n{}", grid.accuracies("case", shown, printed));
        }
    }
    page + &format!("\n## Over all cases\n\n{}\n\n{}", grid.machine(), grid.overview())
}
