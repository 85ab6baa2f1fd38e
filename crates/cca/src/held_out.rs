use lowrank_core::{Error, Input, Real, check};
use lowrank_linalg::{join_columns, scale_rows};
use nalgebra::DMatrix;

use crate::model::cast;
use crate::resampling::{check_folds, deal, most_folds};
use crate::scores::{deviations, mean_cosines};
use crate::views::unit_scales;
use crate::{Cca, Fit, Form, Study};

/// Dealing is repeated until about this many samples have been held out, or this many times.
const ENOUGH_SAMPLES: usize = 400;
const MOST_REPEATS: usize = 20;
/// It picks one among the perfect pairs of a fold that plain CCA cannot fit.
const VANISHING_RIDGE: f64 = 1e-6;

/// Finds how well components correlate on samples that they were not fitted to.
///
/// A fit's own correlations are too high, and with more features than samples they are near 1 for
/// any data. Here each fold repeats everything that is learnt on its training samples alone: the
/// covariates' effect, the standardising, the choice of a ridge, and the weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CrossValidation {
    /// How many parts the samples are dealt into. Each needs three samples.
    #[doc(alias = "cv")]
    pub folds: usize,
    /// How many times they are dealt. Repeats even out the luck of the deal.
    pub repeats: usize,
    /// Seeds the dealing.
    pub seed: u64,
}

impl CrossValidation {
    /// Settings that suit this many `samples`: five folds, or fewer below 15 samples, and up to 20
    /// repeats below 400.
    pub fn for_samples(samples: usize) -> Self {
        let repeats = ENOUGH_SAMPLES.div_ceil(samples.max(1)).min(MOST_REPEATS);
        Self { folds: most_folds(samples).clamp(2, 5), repeats, seed: 0 }
    }

    /// Each component's held-out correlation. The folds' scores are centred, brought to one scale, and pooled.
    ///
    /// A fold has fewer samples than the study, and only the components that all folds have are
    /// given. A fold in which a view does not vary is passed over.
    pub fn correlations<T: Real>(
        &self,
        form: impl Into<Form>,
        study: &Study<'_, T>,
    ) -> Result<Vec<T>, Error> {
        self.validate(&form.into(), study)
    }

    fn validate<T: Real>(&self, form: &Form, study: &Study<'_, T>) -> Result<Vec<T>, Error> {
        check_folds(self.folds, study.samples())?;
        check::count("the number of repeats", self.repeats)?;
        let (design, mut by_fold, mut passed_over) = (study.design()?, Vec::new(), None);
        for fold in
            (0..self.repeats).flat_map(|at| deal(study.samples(), self.folds, self.seed, at))
        {
            let held_out = match &design {
                Some(design) => design.predictable(&fold.training, &fold.held_out)?,
                None => fold.held_out,
            };
            if held_out.len() < 2 {
                continue;
            }
            let training = study.select(&fold.training);
            match fit_fold(form, &training) {
                Ok(fit) => {
                    by_fold.push(standard_scores(&fit, &training, &study.select(&held_out))?)
                }
                Err(error) if error.is_degenerate_data() => passed_over = Some(error),
                Err(error) => return Err(error),
            }
        }
        let Some(count) = by_fold.iter().map(|scores| scores[0].nrows()).min() else {
            let (name, range) =
                ("the number of folds that the covariates let be judged", "at least 1");
            return Err(passed_over
                .unwrap_or(check::InputError::Parameter { name, range, value: 0.0 }.into()));
        };
        let pooled = |view: usize| {
            join_columns(&Vec::from_iter(by_fold.iter().map(|scores| scores[view].rows(0, count))))
        };
        let pooled = (0..by_fold[0].len()).map(pooled).collect::<Result<Vec<_>, _>>()?;
        Ok(cast(&mean_cosines(&pooled)?))
    }
}

fn fit_fold<T: Real>(form: &Form, training: &Study<'_, T>) -> Result<Fit<T>, Error> {
    match (form.fit_at_most(training), form) {
        (Err(Error::NeedsRidge { .. }), &Form::Linear(plain)) => {
            Form::Linear(Cca { ridge: VANISHING_RIDGE, standardise: true, ..plain })
                .fit_at_most(training)
        }
        (outcome, _) => outcome,
    }
}

/// Each view's centred `held_out` scores, in units of their spread in `training`. Otherwise a fold
/// that chose a small ridge would outweigh the others.
fn standard_scores<T: Real>(
    fit: &Fit<T>,
    training: &Study<'_, T>,
    held_out: &Study<'_, T>,
) -> Result<Vec<DMatrix<f64>>, Error> {
    let own = |view: usize| {
        let scores = |study: &Study<'_, T>| {
            let covariates = study.covariates().map(Input::from);
            deviations(fit.transform(view, study.views()[view], covariates)?.as_view())
        };
        Ok(scale_rows(scores(held_out)?, &unit_scales(&scores(training)?, true, view)?))
    };
    (0..training.views().len()).map(own).collect()
}
