//! Whether a fit's correlations are more than chance.

use anyhow::{Context, Result};
use cca::{CrossValidation, Fit, Form, PermutationTest, Study, Wilks};

use super::data::Data;
use crate::progress::watch;

/// With fewer samples for each column, plain CCA's correlations are clearly too high.
const SAMPLES_PER_COLUMN: usize = 20;
/// Two folds of three.
pub const FEWEST_SAMPLES: usize = 6;

#[derive(clap::Args)]
pub struct Checks {
    /// Test each component: by Wilks' lambda for plain CCA of two views, and otherwise by permutation
    #[arg(long)]
    p_values: bool,
    /// Test by this many permutations, whatever the form [default with `--p-values`: 999]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    permutations: Option<u32>,
    /// Find held-out correlations with this many folds, even where samples are plenty [default: 5]
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// Save the time that held-out correlations take
    #[arg(long, conflicts_with = "folds")]
    no_held_out: bool,
}

pub struct Evidence {
    pub held_out: HeldOut,
    pub test: Option<Test>,
}

pub enum HeldOut {
    /// The fitted correlations can be trusted.
    Needless,
    /// They cannot, for this reason.
    Lacking(String),
    Found(CrossValidation, Vec<f64>),
}

pub enum Test {
    Wilks(Vec<Wilks>),
    Permutation(PermutationTest, Vec<f64>),
}

impl Checks {
    pub fn gather(
        &self,
        form: &Form,
        fit: &Fit<f64>,
        data: &Data,
        study: &Study<'_, f64>,
        seed: u64,
    ) -> Result<Evidence> {
        let held_out = self.held_out(form, data, study, seed)?;
        let test = match (self.p_values, self.permutations, fit.model().significance()) {
            (false, None, _) => None,
            (true, None, Ok(tests)) => Some(Test::Wilks(tests)),
            (_, given, _) => {
                let permutations =
                    given.map_or(PermutationTest::default().permutations, |it| it as usize);
                let test = PermutationTest { permutations, seed };
                let task = format!("{permutations} permutations");
                Some(Test::Permutation(test, watch(&task, |_| test.p_values(form.clone(), study))?))
            }
        };
        Ok(Evidence { held_out, test })
    }

    fn held_out(
        &self,
        form: &Form,
        data: &Data,
        study: &Study<'_, f64>,
        seed: u64,
    ) -> Result<HeldOut> {
        let columns =
            data.widths().iter().sum::<usize>() + data.covariates().map_or(0, |it| it.nrows());
        let is_plain = matches!(form, Form::Linear(linear) if linear.ridge == 0.0);
        if self.folds.is_none() {
            if is_plain && data.samples() >= SAMPLES_PER_COLUMN * columns {
                return Ok(HeldOut::Needless);
            } else if self.no_held_out {
                return Ok(HeldOut::Lacking("--no-held-out is given".into()));
            } else if data.samples() < FEWEST_SAMPLES {
                return Ok(HeldOut::Lacking("the samples are too few".into()));
            }
        }
        let usual = CrossValidation::for_samples(data.samples());
        let folds = CrossValidation { folds: self.folds.unwrap_or(usual.folds), seed, ..usual };
        match watch("cross-validation", |_| folds.correlations(form.clone(), study)) {
            // The fit itself still stands.
            Err(error) if self.folds.is_none() => {
                Ok(HeldOut::Lacking(format!("in a fold, {error}")))
            }
            found => Ok(HeldOut::Found(folds, found.context("--folds")?)),
        }
    }
}
