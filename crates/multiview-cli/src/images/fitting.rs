use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use faceio::{Size, Sizing};
use multiview::{Context, Method, methods};

use crate::answer::note;
use crate::progress::watch;

/// Larger images are scaled down to about this many pixels, unless `--size` says otherwise.
const WORKING_PIXELS: usize = 10_400;

/// How to fit.
#[derive(clap::Args)]
pub struct Fitting {
    /// Bring the images to this size [default: their own, or about 100x100 if they are larger]
    #[arg(long, value_name = "HxW")]
    size: Option<Size>,
    /// The most dimensions, for a method that projects [default: the method's choice]
    #[arg(long, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    dims: Option<usize>,
    /// Seeds whatever is random
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
}

impl Fitting {
    pub fn sizing(&self) -> Sizing {
        self.size.map_or(Sizing::AtMost(WORKING_PIXELS), Sizing::Exact)
    }

    /// Refuses `--dims` if none of the methods takes it, and otherwise names those that do not.
    pub fn check_dims(&self, methods: &[&Method]) -> Result<()> {
        let without =
            methods.iter().filter(|method| self.dims.is_some() && !method.needs.takes_dims);
        let names: Vec<&str> = without.map(|method| method.name).collect();
        let message = format!("--dims does not apply to {}", names.join(", "));
        ensure!(
            names.len() < methods.len(),
            "{message}: leave it out, or choose a method such as pca or lda"
        );
        if !names.is_empty() {
            note(&format!("{message}, so it is used for the other methods only."));
        }
        Ok(())
    }

    pub fn watch<R>(&self, task: &str, seed: u64, work: impl FnOnce(&Context<'_>) -> R) -> R {
        watch(task, |context| work(&Context { seed, dims: self.dims, ..context }))
    }
}

pub fn method_parser() -> impl TypedValueParser<Value = &'static Method> {
    let names =
        methods::ALL.iter().map(|method| PossibleValue::new(method.name).help(method.about));
    PossibleValuesParser::new(names).try_map(|name| Method::named(&name))
}
