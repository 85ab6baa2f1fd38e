//! Table 1 of the CSLRJSR paper.

use anyhow::Result;
use eval::Pick;
use faceio::ImageSet;
use multiview::{Method, Trial};

use crate::grid::{Case, Flags, Grid, Row};
use crate::{data, output};

/// For each subject and pose.
const TRAINING: Pick = Pick::Random(10);

const POSES: [&[&str]; 11] = [
    &["C02", "C14"],
    &["C05", "C07"],
    &["C05", "C29"],
    &["C07", "C09"],
    &["C09", "C27"],
    &["C09", "C29"],
    &["C05", "C07", "C29"],
    &["C05", "C27", "C29"],
    &["C07", "C09", "C27"],
    &["C07", "C09", "C29"],
    &["C05", "C07", "C09", "C29"],
];

/// The paper's columns, with the accuracies that it prints from Case 1 on.
#[rustfmt::skip]
const PAPER: &[(&str, &[f64])] = &[
    ("pca", &[66.47, 63.22, 64.93, 68.28, 73.13, 69.08, 64.39, 64.53, 73.77, 68.12, 66.07]),
    ("cslrjsr", &[87.69, 90.14, 91.68, 91.10, 90.41, 91.95, 91.22, 91.26, 90.41, 91.65, 91.68]),
];

/// Methods that the paper lacks.
const OTHERS: &[&str] = &["cslrjsr-quick"];

/// The case of this `number`, counting from 1.
pub fn case(pie: &ImageSet, number: usize, splits: u64) -> Case<'_> {
    let poses = POSES[number - 1];
    let shows = |sample: &faceio::Sample, pose: &str| {
        sample.view.as_ref().is_some_and(|view| view.eq_ignore_ascii_case(pose))
    };
    let has_data = poses.iter().all(|pose| pie.samples().iter().any(|one| shows(one, pose)));
    let trial = move |seed| {
        let images = pie.filter(|sample| poses.iter().any(|pose| shows(sample, pose)));
        Ok(Trial::split(&images, TRAINING, seed)?)
    };
    Case {
        name: number.to_string(),
        label: format!("{number}: {}", poses.join(" ")),
        splits,
        trial: has_data.then(|| Box::new(trial) as _),
        adapt: |_, _| None,
    }
}

pub fn reproduce(flags: &Flags) -> Result<()> {
    let usual: Vec<&str> = PAPER.iter().map(|&(name, _)| name).chain(OTHERS.to_vec()).collect();
    let methods = flags.methods(&usual, &[])?;
    let numbers = flags.cases((1..=POSES.len()).collect(), usize::to_string)?;
    let pie = data::load_pie()?;
    let cases: Vec<_> = numbers.iter().map(|&at| case(&pie.images, at, flags.splits())).collect();
    let grid = Grid::run(&cases, methods, &flags.cache()?)?;
    grid.finish(flags, "table1.md", &page(&grid, &pie, flags.splits()))
}

fn page(grid: &Grid, pie: &data::Named, splits: u64) -> String {
    let column = |method: &Method| PAPER.iter().find(|(name, _)| *name == method.name);
    let printed = |row: &Row, method: &Method| {
        column(method)?.1.get(row.name.parse::<usize>().ok()? - 1).copied()
    };
    let (name, size, training) = (pie.name, pie.images.size(), TRAINING.count());
    let inferred = if name == "pie32" { " Its pose labels are inferred." } else { "" };
    let mut page = format!(
        "# Table 1: CSLRJSR on CMU PIE\n\n\
         From `cargo xtask reproduce-table1`, on the set `{name}`, whose crops are {size}.{inferred}\n\
         The paper's crops are 64x64 and differ, so its figures are context, not a like-for-like \
         comparison.\n\n\
         Accuracy in percent: the mean ± the standard deviation over {splits} splits, with \
         {training} training images\nfor each subject and pose. The paper's figure is in \
         brackets. Read [the notes](../results.md) before you cite these.\n"
    );
    for (heading, in_paper) in [("The paper's columns", true), ("Beside the paper", false)] {
        let shown = |method: &Method| column(method).is_some() == in_paper;
        if grid.methods.iter().any(|method| shown(method)) {
            page += &format!("\n## {heading}\n\n{}", grid.accuracies("case", shown, printed));
        }
    }
    page + &format!("\n## Over all cases\n\nOn {}.\n\n{}", output::machine(), grid.overview())
}
