use lowrank_core::{Observer, Place, Real, Report, Stopping, check};
use lowrank_linalg::Projection;

use crate::significance::Evidence;
use crate::{Error, Wilks};

/// Fitted components, in order of their objective, largest first. `Map` takes a view's samples to
/// their scores.
///
/// The signs follow one rule: in each component, the X weight of largest absolute value is positive, and the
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

    /// For each component, the test that it and all later ones are uncorrelated. It assumes
    /// independent samples, and that one view is Gaussian.
    pub fn significance(&self) -> Result<Vec<Wilks>, Error> {
        let evidence = self.evidence.as_ref().ok_or(Error::NoSignificance)?;
        Ok(evidence.tests().take(self.correlations.len()).collect())
    }

    /// The same components, with each view's map wrapped.
    pub(crate) fn wrapped<New>(self, wrap: fn(Map) -> New) -> CcaModel<T, New> {
        let Self { first, others, correlations, objectives, evidence } = self;
        let (first, others) = (first.map(wrap), others.into_iter().map(wrap).collect());
        CcaModel { first, others, correlations, objectives, evidence }
    }

    /// The map of the view at this index.
    pub(crate) fn view(&self, view: usize) -> Result<&Map, Error> {
        let found = self.views().nth(view);
        check::parameter("the view", view as f64, "one of those fitted", found.is_some())?;
        Ok(found.unwrap_or(self.x()))
    }

    /// The report of a direct solver, which has one round.
    pub(crate) fn report(&self, observer: &mut dyn Observer) -> Result<Report, Error> {
        let objective = -self.objectives.iter().map(|value| value.as_f64()).sum::<f64>();
        Ok(Stopping::closed_form(objective, observer)?)
    }
}

impl CcaModel<f64> {
    /// The same model in the caller's precision.
    pub(crate) fn cast<T: Real>(self) -> Result<CcaModel<T>, Error> {
        let maps = self.views().map(Projection::cast).collect();
        let model = CcaModel::signed(maps, cast(&self.correlations), cast(&self.objectives))?;
        Ok(CcaModel { evidence: self.evidence, ..model })
    }
}

pub(crate) fn cast<T: Real>(values: &[f64]) -> Vec<T> {
    values.iter().copied().map(T::of).collect()
}

impl<T: Real> CcaModel<T> {
    pub(crate) fn signed(
        mut maps: Vec<Projection<T>>,
        correlations: Vec<T>,
        objectives: Vec<T>,
    ) -> Result<Self, Error> {
        if let Some(view) = maps.iter().position(|map| !check::all_finite(map.basis.as_slice())) {
            return Err(Error::OutOfRange(Place::View(view)));
        }
        for at in 0..correlations.len() {
            let weights = maps[0].basis.column(at);
            if weights[weights.iamax()] < T::zero() {
                maps.iter_mut().for_each(|map| map.basis.column_mut(at).neg_mut());
            }
        }
        let first = [maps.remove(0), maps.remove(0)];
        Ok(Self { first, others: maps, correlations, objectives, evidence: None })
    }
}
