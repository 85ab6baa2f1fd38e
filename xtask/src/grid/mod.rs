//! Runs methods over cases and splits: the machinery behind every table.

mod cache;
mod cell;
mod flags;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use eval::Spread;
use indicatif::{ProgressBar, ProgressStyle};
use multiview::{Context, Error, Method, Progress, Trial};
use report::Table;
use serde_json::Value;

pub use self::cache::Cache;
pub use self::cell::{Cell, Score};
pub use self::flags::Flags;
use crate::output;

/// A row of a table.
pub struct Case<'a> {
    /// What `--cases` and the JSON call it.
    pub name: String,
    pub label: String,
    pub splits: u64,
    /// Gives the trial of each seed, unless the data are missing.
    pub trial: Option<Box<dyn Fn(u64) -> Result<Trial> + 'a>>,
    /// Changes the trial for a method that the protocol treats differently.
    pub adapt: fn(&Method, &Trial) -> Option<Trial>,
}

pub struct Grid {
    pub methods: Vec<&'static Method>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub name: String,
    pub label: String,
    pub cells: Vec<Cell>,
}

impl Grid {
    /// A method that fails marks its cell, and the others go on.
    pub fn run(cases: &[Case<'_>], methods: Vec<&'static Method>, cache: &Cache) -> Result<Self> {
        Self::run_at(None, cases, methods, cache)
    }

    /// The same, with the `dims` imposed on every method.
    pub fn run_at(
        dims: Option<usize>,
        cases: &[Case<'_>],
        methods: Vec<&'static Method>,
        cache: &Cache,
    ) -> Result<Self> {
        let splits: u64 = cases.iter().filter(|case| case.trial.is_some()).map(|c| c.splits).sum();
        let style = ProgressStyle::with_template("{bar:20} {pos}/{len} {elapsed} {msg}")?;
        let bar = ProgressBar::new(splits * methods.len() as u64).with_style(style);
        let row = |case: &Case<'_>| {
            let cells = run_case(case, &methods, dims, cache, &bar)?;
            Ok(Row { name: case.name.clone(), label: case.label.clone(), cells })
        };
        let rows = cases.iter().map(row).collect::<Result<_>>()?;
        bar.finish_and_clear();
        Ok(Self { methods, rows })
    }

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

    /// Prints the `page` or the JSON, and after a full run writes the page as `file`.
    /// A failed cell is an error here, once the rest has been shown.
    pub fn finish(&self, flags: &Flags, file: &str, page: &str) -> Result<()> {
        let cells = self.rows.iter().flat_map(|row| {
            row.cells.iter().zip(&self.methods).map(|(cell, method)| (cell, &row.name, method.name))
        });
        let entries = cells.clone().filter_map(|(cell, case, method)| cell.to_json(case, method));
        let json = format!("{:#}", entries.collect::<Value>());
        output::print(if flags.json { &json } else { page })?;
        let failures = cells.filter(|(cell, ..)| matches!(cell, Cell::Failed(_))).count();
        ensure!(failures == 0, "{failures} cells failed, so docs/results/{file} stays as it was");
        if flags.is_full() { output::publish(file, page) } else { Ok(()) }
    }
}

fn run_case(
    case: &Case<'_>,
    methods: &[&Method],
    dims: Option<usize>,
    cache: &Cache,
    bar: &ProgressBar,
) -> Result<Vec<Cell>> {
    let Some(trial) = &case.trial else { return Ok(vec![Cell::NoData; methods.len()]) };
    let mut cells = vec![Cell::Scored(Vec::new()); methods.len()];
    for seed in 0..case.splits {
        let trial = trial(seed)?;
        for (cell, method) in cells.iter_mut().zip(methods) {
            let task = format!("{}, split {}, {}", case.label, seed + 1, method.name);
            if let Cell::Scored(scores) = cell {
                let adapted = (case.adapt)(method, &trial);
                let context = Context { seed, dims, ..Context::default() };
                match score(adapted.as_ref().unwrap_or(&trial), method, context, cache, bar, &task)
                {
                    Ok(score) => scores.push(score),
                    Err(error) => match error.downcast_ref() {
                        Some(Error::Misfit { .. } | Error::UnknownView { .. }) => {
                            *cell = Cell::Misfit
                        }
                        _ => *cell = Cell::Failed(format!("{error:#}")),
                    },
                }
            }
            bar.inc(1);
        }
    }
    Ok(cells)
}

fn score(
    trial: &Trial,
    method: &Method,
    context: Context<'_>,
    cache: &Cache,
    bar: &ProgressBar,
    task: &str,
) -> Result<Score> {
    bar.set_message(task.to_owned());
    let observer = |progress: &Progress<'_>| {
        bar.set_message(format!("{task}: round {}", progress.round));
        ControlFlow::Continue(())
    };
    let run = || Ok(Score::from(trial.run(method, &Context { observer: &observer, ..context })?));
    let name = format!("{} {} {:?}", method.name, method.about, context.dims);
    let (score, was_cached) = cache.of(trial, context.seed).get_or(&name, run)?;
    let (accuracy, seconds) = (score.accuracy, score.fit_seconds);
    let note = if was_cached { ", from an earlier run" } else { "" };
    bar.suspend(|| eprintln!("{task}: {accuracy:.2}%, {seconds:.1} s{note}"));
    Ok(score)
}
