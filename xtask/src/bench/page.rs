//! The benchmark's page and chart.

use anyhow::Result;
use report::{Ratios, Table};

use super::Row;
use super::race::{Finish, QUICK_SECONDS, SLOW_SECONDS};
use crate::output;

const GOAL: f64 = 2.0;

pub fn chart(finishes: &[(&Row, Finish)]) -> Result<String> {
    let bars = finishes.iter().map(|(row, finish)| (row.0.into(), finish.ratio())).collect();
    Ok(Ratios { title: "The fastest peer's time over ours".into(), goal: GOAL, bars }.to_svg()?)
}

pub fn text(finishes: &[(&Row, Finish)], is_quick: bool) -> String {
    let (flag, fewer) = match is_quick {
        true => (" --quick", format!("one run where the peer takes over {QUICK_SECONDS} s")),
        false => ("", format!("three where the peer takes over {SLOW_SECONDS} s")),
    };
    let mut times =
        Table::new(["row", "work", "ratio", "our ms", "the peer's ms", "MB", "threads"]);
    let mut checks = Table::new(["row", "peer", "its BLAS kernel", "the answers"]);
    for (Row(name, work, _), finish) in finishes {
        let Finish { identity, ours, theirs, thread_gain, agreement } = finish;
        let memory = format!("{} / {}", ours.megabytes(), theirs.megabytes());
        let [ratio, gain] = [finish.ratio(), *thread_gain].map(|factor| format!("{factor:.1}x"));
        times.push([*name, work, &ratio, &ours.to_string(), &theirs.to_string(), &memory, &gain]);
        checks.push([*name, &identity.peer, &identity.kernel, agreement]);
    }
    let passed = finishes.iter().filter(|(_, finish)| finish.ratio() >= GOAL).count();
    format!(
        "# Benchmarks\n\n\
         From `cargo xtask bench{flag}`, on {}. {passed} of {} rows reach {GOAL}x.\n\n\
         ![The ratios](benchmarks.svg)\n\n\
         - Both sides get the same input, precision and threads, allocate their answers, and take turns.\n\
         - Where several peers or settings do the work, each is tried and the fastest runs.\n\
         - A time is the median of five runs, or {fewer}. The range is in brackets.\n\
         - The ratio is the peer's time over ours. \"threads\" is our time on one thread, from one run, over\n  \
         our time on all.\n\
         - \"MB\" is how far the resident memory rose during a run: ours, then the peer's. Memory that an\n  \
         allocator kept from an earlier run does not show.\n\
         - Inputs are synthetic and in `f64`, unless the row says otherwise.\n\n{times}\n\
         A row fails unless our answer is as accurate as the peer's.\n\n{checks}",
        output::machine(),
        finishes.len(),
    )
}
