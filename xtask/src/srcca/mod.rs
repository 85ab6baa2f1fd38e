//! The tables and curves of the SRCCA paper.

mod cases;

use anyhow::Result;
use multiview::settings::{Assignment, Value};
use multiview::{Method, methods};
use report::{Plot, Table};

use self::cases::{PROTOCOLS, Protocol};
use crate::data::Named;
use crate::grid::{Cache, Flags, Grid};
use crate::output;

const COLUMNS: [&str; 6] = ["rpca", "cca", "lpp", "lda", "srcca", "srcca-mirrors"];

/// The list's LDA scales samples to unit length. Here every column gets the plain pixels.
static OWN: &[Method] = &[Method {
    about: "linear discriminants of the plain pixels",
    learn: methods::learn_lda,
    ..methods::LDA
}];

/// The curves against the dimension: their cases, methods and dimensions.
const SWEPT_CASES: [&str; 4] = ["ar-8", "feret-4", "defects-34", "orl-5"];
const SWEPT_METHODS: [&str; 4] = ["cca", "lpp", "lda", "srcca"];
const SWEPT_DIMS: [usize; 6] = [10, 25, 50, 100, 150, 200];

pub fn reproduce(flags: &Flags) -> Result<()> {
    let (methods, cache) = (flags.methods(&COLUMNS, OWN)?, flags.cache()?);
    let all =
        PROTOCOLS.iter().enumerate().flat_map(|(at, p)| p.training.iter().map(move |&t| (at, t)));
    let chosen = flags.cases(all.collect(), |&(at, training)| PROTOCOLS[at].case_name(training))?;
    let load = |(at, protocol): (usize, &Protocol)| {
        if chosen.iter().any(|case| case.0 == at) { protocol.load() } else { Ok(None) }
    };
    let sets = PROTOCOLS.iter().enumerate().map(load).collect::<Result<Vec<_>>>()?;
    let case = |&(at, training): &(usize, _)| {
        PROTOCOLS[at].case(sets[at].as_ref(), training, flags.splits())
    };
    let grid =
        Grid::run(&chosen.iter().map(case).collect::<Vec<_>>(), methods, &flags.set, &cache)?;

    let mut figures = Vec::new();
    for (protocol, set) in PROTOCOLS.iter().zip(&sets).filter(|_| flags.is_full()) {
        if let Some(set) = set {
            figures.extend(against_dimension(protocol, set, flags, &cache)?);
            figures.extend(against_training(protocol, set, &grid));
        }
    }
    grid.finish(flags, "srcca", "srcca.md", &page(&grid, flags.splits(), &figures))?;
    figures.iter().try_for_each(|(file, plot)| output::publish(file, &plot.to_svg()?))
}

fn against_training(protocol: &Protocol, set: &Named, grid: &Grid) -> Option<(String, Plot)> {
    let mut plot =
        Plot::new(&protocol.title(Some(set)), "training images a class, T", "accuracy (%)");
    for (column, method) in grid.methods.iter().enumerate() {
        let point = |&training: &usize| {
            let row = grid.rows.iter().find(|row| row.name == protocol.case_name(training))?;
            Some((training as f64, row.cells[column].accuracy()?.mean))
        };
        plot.add(method.title, protocol.training.iter().filter_map(point));
    }
    (protocol.training.len() > 1).then(|| (format!("srcca-{}-training.svg", protocol.name), plot))
}

fn against_dimension(
    protocol: &Protocol,
    set: &Named,
    flags: &Flags,
    cache: &Cache,
) -> Result<Option<(String, Plot)>> {
    let mut cases = protocol.training.iter().map(|&training| protocol.case(Some(set), training, 1));
    let Some(case) = cases.find(|case| SWEPT_CASES.contains(&&*case.name)) else { return Ok(None) };
    let (methods, cases) = (flags.methods(&SWEPT_METHODS, OWN)?, [case]);
    let run = |&dims| {
        Grid::run(&cases, methods.clone(), &[Assignment::new("dims", Value::Count(dims))], cache)
    };
    let grids = SWEPT_DIMS.iter().map(run).collect::<Result<Vec<_>>>()?;
    let mut plot = Plot::new(&cases[0].label, "most dimensions", "accuracy (%)");
    for (column, method) in methods.iter().enumerate() {
        let point = |(dims, grid): (usize, &Grid)| {
            Some((dims as f64, grid.rows[0].cells[column].accuracy()?.mean))
        };
        plot.add(method.title, SWEPT_DIMS.into_iter().zip(&grids).filter_map(point));
    }
    Ok(Some((format!("srcca-{}-dimension.svg", protocol.name), plot)))
}

fn page(grid: &Grid, splits: u64, figures: &[(String, Plot)]) -> String {
    let mut choices = Table::new(["case"].into_iter().chain(grid.methods.iter().map(|m| m.title)));
    for row in grid.rows.iter().filter(|row| row.cells.iter().any(|cell| cell.accuracy().is_some()))
    {
        let summaries =
            row.cells.iter().map(|cell| cell.scores().first().map_or("", |s| &s.summary));
        choices.push([&*row.name].into_iter().chain(summaries));
    }
    let mut page = format!(
        "# SRCCA and its rivals\n\n\
         From `cargo xtask reproduce-srcca`. The first T images of each class train, and the rest \
         are probes.\nA noisy set has salt and pepper of density 0.15 on every image, and shows the \
         mean ± the standard\ndeviation over {splits} noise seeds. ORL is not in the paper: it \
         exercises AR's protocol.\nRead [the notes](../results.md) before you cite these.\n\n\
         ## Accuracy (%)\n\n{}\n## What was chosen on the training images\n\n\
         For the first seed.\n\n{choices}\n## Over all cases\n\n{}\n\n{}",
        grid.accuracies("case", |_| true, |_, _| None),
        grid.machine(),
        grid.overview(),
    );
    if !figures.is_empty() {
        page += "\n## Curves\n\nA curve against the dimension is of the first seed. All else is \
                 chosen anew at each point.\n";
    }
    page.extend(
        figures
            .iter()
            .map(|(file, plot)| format!("\n![{}, against {}]({file})\n", plot.title, plot.x_label)),
    );
    page
}
