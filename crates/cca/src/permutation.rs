use lowrank_core::{Error, Input, Real, Stopping, check, memory, threads, unobserved};
use lowrank_linalg::{converted, eigh_leading, gram, product, transposed};
use nalgebra::{DMatrix, DMatrixView};

use crate::by_samples::FromSamples;
use crate::components::of_many;
use crate::covariates::Design;
use crate::form::two;
use crate::ranking::{Trial, p_values};
use crate::resampling::shuffled;
use crate::study::Residuals;
use crate::views::{checked_means, pairs, selected};
use crate::{Cca, Fit, Form, SparseCca, Study, ViewMap};

/// An objective's error is about the square of its weights', so these need few digits.
const SPARSE_TOLERANCE: f64 = 1e-4;
/// After a larger p-value, no component is worth permutations of its own.
const LAST_OF_INTEREST: f64 = 0.1;

/// Tests any form of CCA by shuffling the samples of all views but the first.
///
/// The first component's p-value is the share of the orders, the given one among them, whose
/// leading objective reaches its own. That is exact if the samples are independent. With covariates,
/// it shuffles residuals that have been made uncorrelated, which is exact for Gaussian errors.
///
/// A later component is tested in the same way, with the earlier ones' scores as further covariates
/// (after Winkler, Renaud, Smith and Nichols, 2020). That is approximate. No p-value is below the one
/// before it, and those after the first above 0.1 are only upper bounds.
///
/// Only whitened samples are shuffled, so a permutation's cost does not grow with the features beyond the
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
        let (views, count) = (Input::views(&adjusted.views), fit.model().correlations().len());
        let mut found = self.leading(form, fit.ridge(), &views, None)?;
        found.resize(count, 1.0);
        // So far each component has been compared with the leading one of the other orders, which
        // gives an upper bound. It needs a test of its own only if that could change its p-value.
        for at in 1..count {
            let has_room = views.len() * at + 2 < views[0].ncols();
            if found[at] > found[at - 1] && found[at - 1] <= LAST_OF_INTEREST && has_room {
                let earlier = earlier_scores(&fit, &views, at)?;
                let rest = form.clone().with_components(count - at);
                let sharper = self.leading(&rest, fit.ridge(), &views, Some(&earlier))?;
                found[at..].iter_mut().zip(sharper).for_each(|(old, new)| *old = new);
            }
            found[at] = found[at].max(found[at - 1]);
        }
        Ok(found)
    }

    /// Compares the components that are left without the `earlier` ones with each order's leading one.
    fn leading<T: Real>(
        &self,
        form: &Form,
        ridge: f64,
        views: &[DMatrixView<'_, T>],
        earlier: Option<&Design>,
    ) -> Result<Vec<f64>, Error> {
        let mut chosen = 0;
        let trials = match form {
            Form::Linear(linear) => vec![self.linear(linear, views, earlier)?],
            Form::Search(search) => {
                chosen = search.ridges.iter().take_while(|&&other| other != ridge).count();
                let trial = |&ridge: &f64| self.linear(&search.with_ridge(ridge), views, earlier);
                search.ridges.iter().map(trial).collect::<Result<_, _>>()?
            }
            Form::Sparse(sparse) => vec![self.sparse(sparse, views, earlier)?],
            Form::Kernel(kernel) => {
                let [x, y] = kernel.spaces(two(views)?)?;
                let (x, y) = (x.features(views[0])?, y.features(views[1])?);
                vec![self.linear(
                    &kernel.linear(x.nrows()),
                    &[x.as_view(), y.as_view()],
                    earlier,
                )?]
            }
        };
        Ok(p_values(&trials, chosen))
    }

    /// Whitening does not depend on the samples' order, so only the whitened samples are shuffled.
    fn linear<T: Real>(
        &self,
        settings: &Cca,
        views: &[DMatrixView<'_, T>],
        earlier: Option<&Design>,
    ) -> Result<Trial, Error> {
        let (means, ridge) = (checked_means(views)?, T::of(settings.ridge));
        let whiten = |at: usize| {
            let view = FromSamples::new(at, views[at], &means[at], ridge, settings.standardise)?;
            Ok(converted(&view.scores.transpose()))
        };
        let white = (0..views.len()).map(whiten).collect::<Result<Vec<DMatrix<f64>>, Error>>()?;
        self.trial(&Vec::from_iter(white.iter().map(DMatrixView::from)), earlier, &objectives)
    }

    fn sparse<T: Real>(
        &self,
        settings: &SparseCca,
        views: &[DMatrixView<'_, T>],
        earlier: Option<&Design>,
    ) -> Result<Trial, Error> {
        let tolerance = settings.stopping.tolerance.max(SPARSE_TOLERANCE);
        let rough =
            SparseCca { stopping: Stopping { tolerance, ..settings.stopping }, ..*settings };
        // Any statistic gives a valid test, even that of a fit that ran out of rounds.
        self.trial(views, earlier, &|views| {
            let components = rough.components.min(views[0].ncols() - 1);
            let model =
                SparseCca { components, ..rough }.run(views[0], views[1], unobserved)?.partial();
            Ok(model.objectives().iter().map(|value| value.as_f64()).collect())
        })
    }

    fn trial<T: Real>(
        &self,
        views: &[DMatrixView<'_, T>],
        earlier: Option<&Design>,
        objectives: &Objectives<'_, T>,
    ) -> Result<Trial, Error> {
        if let Some(design) = earlier {
            let rest = views
                .iter()
                .map(|&view| design.decorrelate(view))
                .collect::<Result<Vec<_>, _>>()?;
            return self.trial(
                &Vec::from_iter(rest.iter().map(DMatrixView::from)),
                None,
                objectives,
            );
        }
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

/// What all `views`' scores on the first `count` components span.
fn earlier_scores<T: Real>(
    fit: &Fit<T>,
    views: &[DMatrixView<'_, T>],
    count: usize,
) -> Result<Design, Error> {
    let mut all = DMatrix::zeros(views.len() * count, views[0].ncols());
    for (at, (map, &view)) in fit.model().views().zip(views).enumerate() {
        all.rows_mut(at * count, count).copy_from(&map.scores(view)?.rows(0, count));
    }
    Design::new(all.as_view())
}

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
