//! The form of CCA that the flags ask for.

use std::num::ParseFloatError;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cca::{Cca, Error, Fit, Form, Kernel, KernelCca, RidgeSearch, SparseCca, Study};
use matrix_files::listed;

use super::data::Data;
use super::evidence::FEWEST_SAMPLES;

/// Enough for a correlation circle.
const USUAL_COMPONENTS: usize = 2;

#[derive(clap::Args)]
pub struct Method {
    /// How many components [default: as many as the smallest rank; 1 with `--ridge auto`; 2 with `--sparse` or `--kernel`]
    #[arg(long, value_name = "K")]
    components: Option<usize>,
    /// What is added to the diagonal of each view's correlation matrix, or `auto` to cross-validate [default: 0; 0.001 with `--kernel`]
    #[arg(long, value_name = "R", value_parser = Ridge::parse, allow_negative_numbers = true)]
    ridge: Option<Ridge>,
    /// Keep the columns' units, where they share one. The ridge is then a multiple of their mean variance
    #[arg(long, alias = "no-standardize")]
    no_standardise: bool,
    /// Put weight on few columns. S is above 0 and at most 1, and a smaller one keeps fewer. `S,S` gives X and Y their own
    #[arg(long, value_name = "S", value_delimiter = ',', conflicts_with_all = ["ridge", "kernel"])]
    sparse: Vec<f64>,
    /// Find curved relations: `gaussian`, `gaussian:WIDTH`, `polynomial` or `polynomial:DEGREE`
    #[arg(long, value_parser = parse_kernel)]
    kernel: Option<Kernel>,
    /// Seeds the folds, the permutations and a kernel's landmarks
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Ridge {
    Given(f64),
    Auto,
}

impl Ridge {
    fn parse(text: &str) -> Result<Self, ParseFloatError> {
        if text.eq_ignore_ascii_case("auto") {
            Ok(Self::Auto)
        } else {
            text.parse().map(Self::Given)
        }
    }
}

fn parse_kernel(text: &str) -> Result<Kernel> {
    let (name, number) = text.split_once(':').map_or((text, None), |(name, it)| (name, Some(it)));
    Ok(match &*name.to_lowercase() {
        "gaussian" | "rbf" => Kernel::Gaussian { width: number.map_or(Ok(1.0), str::parse)? },
        "polynomial" => Kernel::Polynomial { degree: number.map_or(Ok(2), str::parse)? },
        _ => bail!("choose gaussian or polynomial"),
    })
}

impl Method {
    /// Whether the scores are weighted sums of the columns.
    pub fn is_linear(&self) -> bool {
        self.kernel.is_none()
    }

    pub fn check(&self, views: usize) -> Result<()> {
        let is_auto = self.ridge == Some(Ridge::Auto);
        ensure!(views == 2 || !is_auto, "--ridge auto takes two views: give a number");
        ensure!(
            self.is_linear() || !is_auto,
            "--ridge auto does not apply to --kernel: give a number"
        );
        ensure!(
            views == 2 || self.is_linear() && self.sparse.is_empty(),
            "--sparse and --kernel take two views"
        );
        ensure!(
            self.sparse.len() <= 2 && self.sparse.iter().all(|&share| share > 0.0 && share <= 1.0),
            "--sparse takes one or two numbers above 0 and at most 1"
        );
        Ok(())
    }

    /// The form comes back with the number of components that were found.
    pub fn fit(&self, data: &Data, study: &Study<'_, f64>) -> Result<(Form, Fit<f64>)> {
        ensure!(
            self.ridge != Some(Ridge::Auto) || data.samples() >= FEWEST_SAMPLES,
            "--ridge auto needs {FEWEST_SAMPLES} samples or more: give a number"
        );
        let (names, form) = (listed(data.views.iter().map(|view| &view.name)), self.form(data));
        free_memory::check(working_bytes(data)).context(names.clone())?;
        let fit = match self.components {
            Some(count) => form.clone().with_components(count).fit(study),
            None => form.fit_at_most(study),
        };
        let fit = fit.map_err(|error| match error {
            Error::NeedsRidge { .. } if data.covariates.is_some() => {
                anyhow!(
                    "{error}. Each covariate has cost a sample. Try --ridge 0.1, or --ridge auto"
                )
            }
            Error::NeedsRidge { .. } => anyhow!("{error}. Try --ridge 0.1, or --ridge auto"),
            Error::NoVariance(_) if data.covariates.is_some() => {
                anyhow!("{names}, without the covariates' effect: {error}")
            }
            _ => anyhow!("{names}: {error}"),
        })?;
        Ok((form.with_components(fit.model().correlations().len()), fit))
    }

    fn form(&self, data: &Data) -> Form {
        let (standardise, seed) = (!self.no_standardise, self.seed);
        let ridge =
            |usual: f64| if let Some(Ridge::Given(ridge)) = self.ridge { ridge } else { usual };
        if let Some(kernel) = self.kernel {
            let usual = KernelCca::new(USUAL_COMPONENTS);
            KernelCca { kernel, ridge: ridge(usual.ridge), standardise, seed, ..usual }.into()
        } else if let [first, ..] = self.sparse[..] {
            // The l1 norm of unit weights lies between 1 and the root of their number.
            let bound = |at: usize| {
                (self.sparse.get(at).unwrap_or(&first) * (data.widths()[at] as f64).sqrt()).max(1.0)
            };
            SparseCca { standardise, ..SparseCca::new(USUAL_COMPONENTS, [0, 1].map(bound)) }.into()
        } else if self.ridge == Some(Ridge::Auto) {
            RidgeSearch { standardise, seed, ..RidgeSearch::new(1) }.into()
        } else {
            Cca { components: None, ridge: ridge(0.0), standardise }.into()
        }
    }
}

/// About the memory that the work takes beside its views: the square of the short side, and copies
/// of the views.
fn working_bytes(data: &Data) -> usize {
    let (features, samples) = (data.widths().iter().sum::<usize>(), data.samples());
    (4 * features.min(samples).pow(2) + 2 * features * samples) * size_of::<f64>()
}
