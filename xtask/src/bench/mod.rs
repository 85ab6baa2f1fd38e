//! `cargo xtask bench`.

mod cca;
mod codes;
mod cslrjsr;
mod files;
mod page;
mod peer;
mod prox;
mod race;
mod recognise;
mod rpca;
mod subspace;
mod synthetic;
mod timing;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use self::race::{Finish, Track};
pub use self::synthetic::Draw;
use crate::output;

/// Its name, what it does in words, and its race.
struct Row(&'static str, &'static str, fn(&Track<'_>) -> Result<Finish>);

const FAMILIES: &[&[Row]] = &[
    prox::ROWS,
    codes::ROWS,
    rpca::ROWS,
    cca::ROWS,
    subspace::ROWS,
    cslrjsr::ROWS,
    files::ROWS,
    recognise::ROWS,
];

#[derive(clap::Args)]
pub struct Bench {
    /// Only these rows, separated by commas. `rpca` stands for all of `rpca-*`
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Run a row only once if its peer takes over a minute
    #[arg(long)]
    quick: bool,
    /// Any seed but 0 draws other data, and changes each size by up to a third
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Print an array of {name, peer, ratio}
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let (rows, python) = (self.rows()?, peer::install()?);
        let (mut finishes, mut failures) = (Vec::new(), Vec::new());
        for row @ Row(name, _, race) in rows {
            let folder = tempfile::tempdir_in(output::scratch("bench")?)?;
            let Self { quick: is_quick, seed, .. } = self;
            match race(&Track { python: &python, folder: folder.path().into(), is_quick, seed }) {
                Ok(finish) => {
                    let (ratio, Finish { ours, theirs, thread_gain, agreement, .. }) =
                        (finish.ratio(), &finish);
                    eprintln!(
                        "{name}: {ratio:.1}x, {ours} ms against {theirs}. Threads {thread_gain:.1}x. {agreement}"
                    );
                    finishes.push((row, finish));
                }
                Err(error) => {
                    eprintln!("{name} failed: {error:#}");
                    failures.push(*name);
                }
            }
        }
        let (page, json) =
            (page::text(&finishes, self.quick), finishes.iter().map(to_json).collect::<Value>());
        output::print(&if self.json { format!("{json:#}") } else { page.clone() })?;
        ensure!(failures.is_empty(), "these rows failed: {}", failures.join(", "));
        if self.only.is_empty() && self.seed == 0 {
            output::publish("benchmarks.svg", &page::chart(&finishes)?)?;
            output::publish("benchmarks.md", &page)?;
        }
        Ok(())
    }

    fn rows(&self) -> Result<Vec<&'static Row>> {
        let all = || FAMILIES.iter().copied().flatten();
        let mut rows: Vec<&Row> = all().filter(|_| self.only.is_empty()).collect();
        for asked in &self.only {
            let before = rows.len();
            match all().find(|row| row.0 == asked) {
                Some(row) => rows.push(row),
                None => rows.extend(all().filter(|row| row.0.starts_with(asked))),
            }
            let names = all().map(|row| row.0).collect::<Vec<_>>().join(", ");
            ensure!(rows.len() > before, "there is no row {asked:?}: choose from {names}");
        }
        Ok(rows)
    }
}

fn to_json((Row(name, ..), finish): &(&Row, Finish)) -> Value {
    json!({
        "name": name,
        "peer": finish.identity.peer,
        "ratio": finish.ratio(),
        "seconds": finish.ours.median(),
        "peer_seconds": finish.theirs.median(),
        "thread_gain": finish.thread_gain,
        "agreement": finish.agreement,
    })
}
