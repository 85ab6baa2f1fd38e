//! The `multiview` command: arguments, progress and printing.

mod answer;
mod demo;
mod failure;
mod images;
mod matrices;
mod outputs;
mod progress;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::answer::Answer;

const EXAMPLES: &str = "\
Examples:
  multiview inspect faces --sheet sheet.png
  multiview eval faces --method auto,lda --train random:5 --splits 5 --report report.html
  multiview eval faces --method cslrjsr-quick --set lambda1=1,10 --format latex
  multiview train faces --out faces.model
  multiview predict faces.model new.jpg --far 1%
  multiview embed faces.model faces --out features.npy
  multiview enroll faces.model more-faces
  multiview rpca frames --low-rank background --sparse foreground
  multiview rpca ratings.csv --missing --outliers none --noise 0.5 --low-rank filled.csv
  multiview cca x.csv y.csv --components 3 --p-values";

/// Recognises cropped faces and textures, and decomposes matrices.
#[derive(Parser)]
#[command(name = "multiview", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the answer as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Show each round of each solver on standard error
    #[arg(short, long, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Say what is read from a set of images, and what is skipped
    Inspect(images::Inspect),
    /// Measure how well methods recognise images that they have not seen
    Eval(images::Eval),
    /// Fit a method and save the model
    Train(images::Train),
    /// Say which class each image shows
    Predict(images::Predict),
    /// Write the features that a model gives to images, or its projection and dictionaries
    Embed(images::Embed),
    /// List the methods, and their settings with the defaults
    Methods(images::Methods),
    /// Add images or classes to a model without refitting, or list or remove classes
    #[command(alias = "enrol")]
    Enroll(images::Enroll),
    /// Split a matrix or a video's frames into a low-rank part and a sparse part
    Rpca(matrices::Decompose),
    /// Find the canonical correlations of two or more matrices
    Cca(Box<matrices::Correlate>),
    /// Run CSLRJSR beside PCA on synthetic faces, and draw them
    Demo(demo::Demo),
    /// Print a script that completes these commands in a shell
    Completions { shell: Shell },
}

impl Command {
    fn run(self) -> anyhow::Result<Answer> {
        progress::stop_on_interrupt()?;
        match self {
            Self::Inspect(command) => command.run(),
            Self::Eval(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Predict(command) => command.run(),
            Self::Embed(command) => command.run(),
            Self::Methods(command) => command.run(),
            Self::Enroll(command) => command.run(),
            Self::Rpca(command) => command.run(),
            Self::Cca(command) => command.run(),
            Self::Demo(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "multiview", &mut script);
                let text = String::from_utf8(script)?.replace('\t', "    ");
                Ok(Answer { json: text.as_str().into(), text })
            }
        }
    }
}

fn main() -> ExitCode {
    let Arguments { command, json, verbose } = Arguments::parse();
    if verbose {
        progress::show_events();
    }
    match failure::with_quiet_panics(|| command.run()).and_then(|answer| answer.print(json)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if let Some(partial) = error.downcast_ref::<Answer>().filter(|_| json) {
                let _ = partial.print(json);
            }
            failure::complain(&error);
            ExitCode::FAILURE
        }
    }
}
