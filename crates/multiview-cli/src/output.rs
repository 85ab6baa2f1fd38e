//! Answers go to standard output, and everything else to standard error.

use std::io::{self, ErrorKind, Write};

use anyhow::Result;
use faceio::Cause;
use report::printable;
use serde_json::Value;

/// What a subcommand found, for people and for programs. As an error, it is what was found
/// before the work fell short.
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub struct Answer {
    pub text: String,
    pub json: Value,
}

impl Answer {
    pub fn print(&self, as_json: bool) -> Result<()> {
        let text = if as_json { format!("{:#}", self.json) } else { safe_lines(&self.text) };
        match writeln!(io::stdout(), "{text}") {
            // The reader has all that it wants.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }
}

pub fn note(text: &str) {
    // There is nowhere left to report a failure here.
    let _ = writeln!(io::stderr(), "{}", safe_lines(text));
}

fn safe_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// Shows an error, with the flag that settles it if there is one.
pub fn complain(error: &anyhow::Error) {
    let file_error = error.downcast_ref::<faceio::Error>();
    let remedy = match file_error.map(|error| &error.cause) {
        Some(Cause::AmbiguousHeader { .. }) => ". Say which with --header or --no-header",
        Some(Cause::AmbiguousArrays { wanted: "real matrix", .. }) => ". Name it with --array",
        Some(Cause::NoLabels) => ". Give that with --labels",
        Some(Cause::Missing { .. }) => ". Fill it in, or let `rpca --missing` do so",
        Some(Cause::AmbiguousArrays { .. }) => ". Name them with --images and --labels",
        Some(Cause::UnknownShape(_)) => ". Give it with --shape HxW",
        Some(Cause::NotANumber { .. }) => ". Mend the cell, or use --header or --drop-column",
        Some(Cause::Image(_)) => ". Replace the file, or move it away",
        Some(Cause::MixedSizes { .. }) => ". Bring all frames to one size",
        _ if matches!(error.downcast_ref(), Some(multiview::Error::UnknownView { .. })) => {
            ". Give it with `predict --view`, a view folder or a manifest's view column"
        }
        _ => "",
    };
    // A cause that its error has already quoted is left out.
    let mut message = String::new();
    for part in error.chain().map(ToString::to_string) {
        if !message.contains(&part) {
            message += &format!(": {part}");
        }
    }
    note(&format!("error{message}{remedy}"));
}
