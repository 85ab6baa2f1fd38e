use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use matrix_files::{Columns, LabelledTable, Source, extension, write_table};
use nalgebra::DMatrix;
use rpca::{Outliers, Parts, Pcp, Run, StandardisedPcp, Stopping};
use serde_json::json;

use super::frames::{Destination, Frames};
use super::rpca_table::{Filled, looks_like_triplets, outlying_cells};
use super::tables::{Request, TableFlags, account_json};
use crate::answer::Answer;
use crate::outputs::{Force, Kind, Outputs};
use crate::progress::{uninterrupted, watch};

/// The matrices that the solver holds, of the input's size and of the square of its short side.
const SOLVER_COPIES: usize = 4;
const SOLVER_SQUARES: usize = 3;
/// Those that standardising adds.
const STANDARDISED_COPIES: usize = 3;

#[derive(clap::Args)]
pub struct Decompose {
    /// A table (CSV, xlsx, mtx, npy, npz or MAT), `-` for standard input, or a folder of frames
    input: PathBuf,
    /// Save the low-rank part. For frames, a folder of backgrounds [default: INPUT-background]
    #[arg(long, value_name = "OUT")]
    low_rank: Option<PathBuf>,
    /// Save the sparse part. For frames, a folder of foregrounds [default: INPUT-foreground]
    #[arg(long, value_name = "OUT")]
    sparse: Option<PathBuf>,
    /// Save a list of the gross errors, the worst first, with the names of their rows and columns
    #[arg(long, value_name = "OUT")]
    outlying_cells: Option<PathBuf>,
    /// Use only these columns: names, positions from 0 or ranges, such as `a,b` or `b0:b2`
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    columns: Option<Columns>,
    /// Each line of the table gives a row, a column and a value. Other cells are missing
    #[arg(long)]
    triplets: bool,
    /// Whether the columns share a unit [default: own for a table, and same for arrays, frames and triplets, or with --noise]
    #[arg(long, value_enum)]
    units: Option<Units>,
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
    tables: TableFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Units {
    /// Each has its own, so each is standardised. --noise is then a share of a column's spread
    Own,
    /// They all have one, so the matrix is split as it stands
    Same,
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
        let is_folder = self.input.as_os_str() != "-"
            && self.input.metadata().context(self.input.display().to_string())?.is_dir();
        self.tables.check(std::slice::from_ref(&self.input))?;
        let has_outliers = !matches!(self.outliers, Errors::None);
        ensure!(
            has_outliers || (self.weight.is_none() && self.outlying_cells.is_none()),
            "--weight and --outlying-cells do not apply with --outliers none"
        );
        if is_folder { self.split_frames() } else { self.split_table() }
    }

    fn allows_missing(&self) -> bool {
        self.missing || self.triplets
    }

    /// One level of noise for every cell, or one column of values, implies one unit.
    fn standardises(&self) -> bool {
        let is_table = matches!(Source::of(&self.input), Ok(Source::Cells))
            && extension(&self.input) != "mtx"
            && !self.input.is_dir();
        self.units
            .map_or(is_table && self.noise == 0.0 && !self.triplets, |units| units == Units::Own)
    }

    fn read(&self) -> Result<LabelledTable> {
        let (columns, triplets) = (self.columns.as_ref(), self.triplets);
        let request = Request {
            columns,
            triplets,
            allows_missing: self.missing,
            ..Request::new(&self.input)
        };
        let table = self.tables.read(&[request])?.remove(0);
        let is_settled = triplets || columns.is_some() || self.tables.settles_id();
        ensure!(
            is_settled || !looks_like_triplets(&table),
            "{} seems to list a row, a column and a value in each line. Give --triplets to complete \
             the matrix that they make, or `--no-id --columns 0:` to split the list itself",
            self.input.display()
        );
        Ok(table)
    }

