//! Answers go to standard output, and everything else to standard error.

use std::io::{self, ErrorKind, Write};

use anyhow::Result;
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
