//! The subcommands for labelled images.

mod enroll;
mod eval;
mod inspect;
mod page;
mod predict;
mod train;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use faceio::{ImageSet, ReadOptions, Size, Sizing, Skipped};
use multiview::{Context, Method, methods};

pub use self::enroll::Enroll;
pub use self::eval::Eval;
pub use self::inspect::Inspect;
pub use self::predict::Predict;
pub use self::train::Train;
use crate::files::check_outputs;
use crate::output::note;
use crate::progress::watch;

/// Larger images are scaled down to about this many pixels, unless `--size` says otherwise.
const WORKING_PIXELS: usize = 10_400;

const DATA_HELP: &str =
    "A folder with a folder for each class, a manifest in CSV, or a MAT or npz file";

/// What settles an ambiguous MAT or npz file.
#[derive(clap::Args)]
#[command(next_help_heading = "MAT and npz files")]
struct Arrays {
    /// The array that holds the images, where several could
    #[arg(long, value_name = "NAME")]
    images: Option<String>,
    /// The array that holds the labels, where several could. For an npy stack, their npy file
    #[arg(long, value_name = "NAME")]
    labels: Option<String>,
    /// The size of images that are stored as rows of pixels, unless they are square
    #[arg(long, value_name = "HxW")]
    shape: Option<Size>,
}

impl Arrays {
    /// Reads a set, and refuses an `output` that would replace part of it.
    fn read(
        &self,
        data: &Path,
        sizing: Sizing,
        output: Option<&PathBuf>,
    ) -> Result<(ImageSet, Vec<Skipped>)> {
        check_outputs(output, self.labels.iter().map(Path::new).chain([data]))?;
        let (images, labels) = (self.images.clone(), self.labels.clone());
        let options = ReadOptions { sizing, images, labels, shape: self.shape };
        let (set, skipped) = watch("reading", |_| faceio::read_set(data, &options))?;
        let files = set.samples().iter().map(|sample| Path::new(&sample.name));
        check_outputs(output, files)?;
        Ok((set, skipped))
    }

    /// The same, with a note if any image was left out.
    fn read_noting(
        &self,
        data: &Path,
        sizing: Sizing,
        output: Option<&PathBuf>,
    ) -> Result<ImageSet> {
        let (set, skipped) = self.read(data, sizing, output)?;
        if !skipped.is_empty() {
            note(&format!(
                "Skipped {}. `multiview inspect` says which.",
                counted(skipped.len(), "file")
            ));
        }
        Ok(set)
    }
}

/// How to fit.
#[derive(clap::Args)]
struct Fitting {
    /// Bring the images to this size [default: their own, or about 100x100 if they are larger]
    #[arg(long, value_name = "HxW")]
    size: Option<Size>,
    /// The most dimensions, for a method that projects [default: the method's choice]
    #[arg(long, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    dims: Option<usize>,
    /// Seeds whatever is random
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

impl Fitting {
    fn sizing(&self) -> Sizing {
        self.size.map_or(Sizing::AtMost(WORKING_PIXELS), Sizing::Exact)
    }

    fn watch<R>(&self, task: &str, seed: u64, work: impl FnOnce(&Context<'_>) -> R) -> R {
        watch(task, |context| work(&Context { seed, dims: self.dims, ..context }))
    }
}

fn method_parser() -> impl TypedValueParser<Value = &'static Method> {
    let names =
        methods::ALL.iter().map(|method| PossibleValue::new(method.name).help(method.about));
    PossibleValuesParser::new(names).try_map(|name| Method::named(&name))
}

fn counted(count: usize, noun: &str) -> String {
    let ending = match (count, noun.ends_with('s')) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{count} {noun}{ending}")
}

/// Reads `0.01` or `1%`.
fn share(text: &str) -> Result<f64, &'static str> {
    let (number, unit) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f64>().ok().map(|number| number / unit);
    share
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or("give a share below 1, such as 0.01 or 1%")
}
