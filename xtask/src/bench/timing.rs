//! The time and the memory of some work.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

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
        let (before, start, mut runs) = (resident("self", "VmRSS:"), Instant::now(), 0.0);
        loop {
            let answer = work()?;
            runs += 1.0;
            let seconds = start.elapsed().as_secs_f64();
            if seconds >= SHORTEST_SECONDS {
                let kilobytes = resident("self", "VmHWM:").saturating_sub(before);
                return Ok((Self { seconds: seconds / runs, kilobytes }, answer));
            }
        }
    }
}

fn resident(process: &str, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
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

    /// For work that another process does: its peak memory, watched in one more run.
    pub fn with_memory_of(mut self, mut command: Command) -> Result<Self> {
        let mut child = command.stdout(Stdio::null()).spawn()?;
        while child.try_wait()?.is_none() {
            let peak = resident(&child.id().to_string(), "VmHWM:");
            self.0[0].kilobytes = self.0[0].kilobytes.max(peak);
            thread::sleep(Duration::from_millis(2));
        }
        Ok(self)
    }

    /// For runs that did only a part of the work.
    pub fn scaled(mut self, factor: f64) -> Self {
        self.0.iter_mut().for_each(|run| run.seconds *= factor);
        self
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
