//! `cargo xtask bench`.

mod cca;
mod cslrjsr;
mod peer;
mod race;
mod recognise;
mod rpca;
mod synthetic;

use anyhow::{Context, Result, ensure};
use report::Table;
use serde_json::{Value, json};

use self::race::{Finish, QUICK_SECONDS, SLOW_SECONDS, Track};
use crate::output;

struct Row {
    name: &'static str,
    work: &'static str,
    race: fn(&Track<'_>) -> Result<Finish>,
}

const FAMILIES: &[&[Row]] = &[cslrjsr::ROWS, rpca::ROWS, cca::ROWS, recognise::ROWS];

#[derive(clap::Args)]
pub struct Bench {
    /// Only these rows, separated by commas. `rpca` stands for all of `rpca-*`
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Run a row only once if its peer takes over a minute
    #[arg(long)]
    quick: bool,
    /// Print an array of {name, peer, ratio}
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let (rows, python) = (self.rows()?, peer::install()?);
        let mut finishes = Vec::new();
        for row in rows {
            eprintln!("{}: {}", row.name, row.work);
            let folder = tempfile::tempdir_in(output::scratch("bench")?)?;
            let track =
                Track { python: &python, folder: folder.path().into(), is_quick: self.quick };
            let finish = (row.race)(&track).with_context(|| format!("the row {}", row.name))?;
            let Finish { ours, theirs, agreement, .. } = &finish;
            eprintln!("  {:.1}x: {ours} s against {theirs} s. {agreement}", finish.ratio());
            finishes.push((row, finish));
        }
        let (page, json) =
            (page(&finishes, self.quick), finishes.iter().map(to_json).collect::<Value>());
        output::print(&if self.json { format!("{json:#}") } else { page.clone() })?;
        if self.only.is_empty() { output::publish("benchmarks.md", &page) } else { Ok(()) }
    }

    fn rows(&self) -> Result<Vec<&'static Row>> {
        let all = || FAMILIES.iter().copied().flatten();
        let mut rows: Vec<&Row> = all().filter(|_| self.only.is_empty()).collect();
        for asked in &self.only {
            let before = rows.len();
            match all().find(|row| row.name == asked) {
                Some(row) => rows.push(row),
                None => rows.extend(all().filter(|row| row.name.starts_with(asked))),
            }
            let names = all().map(|row| row.name).collect::<Vec<_>>().join(", ");
            ensure!(rows.len() > before, "there is no row {asked:?}: choose from {names}");
        }
        Ok(rows)
    }
}

fn to_json((row, finish): &(&Row, Finish)) -> Value {
    json!({
        "name": row.name,
        "peer": finish.identity.peer,
        "ratio": finish.ratio(),
        "seconds": finish.ours.median(),
        "peer_seconds": finish.theirs.median(),
        "agreement": finish.agreement,
    })
}

fn page(finishes: &[(&Row, Finish)], is_quick: bool) -> String {
    let (flag, slowest) = match is_quick {
        true => (" --quick", format!(" and one where it takes over {QUICK_SECONDS} s")),
        false => ("", String::new()),
    };
    let mut times = Table::new(["row", "work", "ratio", "our seconds", "the peer's seconds"]);
    let mut checks = Table::new(["row", "peer", "its BLAS kernel", "the answers"]);
    for (Row { name, work, .. }, finish) in finishes {
        let Finish { identity, ours, theirs, agreement } = finish;
        let ratio = format!("{:.1}x", finish.ratio());
        times.push([*name, work, &ratio, &ours.to_string(), &theirs.to_string()]);
        checks.push([*name, &identity.peer, &identity.kernel, agreement]);
    }
    format!(
        "# Benchmarks\n\n\
         From `cargo xtask bench{flag}`, on {}.\n\n\
         Both sides get the same input and the same threads, and take turns. A time is the median \
         of five\nruns, three where the peer takes over {SLOW_SECONDS} s{slowest}, with the range in brackets. \
         The ratio is the peer's\ntime over ours.\n\n{times}\n\
         A row fails unless our answer is as accurate as the peer's.\n\n{checks}",
        output::machine()
    )
}