    fn split_table(&self) -> Result<Answer> {
        let mut outputs = Outputs::new(self.force, vec![self.input.clone()]);
        for path in [&self.low_rank, &self.sparse, &self.outlying_cells].into_iter().flatten() {
            outputs.claim(path, Kind::Matrix)?;
        }
        let loses_names = self.outlying_cells.as_ref().is_some_and(|path| extension(path) == "npy");
        ensure!(
            !loses_names,
            "--outlying-cells writes names, so it needs a text file such as cells.csv"
        );
        let mut table = self.read()?;
        let filled = if self.allows_missing() { Filled::of(&table.values)? } else { None };
        let copies =
            usize::from(filled.is_some()) + STANDARDISED_COPIES * usize::from(self.standardises());
        self.check_memory(table.values.shape(), copies)?;
        let (mut parts, mut answer) = match &filled {
            Some(filled) => self.fit(&filled.select(&table.values))?,
            None => self.fit(&table.values)?,
        };
        answer.json["inputs"] = json!([account_json(&self.input, &table)]);
        (answer.json["empty_rows"], answer.json["empty_columns"]) = (json!([]), json!([]));
        if let Some(filled) = filled {
            filled.report(&table, &mut answer);
            for part in [&mut parts.low_rank, &mut parts.sparse] {
                *part = filled.spread(part, table.values.shape());
            }
        }
        if let Some(path) = &self.outlying_cells {
            let cells = outlying_cells(&table, &parts)?;
            uninterrupted(|| write_table(path, &cells))?;
            answer.text += &format!(
                "\nOutlying cells: {}, listed in {}",
                cells.values.ncols(),
                path.display()
            );
            answer.json["outlying_cells"] = cells.values.ncols().into();
        }
        for (path, part) in [(&self.low_rank, parts.low_rank), (&self.sparse, parts.sparse)] {
            let Some(path) = path else { continue };
            table.values = part;
            // An output is laid out like its input.
            let turned = self.tables.transposes().then(|| table.transposed());
            uninterrupted(|| write_table(path, turned.as_ref().unwrap_or(&table)))?;
        }
        Ok(answer)
    }

    fn split_frames(&self) -> Result<Answer> {
        ensure!(
            !(self.missing || self.triplets || self.standardises())
                && (self.columns.is_none() && self.outlying_cells.is_none()),
            "--missing, --triplets, --columns, --outlying-cells and `--units own` apply only to tables"
        );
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
        backgrounds.map(|to| write(to, &parts.low_rank, |grey| grey)).transpose()?;
        foregrounds.map(|to| write(to, &parts.sparse, f64::abs)).transpose()?;
        Ok(answer)
    }

    /// Refuses a matrix if the solver's copies of it, and `other_copies`, would not fit in memory.
    fn check_memory(&self, (rows, columns): (usize, usize), other_copies: usize) -> Result<()> {
        let copies = SOLVER_COPIES + usize::from(self.allows_missing()) + other_copies;
        let entries = copies * rows * columns + SOLVER_SQUARES * rows.min(columns).pow(2);
        free_memory::check(entries * size_of::<f64>()).with_context(|| {
            format!("{}, with {columns} samples of {rows} values", self.input.display())
        })
    }

    fn fit(&self, matrix: &DMatrix<f64>) -> Result<(Parts<f64>, Answer)> {
        let stopping = Stopping { tolerance: self.tolerance, max_rounds: self.max_rounds };
        let outliers = match self.outliers {
            Errors::Cells => Outliers::Entries,
            Errors::Rows => Outliers::Columns,
            Errors::None => Outliers::None,
        };
        let (&Self { noise, rank, weight, .. }, start) = (self, Instant::now());
        let pcp = Pcp { outliers, noise, rank, weight, growth: None, stopping };
        let observed = self.allows_missing().then(|| matrix.map(|entry| !entry.is_nan()));
        let run = watch("rpca", |context| {
            let (observed, observer) = (observed.as_ref().map(Into::into), context.observer);
            if self.standardises() {
                let run = StandardisedPcp { pcp }.run(matrix, observed, observer);
                run.map(|run| run.map(|found| (found.rank, found.parts)))
            } else {
                let run = pcp.run(matrix, observed, observer);
                run.map(|run| run.map(|found| (found.rank(), found.into_parts())))
            }
        })?;
        let fit_seconds = start.elapsed().as_secs_f64();
        let (report, (rank, parts)) = (*run.report(), run.partial());
        let ending = Run::new((), report).converged();

        let errors = parts.sparse.as_slice().iter().filter(|&&entry| entry != 0.0).count();
        let share = 100.0 * errors as f64 / matrix.len() as f64;
        let proof =
            report.gap.map_or_default(|gap| format!(" The relative duality gap is {gap:.1e}."));
        let units = if self.standardises() { ", each in its own unit" } else { "" };
        let answer = Answer {
            text: format!(
                "{} samples of {} values{units}: rank {rank}, and {share:.1}% of the entries are in the \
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
                "units": if self.standardises() { "own" } else { "same" },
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
