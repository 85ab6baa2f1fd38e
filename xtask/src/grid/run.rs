//! Fills a grid, fit by fit.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use eval::Splits;
use multiview::settings::Assignment;
use multiview::{Context, Error, Method, Trial, Workload};
use report::Table;

use super::cache::Cache;
use super::case::Case;
use super::cell::{Cell, Score, Timed};
use super::progress::Progress;
use super::results::{Grid, Row};
use super::workers::Workers;

/// One method on one split of one case.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    row: usize,
    seed: u64,
    column: usize,
}

/// What the methods of one split share.
struct Split {
    trial: Trial,
    cache: Cache,
}

impl Grid {
    /// Each method gets those of the `settings` that it has. One that fails marks its cell, and the others go on.
    pub fn run(
        cases: &[Case<'_>],
        methods: Vec<&'static Method>,
        settings: &[Assignment],
        cache: &Cache,
    ) -> Result<Self> {
        let Plan { mut rows, fits, images, most_bytes } = Plan::new(cases, &methods)?;
        let workers = Workers::new(fits.len(), most_bytes);
        let cache = cache.on_threads(workers.threads_each);
        let images_of = |column| {
            fits.iter().filter(|fit| fit.column == column).map(|fit| images[fit.row]).sum()
        };
        let mut progress =
            Progress::new(fits.len(), (0..methods.len()).map(images_of), workers.count)?;

        let by_split = fits.chunk_by(|a, b| (a.row, a.seed) == (b.row, b.seed));
        let jobs = by_split.flat_map(|fits| {
            let Fit { row, seed, .. } = fits[0];
            let trial = cases[row].trial.as_ref().expect("only cases with data have fits")(seed);
            let split = trial.map(|trial| Split { cache: cache.of(&trial, seed), trial });
            fits.iter().copied().zip(std::iter::repeat(Arc::new(split)))
        });
        let work = |(fit, split): (Fit, Arc<Result<Split>>)| {
            let settings = &methods[fit.column].share_of(settings);
            let context = Context { seed: fit.seed, settings, ..Context::default() };
            let result = match &*split {
                Ok(split) => split.score(&cases[fit.row], methods[fit.column], &context),
                Err(error) => Err(anyhow::anyhow!("{error:#}")),
            };
            (fit, result)
        };
        let mut results = BTreeMap::new();
        workers.run(jobs, work, |(fit, result)| {
            let (row, name) = (&mut rows[fit.row], methods[fit.column].name);
            let task = format!("{}, split {}, {name}", row.label, fit.seed + 1);
            progress.fitted(&task, fit.column, images[fit.row], result.as_ref().ok());
            results.insert(fit, result);
            let own = || fits.iter().filter(|other| other.row == fit.row);
            if own().all(|other| results.contains_key(other)) {
                own().for_each(|fit| row.cells[fit.column].add(&results[fit]));
                progress.row(&row_alone(row, &methods).to_string());
            }
            Ok(())
        })?;
        Ok(Self { methods, rows, workers })
    }
}

/// The work, as each case's first splits show it.
#[derive(Default)]
struct Plan {
    /// With no scores yet.
    rows: Vec<Row>,
    fits: Vec<Fit>,
    /// Each case's number of training images.
    images: Vec<usize>,
    /// What the largest fit holds in memory.
    most_bytes: usize,
}

impl Plan {
    fn new(cases: &[Case<'_>], methods: &[&Method]) -> Result<Self> {
        let mut plan = Self::default();
        for (row, case) in cases.iter().enumerate() {
            let trial = |seed| case.trial.as_ref().map(|trial| trial(seed)).transpose();
            let (trial, second) = (trial(0)?, trial(1)?);
            let (mut cells, mut splits) = (vec![Cell::NoData; methods.len()], Splits::Fixed);
            if let Some(Trial { train, gallery, probes }) = &trial {
                if second.is_some_and(|second| second.probes.samples() != probes.samples()) {
                    splits = Splits::Random { train: train.len() };
                }
                let work = Workload::new(train, gallery.as_ref(), train.size());
                for (column, method) in methods.iter().enumerate() {
                    cells[column] = match method.check(train) {
                        Err(Error::Misfit { .. }) => Cell::Misfit,
                        _ => {
                            plan.fits.extend((0..case.splits).map(|seed| Fit {
                                row,
                                seed,
                                column,
                            }));
                            plan.most_bytes = plan.most_bytes.max(method.needs.memory.bytes(&work));
                            Cell::Scored(Vec::new())
                        }
                    };
                }
            }
            plan.images.push(trial.map_or(0, |trial| trial.train.len()));
            plan.rows.push(Row {
                name: case.name.clone(),
                label: case.label.clone(),
                splits,
                cells,
            });
        }
        plan.fits.sort();
        Ok(plan)
    }
}

impl Split {
    fn score(&self, case: &Case<'_>, method: &Method, context: &Context<'_>) -> Result<Timed> {
        let start = Instant::now();
        let adapted = (case.adapt)(method, &self.trial);
        let run = || Ok(Score::from(adapted.as_ref().unwrap_or(&self.trial).run(method, context)?));
        let name = format!(
            "{} {} {:?} {}",
            method.name,
            method.about,
            context.settings,
            adapted.is_some()
        );
        let (score, was_cached) = self.cache.get_or(&name, run)?;
        Ok(Timed { score, seconds: (!was_cached).then(|| start.elapsed().as_secs_f64()) })
    }
}

fn row_alone(row: &Row, methods: &[&Method]) -> Table {
    let mut table =
        Table::new(["case"].into_iter().chain(methods.iter().map(|method| method.title)));
    table.push([row.label.clone()].into_iter().chain(row.cells.iter().map(Cell::to_string)));
    table
}
