use lowrank_core::{Error, Input, Real, Stopping, check, memory, threads, unobserved};
use lowrank_linalg::{converted, eigh_leading, gram, product, transposed};
use nalgebra::{DMatrix, DMatrixView};

use crate::by_samples::FromSamples;
use crate::components::of_many;
use crate::form::two;
use crate::resampling::shuffled;
use crate::study::Residuals;
use crate::views::{checked_means, pairs, selected};
use crate::{Cca, Form, SparseCca, Study};

/// Objectives this near each other, relatively, differ only by rounding.
const TIE: f64 = 1e-12;
/// An objective's error is about the square of its weights', so these need few digits.
const SPARSE_TOLERANCE: f64 = 1e-4;

/// Tests any form of CCA by shuffling the samples of all views but the first.
///
/// A component's p-value is the share of the orders, the given one among them, whose *leading*
/// objective reaches that component's. So it is exact for the first component, and cautious for
/// the later ones. It assumes that the samples are independent. With covariates, it shuffles
/// residuals that have been made uncorrelated, which is exact for Gaussian errors.
///
/// Each view is decomposed once, so a permutation's cost does not grow with the features beyond the
/// number of samples. Sparse CCA is the exception: it is fitted anew each time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PermutationTest {
    /// How many to draw: 999 by default. No p-value is below `1 / (permutations + 1)`.
    #[doc(alias = "n_permutations")]
    pub permutations: usize,
    /// Seeds the shuffling.
    pub seed: u64,
}

impl Default for PermutationTest {
    fn default() -> Self {
        Self { permutations: 999, seed: 0 }
    }
}

/// One setting's objectives.
struct Trial {
    /// Each component's, with the samples in their given order.
    observed: Vec<f64>,
    /// The leading one in each order, starting with the given one.
    leading: Vec<f64>,
}

impl PermutationTest {
    /// A p-value for each component that `form` finds in the `study`.
    ///
    /// A [`RidgeSearch`](crate::RidgeSearch) is tested at each of its ridges, and each order is judged at the ridge that
    /// suits it best (Westfall and Young, 1993). So the choice does not flatter the p-values.
    pub fn p_values<T: Real>(
        &self,
        form: impl Into<Form>,
        study: &Study<'_, T>,
    ) -> Result<Vec<f64>, Error> {
        self.test(&form.into(), study)
    }

    fn test<T: Real>(&self, form: &Form, study: &Study<'_, T>) -> Result<Vec<f64>, Error> {
        check::count("the number of permutations", self.permutations)?;
        memory::check::<f64>(self.permutations.saturating_mul(32))?;
        let (fit, adjusted) = (form.fit(study)?, study.adjusted(Residuals::Uncorrelated)?);
        let (views, mut chosen) = (Input::views(&adjusted.views), 0);
        let trials = match form {
            Form::Linear(linear) => vec![self.linear(linear, &views)?],
            Form::Search(search) => {
                chosen = search.ridges.iter().take_while(|&&ridge| ridge != fit.ridge()).count();
                let trial = |&ridge: &f64| self.linear(&search.with_ridge(ridge), &views);
                search.ridges.iter().map(trial).collect::<Result<_, _>>()?
            }
            Form::Sparse(sparse) => vec![self.sparse(sparse, two(&views)?)?],
            Form::Kernel(kernel) => {
                let [x, y] = kernel.spaces(two(&views)?)?;
                let (x, y) = (x.features(views[0])?, y.features(views[1])?);
                vec![self.linear(&kernel.linear(x.nrows()), &[x.as_view(), y.as_view()])?]
            }
        };
        let mut p_values = p_values(&trials, chosen);
        p_values.resize(fit.model().correlations().len(), 1.0);
        Ok(p_values)
    }

