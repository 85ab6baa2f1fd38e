use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use matrix_files::write_matrix;
use nalgebra::DMatrix;
use rpca::{Decomposition, Error, Outliers, Pcp, Place, Run, Stopping};
use serde_json::json;

use super::frames::{Destination, Frames};
use super::{Request, TableFlags};
use crate::answer::Answer;
use crate::outputs::{Force, Kind, Outputs};
use crate::progress::{uninterrupted, watch};

/// The matrices that the solver holds, of the input's size and of the square of its short side.
const SOLVER_COPIES: usize = 4;
const SOLVER_SQUARES: usize = 3;

#[derive(clap::Args)]
pub struct Decompose {
    /// A matrix in CSV, npy, npz or MAT, or a folder of frames
    input: PathBuf,
    /// Save the low-rank part. For frames, a folder of backgrounds [default: INPUT-background]
    #[arg(long, value_name = "OUT")]
    low_rank: Option<PathBuf>,
    /// Save the sparse part. For frames, a folder of foregrounds [default: INPUT-foreground]
    #[arg(long, value_name = "OUT")]
    sparse: Option<PathBuf>,
    /// Empty, NA and NaN cells are missing. The low-rank part fills them in
    #[arg(long)]
    missing: bool,
    /// The standard deviation of small noise on every cell, which is left out of both parts
    #[arg(long, value_name = "SD", default_value_t = 0.0, allow_negative_numbers = true)]
    noise: f64,
    /// Where gross errors may be
    #[arg(long, value_enum, default_value_t = Errors::Cells)]
    outliers: Errors,
    /// The most that the rank can be. Knowing it is faster
    #[arg(long, value_name = "K")]
    rank: Option<usize>,
    /// The weight of the sparse part [default: by the matrix's shape]
    #[arg(long, allow_negative_numbers = true)]
    weight: Option<f64>,
    /// Stop at this relative residual
    #[arg(long, default_value_t = Pcp::default().stopping.tolerance)]
    tolerance: f64,
    /// Give up after this many rounds, with an error
    #[arg(long, default_value_t = Pcp::default().stopping.max_rounds)]
    max_rounds: usize,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    columns: TableFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Errors {
    /// In scattered cells
    Cells,
    /// In whole samples
    Rows,
    /// Nowhere: only fill in what is missing
    None,
}

impl Decompose {
    pub fn run(self) -> Result<Answer> {
        let is_folder = self.input.metadata().context(self.input.display().to_string())?.is_dir();
        self.columns.check(std::slice::from_ref(&self.input))?;
        let has_no_use = self.weight.is_some() && matches!(self.outliers, Errors::None);
        ensure!(!has_no_use, "--weight does not apply with --outliers none");
        if is_folder { self.split_frames() } else { self.split_matrix() }
    }

    fn split_matrix(&self) -> Result<Answer> {
        let paths = [&self.low_rank, &self.sparse];
        let mut outputs = Outputs::new(self.force, vec![self.input.clone()]);
        paths.into_iter().flatten().try_for_each(|path| outputs.claim(path, Kind::Matrix))?;
        let request = Request { allows_missing: self.missing, ..Request::new(&self.input) };
        let matrix = self.columns.read(&[request])?.remove(0).values;
        self.check_memory(matrix.shape(), 0)?;
        let (parts, answer) = self.fit(&matrix)?;
        for (path, part) in paths.into_iter().zip([parts.low_rank(), parts.sparse()]) {
            path.iter().try_for_each(|path| uninterrupted(|| write_matrix(path, part)))?;
        }
        Ok(answer)
    }

    fn split_frames(&self) -> Result<Answer> {
        ensure!(!self.missing, "--missing applies only to matrix files");
        let (mut frames, listing) = Frames::list(&self.input)?;
        let mut outputs = Outputs::new(self.force, listing.files().into());
        let [backgrounds, foregrounds] =
            frames.claim(listing.files(), [&self.low_rank, &self.sparse], &mut outputs)?;
        self.check_memory((listing.size().pixels(), listing.files().len()), 1)?;
        let pixels = frames.read(listing)?;
        let (parts, mut answer) = self.fit(&pixels)?;
        let mut write = |to: Destination, part, shade: fn(f64) -> f64| {
            answer.text += &format!("\nWrote {} images in {}", pixels.ncols(), to.folder.display());
            frames.write(&to, part, shade)
        };
        backgrounds.map(|to| write(to, parts.low_rank(), |grey| grey)).transpose()?;
        foregrounds.map(|to| write(to, parts.sparse(), f64::abs)).transpose()?;
        Ok(answer)
    }

    /// Refuses a matrix if the solver's copies of it, and `other_copies`, would not fit in memory.
    fn check_memory(&self, (rows, columns): (usize, usize), other_copies: usize) -> Result<()> {
        let copies = SOLVER_COPIES + usize::from(self.missing) + other_copies;
        let entries = copies * rows * columns + SOLVER_SQUARES * rows.min(columns).pow(2);
        free_memory::check(entries * size_of::<f64>()).with_context(|| {
            format!("{}, with {columns} samples of {rows} values", self.input.display())
        })
    }

    fn fit(&self, matrix: &DMatrix<f64>) -> Result<(Decomposition<f64>, Answer)> {
        let stopping = Stopping { tolerance: self.tolerance, max_rounds: self.max_rounds };
        let outliers = match self.outliers {
            Errors::Cells => Outliers::Entries,
            Errors::Rows => Outliers::Columns,
            Errors::None => Outliers::None,
        };
        let (&Self { noise, rank, weight, .. }, start) = (self, Instant::now());
        let settings = Pcp { outliers, noise, rank, weight, growth: None, stopping };
        let observed = self.missing.then(|| matrix.map(|entry| !entry.is_nan()));
        let run = watch("rpca", |context| {
            settings.run(matrix, observed.as_ref().map(Into::into), context.observer)
        });
        // The library's columns are the file's rows.
        let run = run.map_err(|error| match error {
            Error::Unobserved(Place::Row(at)) => Error::Unobserved(Place::Column(at)),
            Error::Unobserved(Place::Column(at)) => Error::Unobserved(Place::Row(at)),
            other => other,
        })?;
        let fit_seconds = start.elapsed().as_secs_f64();
        let (ending, parts) = (Run::new((), *run.report()).converged(), run.partial());

        let (rank, report) = (parts.rank(), parts.report());
        let errors = parts.sparse().as_slice().iter().filter(|&&entry| entry != 0.0).count();
        let share = 100.0 * errors as f64 / matrix.len() as f64;
        let proof =
            report.gap.map_or_default(|gap| format!(" The relative duality gap is {gap:.1e}."));
        let answer = Answer {
            text: format!(
                "{} samples of {} values: rank {rank}, and {share:.1}% of the entries are in the \
                 sparse part.\nConverged in {} rounds and {fit_seconds:.2} s.{proof}",
                matrix.ncols(),
                matrix.nrows(),
                report.rounds,
            ),
            json: json!({
                "rank": rank,
                "iterations": report.rounds,
                "converged": ending.is_ok(),
                "residual": report.residual,
                "gap": report.gap,
                "objective": report.objective,
                "sparse_percent": share,
                "fit_seconds": fit_seconds,
            }),
        };
        match ending {
            Ok(()) => Ok((parts, answer)),
            Err(early) => {
                let text = format!(
                    "nothing was written, as {early}. Raise --max-rounds or --tolerance, or give --noise"
                );
                Err(Answer { text, ..answer }.into())
            }
        }
    }
}
