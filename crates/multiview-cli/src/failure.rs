//! How a failure is shown: as one message, with the flag that settles it if there is one.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use anyhow::{Error, Result, anyhow};
use matrix_files::Wanted;

use crate::answer::note;

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Runs `work` with panics kept off the terminal. The readers turn a decoder's panic into an error
/// that names the file. Any other is a fault of this program, and is reported as one.
pub fn with_quiet_panics<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    panic::set_hook(Box::new(|panic| {
        if let Ok(mut last) = LAST_PANIC.lock() {
            *last = panic.to_string();
        }
    }));
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let last = LAST_PANIC.lock().map(|last| last.clone()).unwrap_or_default();
        Err(anyhow!("this is a bug in multiview, so please report it. It {last}"))
    })
}

pub fn complain(error: &Error) {
    // A cause that its error has already quoted is left out.
    let mut message = String::new();
    for part in error.chain().map(ToString::to_string) {
        if !message.contains(&part) {
            message += &format!(": {part}");
        }
    }
    let remedy = remedy(error).map_or(String::new(), |remedy| format!(". {remedy}"));
    note(&format!("error{message}{remedy}"));
}

fn remedy(error: &Error) -> Option<&'static str> {
    use faceio::Cause;

    if let Some(matrix_files::Error { cause, .. }) = error.downcast_ref() {
        return remedy_for_file(cause);
    }
    if let Some(multiview::Error::UnknownView { .. }) = error.downcast_ref() {
        return Some("Give it with `predict --view`, a view folder or a manifest's view column");
    }
    Some(match &error.downcast_ref::<faceio::Error>()?.cause {
        Cause::File(cause) => return remedy_for_file(cause),
        Cause::NoLabels => "Give that with --labels",
        Cause::NoArrays => "Leave out --images, --labels and --shape",
        Cause::OtherShape { .. } => "Leave out --shape, or use --size to resize the images",
        Cause::UnknownShape(_) => {
            "Give it with --shape HxW, or --vectors if the rows are no images"
        }
        Cause::Image(_) => "Replace the file, or move it away",
        Cause::MixedSizes { .. } => "Bring all frames to one size",
        _ => return None,
    })
}

fn remedy_for_file(cause: &matrix_files::Cause) -> Option<&'static str> {
    use matrix_files::Cause;

    Some(match cause {
        Cause::AmbiguousHeader { .. } => "Say which with --header or --no-header",
        Cause::AmbiguousArrays { wanted: Wanted::Matrix, .. } => "Name it with --array",
        Cause::AmbiguousArrays { .. } => "Name them with --images and --labels",
        Cause::AmbiguousId { .. } => "Name it with --id, or keep it as data with --no-id",
        Cause::NotTriplets(_) => "Leave out the others with --drop-column",
        Cause::Missing { .. } => "Fill it in, or use `rpca --missing` or `cca --drop-missing`",
        Cause::NotFinite { value, .. } if value.is_nan() => {
            "Fill it in, or use `rpca --missing` or `cca --drop-missing`"
        }
        Cause::NotANumber { .. } => "Mend the cell, or use --drop-column, --id or --header",
        _ => return None,
    })
}
