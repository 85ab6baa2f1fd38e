//! The `multiview` command: arguments, progress and printing.

mod demo;
mod output;
mod progress;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::output::Answer;

/// Recognises cropped faces and textures, and decomposes matrices.
#[derive(Parser)]
#[command(name = "multiview", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the answer as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run CSLRJSR beside PCA on synthetic faces, and draw them
    Demo(demo::Demo),
}

impl Command {
    fn run(self) -> anyhow::Result<Answer> {
        match self {
            Self::Demo(command) => command.run(),
        }
    }
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    match command.run().and_then(|answer| answer.print(json)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
