//! Fig. 3 and Fig. 4 of the CSLRJSR paper.

use std::ops::ControlFlow;

use anyhow::{Context, Result};
use multiview::methods::unit_views;
use multiview::{Cslrjsr, CslrjsrModel, Method, Progress, Stopping, Trial, Workload, unobserved};
use nalgebra::DMatrix;
use report::{Plot, Table};

use super::{accuracy, case, heading};
use crate::grid::{Cache, Workers};
use crate::{data, output};

const WEIGHTS: [f64; 6] = [0.1, 0.5, 1.0, 5.0, 10.0, 20.0];
/// The accuracy is measured after these rounds, and at the end.
const ROUNDS: [usize; 9] = [1, 3, 10, 25, 50, 75, 100, 130, 170];

#[derive(clap::Args)]
pub struct Figures {
    /// Compute everything again, even what an earlier run finished
    #[arg(long)]
    fresh: bool,
}

impl Figures {
    pub fn run(self) -> Result<()> {
        let pie = data::load_pie()?;
        let with_data = |number| Some((number, case(&pie.images, number, 1).trial?));
        let (number, trial) = with_data(1)
            .or_else(|| with_data(3))
            .context("PIE lacks the poses of Cases 1 and 3")?;
        let trial = trial(0)?;
        let work = Workload::new(&trial.train, None, trial.train.size());
        let bytes = Method::named("cslrjsr")?.needs.memory.bytes(&work);
        let workers = Workers::new(WEIGHTS.len().pow(2), bytes);
        let cache = Cache::open(output::scratch("results")?, &output::processor(), self.fresh)?;
        let cache = cache.on_threads(workers.threads_each).of(&trial, 0);
        let study = Study { views: unit_views(&trial.train), trial, cache, workers };

        let [residual, objective, accuracy] = study.by_round(number)?;
        let (weights, table) = study.by_weights(number)?;
        let mut page = heading("Convergence and weights of CSLRJSR", "reproduce-figures", &pie);
        page += &format!(
            "These are the paper's Fig. 3 and Fig. 4, on the first split of Case {number}.\n"
        );
        let files =
            ["fig3-residual.svg", "fig3-objective.svg", "fig3-accuracy.svg", "fig4-weights.svg"];
        for (file, plot) in files.into_iter().zip([residual, objective, accuracy, weights]) {
            output::publish(file, &plot.to_svg()?)?;
            page += &format!("\n![{}]({file})\n", plot.title);
        }
        output::publish(
            "figures.md",
            &format!("{page}\nFig. 4's accuracies, in percent:\n\n{table}"),
        )
    }
}

struct Study {
    trial: Trial,
    views: Vec<DMatrix<f64>>,
    cache: Cache,
    workers: Workers,
}

impl Study {
    fn by_round(&self, number: usize) -> Result<[Plot; 3]> {
        let trace = || {
            let mut trace = Vec::new();
            let record = |progress: &Progress<'_>| {
                trace.push([Some(progress.residual), progress.objective()]);
                ControlFlow::Continue(())
            };
            Cslrjsr::default().run(&self.views, record)?.converged()?;
            Ok(trace)
        };
        // On a worker's threads, it is the same run as those whose accuracy is measured.
        let trace = self.workers.map(&[()], |()| self.cache.get_or("trace", trace))?.remove(0).0;
        let trace: Vec<[Option<f64>; 2]> = trace;
        let curve = |at: usize| {
            (1..)
                .zip(&trace)
                .filter_map(move |(round, both)| Some((round.into(), both[at]?.log10())))
        };
        let after = |&max_rounds: &usize| {
            let stopping = Stopping { max_rounds, ..Cslrjsr::default().stopping };
            Ok((max_rounds as f64, self.accuracy(&Cslrjsr { stopping, ..Cslrjsr::default() })?))
        };
        let rounds = ROUNDS.into_iter().filter(|&round| round < trace.len()).chain([trace.len()]);
        let accuracies = self.workers.map(&Vec::from_iter(rounds), after)?;
        let plot = |name: &str, unit, points: Vec<(f64, f64)>| {
            let mut plot = Plot::new(&format!("Case {number}: {name} by round"), "round", unit);
            plot.add(name, points);
            plot
        };
        Ok([
            plot("largest residual", "log10", curve(0).collect()),
            plot("objective", "log10", curve(1).collect()),
            plot("accuracy", "accuracy (%)", accuracies),
        ])
    }

    fn by_weights(&self, number: usize) -> Result<(Plot, Table)> {
        let title = format!("Case {number}: accuracy over the two weights");
        let mut plot = Plot::new(&title, "the low-rank weight, λ1", "accuracy (%)");
        plot.x_names = WEIGHTS.map(|weight| weight.to_string()).into();
        let mut table =
            Table::new([String::new()].into_iter().chain(WEIGHTS.map(|one| format!("λ1 = {one}"))));
        let pairs = WEIGHTS.map(|joint| WEIGHTS.map(|low_rank| (low_rank, joint)));
        let accuracies =
            self.workers.map(pairs.as_flattened(), |&(low_rank_weight, joint_weight)| {
                self.accuracy(&Cslrjsr { low_rank_weight, joint_weight, ..Cslrjsr::default() })
            })?;
        for (joint_weight, row) in WEIGHTS.into_iter().zip(accuracies.chunks(WEIGHTS.len())) {
            let name = format!("λ2 = {joint_weight}");
            plot.add(&name, (0..).map(f64::from).zip(row.iter().copied()));
            table.push(
                [name].into_iter().chain(row.iter().map(|accuracy| format!("{accuracy:.2}"))),
            );
        }
        Ok((plot, table))
    }

    fn accuracy(&self, settings: &Cslrjsr) -> Result<f64> {
        let measure = || {
            let model: CslrjsrModel = settings.run(&self.views, unobserved)?.partial();
            accuracy(&self.trial, model.projection())
        };
        let (accuracy, _) = self.cache.get_or(&format!("{settings:?}"), measure)?;
        let Cslrjsr { low_rank_weight, joint_weight, stopping, .. } = settings;
        eprintln!(
            "weights {low_rank_weight} and {joint_weight}, at most {} rounds: {accuracy:.2}%",
            stopping.max_rounds
        );
        Ok(accuracy)
    }
}
