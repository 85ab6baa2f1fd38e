//! `cargo xtask audit`: every solver, in both precisions, against an oracle.

#![allow(clippy::print_stderr, clippy::print_stdout, reason = "it reports what it finds")]

mod codes;
mod correlations;
mod gram_schmidt;
mod operators;
mod page;
mod robust;
mod subspaces;
mod sweep;

use anyhow::{Result, ensure};
use clap::Parser;

use self::sweep::{Sweep, Verdict};

/// Each family's name, and its cases in `f32` and in `f64`.
type Family = (&'static str, [fn(&mut Sweep); 2]);

const FAMILIES: [Family; 5] = [
    ("operators", [operators::run::<f32>, operators::run::<f64>]),
    ("codes", [codes::run::<f32>, codes::run::<f64>]),
    ("correlations", [correlations::run::<f32>, correlations::run::<f64>]),
    ("subspaces", [subspaces::run::<f32>, subspaces::run::<f64>]),
    ("robust", [robust::run::<f32>, robust::run::<f64>]),
];

/// Runs every solver on hostile inputs, and fails if an answer is wrong
#[derive(Parser)]
#[command(bin_name = "cargo xtask audit")]
struct Audit {
    /// Run the small part that CI runs
    #[arg(long)]
    quick: bool,
    /// Draw other inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Run only these families, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = FAMILIES.map(|family| family.0))]
    only: Vec<String>,
}

fn main() -> Result<()> {
    let Audit { quick, seed, only } = Audit::parse();
    let mut sweep = Sweep { seed, is_quick: quick, outcomes: Vec::new(), sections: Vec::new() };
    for (name, precisions) in FAMILIES {
        if only.is_empty() || only.iter().any(|asked| asked == name) {
            eprintln!("Auditing: {name}");
            precisions.iter().for_each(|run| run(&mut sweep));
        }
    }
    let page = page::text(&sweep);
    print!("{page}");
    if !quick && only.is_empty() {
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/results/audit.md"), page)?;
        eprintln!("Wrote docs/results/audit.md");
    }
    let wrong = sweep.outcomes.iter().filter(|it| matches!(it.verdict, Verdict::Wrong(_))).count();
    ensure!(wrong == 0, "{wrong} answers are wrong");
    Ok(())
}
