//! Long work: showing it, and stopping it.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use multiview::{Context, Progress};
use tracing::Level;

use crate::answer::note;

/// What a shell reports for a command that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

static WRITING: Mutex<()> = Mutex::new(());

/// Makes Ctrl-C end the program at once, or as soon as the file being written is whole.
pub fn stop_on_interrupt() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        let _no_write = WRITING.lock();
        note("\ninterrupted");
        std::process::exit(INTERRUPTED);
    })
}

/// Prints the libraries' events, each with the spans that it happens in.
pub fn show_events() {
    let format = tracing_subscriber::fmt().with_target(false).with_level(false);
    let format = format.with_timer(tracing_subscriber::fmt::time::uptime());
    format.with_max_level(Level::DEBUG).with_writer(std::io::stderr).init();
}

pub fn uninterrupted<R>(write: impl FnOnce() -> R) -> R {
    let _writing = WRITING.lock();
    write()
}

/// Runs `work` under a line on the terminal that names the `task` and follows its rounds.
pub fn watch<R>(task: &str, work: impl FnOnce(Context<'_>) -> R) -> R {
    let (mut work, mut result) = (Some(work), None);
    follow(task, &mut |context| result = work.take().map(|work| work(context)));
    result.expect("the work has run")
}

/// This is not generic, so that it is compiled once.
fn follow(task: &str, work: &mut dyn FnMut(Context<'_>)) {
    if tracing::enabled!(Level::DEBUG) {
        note(task);
        return work(Context::default());
    }
    let line = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    line.set_message(report::printable(task));
    let observer = |Progress { round, residual, .. }: &Progress<'_>| {
        line.set_message(format!("{task}: round {round}, residual {residual:.1e}"));
        ControlFlow::Continue(())
    };
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        let line = &line;
        scope.spawn(move || {
            // A log gets a line now and then, in place of the spinner.
            let pause = Duration::from_millis(if line.is_hidden() { 5000 } else { 120 });
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                if line.is_hidden() { note(&line.message()) } else { line.tick() }
            }
        });
        work(Context { observer: &observer, ..Context::default() })
    })
}
