//! The time and the memory of some work.

use std::time::Instant;
use std::{fmt, fs};

use anyhow::Result;
use serde::Deserialize;

/// Shorter work is repeated for this long, as on the peer's side.
const SHORTEST_SECONDS: f64 = 0.05;

#[derive(Clone, Copy, Deserialize)]
pub struct Timing {
    pub seconds: f64,
    /// How far the resident memory rose. It is 0 except on Linux.
    pub kilobytes: u64,
}

impl Timing {
    pub fn of<A>(work: impl Fn() -> Result<A>) -> Result<(Self, A)> {
        // This resets the peak, where there is one.
        let _ = fs::write("/proc/self/clear_refs", "5");
        let (before, start, mut runs) = (resident("VmRSS:"), Instant::now(), 0.0);
        loop {
            let answer = work()?;
            runs += 1.0;
            let seconds = start.elapsed().as_secs_f64();
            if seconds >= SHORTEST_SECONDS {
                let kilobytes = resident("VmHWM:").saturating_sub(before);
                return Ok((Self { seconds: seconds / runs, kilobytes }, answer));
            }
        }
    }
}

fn resident(field: &str) -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next());
    value.and_then(|value| value.parse().ok()).unwrap_or(0)
}

/// One side's runs, the quickest first.
pub struct Runs(Vec<Timing>);

impl Runs {
    pub fn new(mut runs: Vec<Timing>) -> Self {
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Self(runs)
    }

    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2].seconds
    }

    pub fn megabytes(&self) -> u64 {
        self.0.iter().map(|run| run.kilobytes).max().unwrap_or(0) / 1024
    }
}

/// In milliseconds.
impl fmt::Display for Runs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [median, least, most] =
            [self.0.len() / 2, 0, self.0.len() - 1].map(|at| self.0[at].seconds * 1e3);
        let digits = (2.0 - median.log10().floor()).max(0.0) as usize;
        if self.0.len() == 1 {
            return write!(formatter, "{median:.digits$} (one run)");
        }
        write!(formatter, "{median:.digits$} ({least:.digits$} to {most:.digits$})")
    }
}
