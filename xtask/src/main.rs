//! Fetches data, regenerates the tables in `docs/results` and runs the benchmarks.

#![allow(clippy::print_stderr, reason = "progress goes to standard error")]

mod audit;
mod bench;
mod data;
mod fetch;
mod grid;
mod growth;
mod output;
mod pie;
mod srcca;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Download a data set into $MULTIVIEW_DATA, or list the sets
    Fetch(fetch::Fetch),
    /// Regenerate Table 1 of the CSLRJSR paper, on CMU PIE
    ReproduceTable1(pie::table1::Table1),
    /// Regenerate that paper's Fig. 3 and Fig. 4
    ReproduceFigures(pie::figures::Figures),
    /// Take CSLRJSR apart, to see which parts earn its score
    ReproduceAblation(grid::Flags),
    /// Recognise new subjects in poses that the gallery lacks
    ReproduceCrossView(grid::Flags),
    /// Run Case 3 under noise and occlusion
    ReproduceCorruption(grid::Flags),
    /// Regenerate the tables and curves of the SRCCA paper
    ReproduceSrcca(grid::Flags),
    /// Time the numerical crates at two sizes
    Growth,
    /// Time the product beside its peers
    Bench(bench::Bench),
    /// Run every solver on hostile inputs, and fail if an answer is wrong
    Audit(audit::Audit),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Fetch(task) => task.run(),
        Task::Growth => growth::measure(),
        Task::ReproduceTable1(task) => task.run(),
        Task::ReproduceFigures(task) => task.run(),
        Task::ReproduceAblation(flags) => pie::ablation::reproduce(&flags),
        Task::ReproduceCrossView(flags) => pie::cross_view::reproduce(flags),
        Task::ReproduceCorruption(flags) => pie::corruption::reproduce(flags),
        Task::ReproduceSrcca(flags) => srcca::reproduce(&flags),
        Task::Bench(task) => task.run(),
        Task::Audit(task) => task.run(),
    }
}
