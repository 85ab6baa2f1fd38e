use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use faceio::{MatrixFormat, write_matrix};
use nalgebra::DMatrix;
use rpca::{Decomposition, Pcp, Run, Stopping};
use serde_json::json;

use super::Columns;
use super::frames::Frames;
use crate::files::check_outputs;
use crate::output::Answer;
use crate::progress::{uninterrupted, watch};

#[derive(clap::Args)]
pub struct Decompose {
    /// A matrix in npy or CSV, or a folder of frames
    input: PathBuf,
    /// Save the low-rank part. For frames, a folder of backgrounds [default: INPUT-background]
    #[arg(long, value_name = "OUT")]
    low_rank: Option<PathBuf>,
    /// Save the sparse part. For frames, a folder of foregrounds [default: INPUT-foreground]
    #[arg(long, value_name = "OUT")]
    sparse: Option<PathBuf>,
    /// The weight of the sparse part [default: 1 / sqrt(the longer side)]
    #[arg(long, allow_negative_numbers = true)]
    weight: Option<f64>,
    /// Stop at this relative residual
    #[arg(long, default_value_t = Pcp::default().stopping.tolerance)]
    tolerance: f64,
    /// Give up after this many rounds, with an error
    #[arg(long, default_value_t = Pcp::default().stopping.max_rounds)]
    max_rounds: usize,
    #[command(flatten)]
    columns: Columns,
}

impl Decompose {
    pub fn run(self) -> Result<Answer> {
        if self.input.is_dir() { self.split_frames() } else { self.split_matrix() }
    }

    fn split_matrix(&self) -> Result<Answer> {
        let outputs = [&self.low_rank, &self.sparse];
        outputs.into_iter().flatten().try_for_each(|path| MatrixFormat::of(path).map(drop))?;
        check_outputs(outputs.into_iter().flatten(), [&self.input])?;
        let (parts, answer) = self.fit(&self.columns.read(&self.input)?)?;
        for (path, part) in outputs.into_iter().zip([parts.low_rank(), parts.sparse()]) {
            path.iter().try_for_each(|path| uninterrupted(|| write_matrix(path, part)))?;
        }
        Ok(answer)
    }

    fn split_frames(&self) -> Result<Answer> {
        let (frames, pixels) = Frames::read(&self.input)?;
        let folders = frames.output_folders([&self.low_rank, &self.sparse])?;
        let (parts, mut answer) = self.fit(&pixels)?;
        for (folder, part) in folders.iter().zip([parts.low_rank(), &parts.sparse().abs()]) {
            if let Some(folder) = folder {
                frames.write(folder, part)?;
                answer.text += &format!("\nWrote {} images in {}", part.ncols(), folder.display());
            }
        }
        Ok(answer)
    }

    fn fit(&self, matrix: &DMatrix<f64>) -> Result<(Decomposition<f64>, Answer)> {
        let stopping = Stopping { tolerance: self.tolerance, max_rounds: self.max_rounds };
        let (settings, start) =
            (Pcp { weight: self.weight, stopping, ..Pcp::default() }, Instant::now());
        let run = watch("rpca", |context| settings.run(matrix, None, context.observer))?;
        let fit_seconds = start.elapsed().as_secs_f64();
        let (ending, parts) = (Run::new((), *run.report()).converged(), run.partial());

        let (rank, report) = (parts.rank(), parts.report());
        let errors = parts.sparse().as_slice().iter().filter(|&&entry| entry != 0.0).count();
        let share = 100.0 * errors as f64 / matrix.len() as f64;
        let answer = Answer {
            text: format!(
                "{} samples of {} values: rank {rank}, and {share:.1}% of the entries are in the \
                 sparse part.\nConverged in {} rounds and {fit_seconds:.2} s.",
                matrix.ncols(),
                matrix.nrows(),
                report.rounds,
            ),
            json: json!({
                "rank": rank,
                "iterations": report.rounds,
                "converged": ending.is_ok(),
                "residual": report.residual,
                "objective": report.objective,
                "sparse_percent": share,
                "fit_seconds": fit_seconds,
            }),
        };
        match ending {
            Ok(()) => Ok((parts, answer)),
            Err(early) => {
                let text =
                    format!("nothing was written, as {early}. Raise --max-rounds or --tolerance");
                Err(Answer { text, ..answer }.into())
            }
        }
    }
}
