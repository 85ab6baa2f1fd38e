use lowrank_core::{Input, Real, check};
use lowrank_linalg::{Projection, centred, column_mean, product, row_norms, transposed};
use nalgebra::DMatrix;

use crate::significance::Evidence;
use crate::{Error, Wilks};

/// Fitted components, in order of their objective, largest first. `Map` takes a view's samples to
/// their scores.
///
/// The signs follow one rule: in each component, the X weight of largest size is positive, and the
/// correlation is not negative.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CcaModel<T: Real, Map = Projection<T>> {
    pub(crate) first: [Map; 2],
    pub(crate) others: Vec<Map>,
    pub(crate) correlations: Vec<T>,
    pub(crate) objectives: Vec<T>,
    pub(crate) evidence: Option<Evidence>,
}

impl<T: Real, Map> CcaModel<T, Map> {
    /// The first view's map. Its `transform` gives the scores of any samples of that view.
    pub fn x(&self) -> &Map {
        &self.first[0]
    }

    /// The second view's map.
    pub fn y(&self) -> &Map {
        &self.first[1]
    }

    /// Every view's map.
    pub fn views(&self) -> impl Iterator<Item = &Map> {
        self.first.iter().chain(&self.others)
    }

    /// The Pearson correlation of each component's scores on the fitted samples. With more than
    /// two views, it is the mean over the pairs of views.
    pub fn correlations(&self) -> &[T] {
        &self.correlations
    }

    /// What was maximised: the correlations, less what the ridge takes. These are in order, and
    /// the plain correlations need not be.
    pub fn objectives(&self) -> &[T] {
        &self.objectives
    }
}

impl<T: Real> CcaModel<T> {
    pub(crate) fn signed(
        mut maps: Vec<Projection<T>>,
        correlations: Vec<T>,
        objectives: Vec<T>,
    ) -> Self {
        for at in 0..correlations.len() {
            let weights = maps[0].basis.column(at);
            if weights[weights.iamax()] < T::zero() {
                maps.iter_mut().for_each(|map| map.basis.column_mut(at).neg_mut());
            }
        }
        let first = [maps.remove(0), maps.remove(0)];
        Self { first, others: maps, correlations, objectives, evidence: None }
    }

    /// For each component, the test that it and all later ones are uncorrelated. It assumes
    /// independent samples, and that one view is Gaussian.
    pub fn significance(&self) -> Result<Vec<Wilks>, Error> {
        let evidence = self.evidence.as_ref().ok_or(Error::NoSignificance)?;
        Ok(evidence.tests().take(self.correlations.len()).collect())
    }

    /// The correlation of each feature (row) of a `view` with each of its scores (column), over
    /// these `samples`. A feature that does not vary has 0.
    pub fn loadings<'a>(
        &self,
        view: usize,
        samples: impl Into<Input<'a, T>>,
    ) -> Result<DMatrix<T>, Error> {
        let samples = samples.into();
        let (samples, count) = (samples.view(), self.views().count());
        check::parameter("the view", view as f64, "one of those fitted", view < count)?;
        check::data("the samples", samples)?;
        let basis = &self.views().nth(view).unwrap_or(self.x()).basis;
        let features = centred(samples, &column_mean(samples)?)?;
        let scores = product(transposed(basis), &features)?;
        let (rows, columns) = (row_norms(&features), row_norms(&scores));
        Ok(product(&features, transposed(&scores))?.map_with_location(|i, j, entry| {
            if entry.is_zero() { entry } else { entry / rows[i] / columns[j] }
        }))
    }
}
