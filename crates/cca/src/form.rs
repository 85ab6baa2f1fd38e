use lowrank_core::{Error, Input, Real, check};
use nalgebra::DMatrixView;

use crate::resampling::most_folds;
use crate::study::{Adjusted, Residuals};
use crate::{AnyMap, Cca, Fit, KernelCca, RidgeSearch, SparseCca, Study};

/// The settings of any form of CCA. Each converts into it with `into`.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Form {
    /// Plain or ridge CCA, of two or more views.
    Linear(Cca),
    /// Ridge CCA that chooses its ridge. With too few samples for its folds, it takes fewer folds.
    Search(RidgeSearch),
    /// Sparse CCA.
    Sparse(SparseCca),
    /// Kernel CCA.
    Kernel(KernelCca),
}

macro_rules! from_settings {
    ($($variant:ident($settings:ty)),*) => {$(
        impl From<$settings> for Form {
            fn from(settings: $settings) -> Self {
                Self::$variant(settings)
            }
        }
    )*};
}
from_settings!(Linear(Cca), Search(RidgeSearch), Sparse(SparseCca), Kernel(KernelCca));

impl Form {
    /// Takes the `study`'s covariates out of its views, and fits what is left.
    pub fn fit<T: Real>(&self, study: &Study<'_, T>) -> Result<Fit<T>, Error> {
        // The other forms depend only on sums of products, which both kinds of residuals share.
        let is_kernel = matches!(self, Self::Kernel(_));
        let Adjusted { views, regressions } =
            study.adjusted(if is_kernel { Residuals::Plain } else { Residuals::Uncorrelated })?;
        let views = Input::views(&views);
        let (model, ridge) = match self {
            Self::Linear(linear) => {
                (linear.fit_views(views)?.wrapped(AnyMap::Linear), linear.ridge)
            }
            Self::Search(search) => {
                let [x, y] = two(&views)?;
                let folds = search.folds.min(most_folds(x.ncols()).max(2));
                let choice = RidgeSearch { folds, ..search.clone() }.fit(x, y)?;
                (choice.model.wrapped(AnyMap::Linear), choice.ridge)
            }
            Self::Sparse(sparse) => {
                let [x, y] = two(&views)?;
                (sparse.fit(x, y)?.wrapped(AnyMap::Linear), 0.0)
            }
            Self::Kernel(kernel) => {
                let [x, y] = two(&views)?;
                (kernel.fit(x, y)?.wrapped(AnyMap::Kernel), kernel.ridge)
            }
        };
        Ok(Fit { model, ridge, regressions })
    }

    /// Like [`fit`](Self::fit), but where the ranks allow fewer components than the settings ask
    /// for, it finds as many as they allow.
    pub fn fit_at_most<T: Real>(&self, study: &Study<'_, T>) -> Result<Fit<T>, Error> {
        match self.fit(study) {
            Err(Error::TooManyComponents { available, .. }) if available > 0 => {
                self.clone().with_components(available).fit_at_most(study)
            }
            outcome => outcome,
        }
    }

    /// The same settings, for this many components.
    pub fn with_components(mut self, count: usize) -> Self {
        match &mut self {
            Self::Linear(linear) => linear.components = Some(count),
            Self::Search(RidgeSearch { components, .. })
            | Self::Sparse(SparseCca { components, .. })
            | Self::Kernel(KernelCca { components, .. }) => *components = count,
        }
        self
    }
}

pub(crate) fn two<'a, T: Real>(
    views: &[DMatrixView<'a, T>],
) -> Result<[DMatrixView<'a, T>; 2], Error> {
    check::size("the number of views in this form of CCA", 2, views.len())?;
    Ok([views[0], views[1]])
}
