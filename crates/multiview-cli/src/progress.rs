use std::ops::ControlFlow;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use multiview::{Context, Progress};

/// Runs `work` under a line on the terminal that names the `task` and follows its rounds.
pub fn watch<R>(task: &str, seed: u64, work: impl FnOnce(&Context<'_>) -> R) -> R {
    let line = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    line.set_message(report::printable(task));
    if !line.is_hidden() {
        line.enable_steady_tick(Duration::from_millis(120));
    }
    let observer = |Progress { round, residual, .. }: &Progress<'_>| {
        line.set_message(format!("{task}: round {round}, residual {residual:.1e}"));
        ControlFlow::Continue(())
    };
    work(&Context { seed, observer: &observer })
}