    /// Whitening does not depend on the samples' order, so only the whitened samples are shuffled.
    fn linear<T: Real>(
        &self,
        settings: &Cca,
        views: &[DMatrixView<'_, T>],
    ) -> Result<Trial, Error> {
        let (means, ridge) = (checked_means(views)?, T::of(settings.ridge));
        let whiten = |at: usize| {
            let view = FromSamples::new(at, views[at], &means[at], ridge, settings.standardise)?;
            Ok(converted(&view.scores.transpose()))
        };
        let white = (0..views.len()).map(whiten).collect::<Result<Vec<DMatrix<f64>>, Error>>()?;
        self.trial(&Vec::from_iter(white.iter().map(DMatrixView::from)), &objectives)
    }

    fn sparse<T: Real>(
        &self,
        settings: &SparseCca,
        views: [DMatrixView<'_, T>; 2],
    ) -> Result<Trial, Error> {
        let tolerance = settings.stopping.tolerance.max(SPARSE_TOLERANCE);
        let rough =
            SparseCca { stopping: Stopping { tolerance, ..settings.stopping }, ..*settings };
        // Any statistic gives a valid test, even that of a fit that ran out of rounds.
        self.trial(&views, &|views| {
            let model = rough.run(views[0], views[1], unobserved)?.partial();
            Ok(model.objectives().iter().map(|value| value.as_f64()).collect())
        })
    }

    fn trial<T: Real>(
        &self,
        views: &[DMatrixView<'_, T>],
        objectives: &Objectives<'_, T>,
    ) -> Result<Trial, Error> {
        let observed = objectives(views)?;
        let permuted = |draw: usize| {
            let shuffle = |at: usize| {
                selected(
                    views[at],
                    &shuffled(views[at].ncols(), self.seed, draw * views.len() + at),
                )
            };
            let others: Vec<DMatrix<T>> = (1..views.len()).map(shuffle).collect();
            let all = [views[0].columns_range(..)]
                .into_iter()
                .chain(others.iter().map(DMatrixView::from));
            Ok(objectives(&Vec::from_iter(all))?[0])
        };
        let leading =
            [Ok(observed[0])].into_iter().chain(threads::map(0..self.permutations, permuted));
        Ok(Trial { leading: leading.collect::<Result<_, Error>>()?, observed })
    }
}

type Objectives<'a, T> = dyn Fn(&[DMatrixView<'_, T>]) -> Result<Vec<f64>, Error> + Sync + 'a;

/// The objectives of whitened views, largest first, without their directions.
fn objectives(white: &[DMatrixView<'_, f64>]) -> Result<Vec<f64>, Error> {
    let cross = |(first, second): (usize, usize)| {
        Ok(((first, second), product(white[first], transposed(white[second]))?))
    };
    let crosses = pairs(white.len()).map(cross).collect::<Result<Vec<_>, Error>>()?;
    let [(_, cross)] = &crosses[..] else {
        return Ok(of_many(&crosses, &Vec::from_iter(white.iter().map(DMatrixView::nrows)), 0)?.1);
    };
    let square = if cross.nrows() < cross.ncols() { gram(transposed(cross)) } else { gram(cross) };
    Ok(eigh_leading(&square, |_| 0)?.values.iter().map(|value| value.max(0.0).sqrt()).collect())
}

/// Those of the `chosen` trial's components. An objective is judged by how many orders reach it
/// in its own trial, since that can be compared between trials.
fn p_values(trials: &[Trial], chosen: usize) -> Vec<f64> {
    let sorted = |trial: &Trial| {
        let mut leading = trial.leading.clone();
        leading.sort_unstable_by(|a, b| b.total_cmp(a));
        leading
    };
    let sorted = Vec::from_iter(trials.iter().map(sorted));
    let reaching = |trial: usize, value: f64| {
        sorted[trial].partition_point(|&other| other >= value - value.abs() * TIE)
    };
    let orders = sorted[chosen].len();
    let at_its_best = |order: usize| {
        (0..trials.len()).map(|at| reaching(at, trials[at].leading[order])).fold(orders, usize::min)
    };
    let best = Vec::from_iter((0..orders).map(at_its_best));
    let p_value = |&value: &f64| {
        let own = reaching(chosen, value);
        best.iter().filter(|&&other| other <= own).count() as f64 / orders as f64
    };
    trials[chosen].observed.iter().map(p_value).collect()
}
