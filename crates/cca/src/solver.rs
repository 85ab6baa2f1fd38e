use lowrank_core::{Real, check};
use lowrank_linalg::{Projection, ShortGram, Svd, column_mean, product, svd, transposed};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::whiten::{self, FromSamples};
use crate::{CcaModel, Error, covariance};

/// Maximises `a' Cxy b` with `a' (Cxx + rx I) a = b' (Cyy + ry I) b = 1`, pair after pair.
///
/// It whitens each view and takes the SVD of their cross-covariance. Constant and dependent
/// features are welcome. With more features than samples it works in the samples' space.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cca {
    /// How many pairs to find: by default as many as the smaller rank.
    pub components: Option<usize>,
    /// Each view's ridge `r`, as a multiple of the mean variance of its features.
    pub ridge: f64,
}

/// A view's samples and their mean.
type View<'v, T> = (DMatrixView<'v, T>, &'v DVector<T>);

/// Each view's weights and the deviation of its scores, and the objective of each pair.
type Pairs<T> = ([(DMatrix<T>, Vec<T>); 2], DVector<T>);

impl Cca {
    /// Fits two views whose columns are the same samples in the same order.
    pub fn fit<'x, 'y, T: Real>(
        &self,
        x: impl Into<DMatrixView<'x, T>>,
        y: impl Into<DMatrixView<'y, T>>,
    ) -> Result<CcaModel<T>, Error> {
        let (x, y) = (x.into(), y.into());
        let _span = tracing::info_span!("cca", x = ?x.shape(), y = ?y.shape()).entered();
        check::non_negative("the ridge", T::of(self.ridge))?;
        check::count("the number of components", self.components.unwrap_or(1))?;
        if x.ncols() != y.ncols() {
            return Err(Error::UnequalLengths { x: x.ncols(), y: y.ncols() });
        }
        let (x_mean, y_mean) = rayon::join(|| checked_mean("X", x), || checked_mean("Y", y));
        let (x_mean, y_mean) = (x_mean?, y_mean?);

        let views = [(x.as_view(), &x_mean), (y.as_view(), &y_mean)];
        let ([(x_weights, x_deviations), (y_weights, y_deviations)], objectives) =
            self.by_covariance(views)?.map_or_else(|| self.by_samples(views), Ok)?;
        let correlation = |at: usize| objectives[at] / x_deviations[at] / y_deviations[at];
        Ok(CcaModel::signed(
            Projection { mean: x_mean, basis: x_weights },
            Projection { mean: y_mean, basis: y_weights },
            (0..objectives.len()).map(|at| correlation(at).min(T::one())).collect(),
            objectives.as_slice().into(),
        ))
    }

    /// The quick way for many samples. It declines where squaring would lose digits.
    fn by_covariance<T: Real>(&self, views: [View<'_, T>; 2]) -> Result<Option<Pairs<T>>, Error> {
        let [p, q] = views.map(|(_, mean)| mean.len());
        if p + q >= views[0].0.ncols() {
            return Ok(None);
        }
        let joint = covariance::joint(views);
        let (xx, yy) = (joint.view((0, 0), (p, p)), joint.view((p, p), (q, q)));
        let whiten = |own| whiten::from_covariance(own, T::of(self.ridge));
        let (x, y) = rayon::join(|| whiten(xx), || whiten(yy));
        let (Some(x), Some(y)) = (x?, y?) else { return Ok(None) };

        let cross = product(transposed(&x), &product(joint.view((0, p), (p, q)), &y)?)?;
        let Svd { left, values, right } = self.leading_pairs(&cross)?;
        let side = |own: DMatrixView<'_, T>, whitening, directions| {
            let weights = product(whitening, directions)?;
            let variances = product(own, &weights)?.component_mul(&weights).row_sum();
            Ok::<_, Error>((weights, variances.iter().map(|variance| variance.sqrt()).collect()))
        };
        Ok(Some(([side(xx, &x, &left)?, side(yy, &y, &right)?], values)))
    }

    fn by_samples<T: Real>(&self, [x, y]: [View<'_, T>; 2]) -> Result<Pairs<T>, Error> {
        let (samples, ridge) = (x.0.ncols(), T::of(self.ridge));
        let whiten = |(view, mean): View<'_, T>| FromSamples::new(view, mean, ridge);
        let (x, y) = rayon::join(|| whiten(x), || whiten(y));
        let (x, y) = (x?, y?);
        let ranks = (x.scores.ncols(), y.scores.ncols());
        if ranks.0 == 0 || ranks.1 == 0 {
            return Err(Error::NoVariance(if ranks.0 == 0 { "X" } else { "Y" }));
        }
        // Centred samples have one dimension fewer, and two subspaces too large for it must meet.
        if ridge.is_zero() && ranks.0 + ranks.1 >= samples {
            return Err(Error::NeedsRidge { ranks, samples });
        }
        let pairs = self.leading_pairs(&product(transposed(&x.scores), &y.scores)?)?;
        Ok(([x.weights(&pairs.left)?, y.weights(&pairs.right)?], pairs.values))
    }

    fn leading_pairs<T: Real>(&self, cross: &DMatrix<T>) -> Result<Svd<T>, Error> {
        let available = cross.nrows().min(cross.ncols());
        let asked = self.components.unwrap_or(available);
        if asked > available {
            return Err(Error::TooManyComponents { asked, available });
        }
        let quick = ShortGram::new(cross)?.estimate()?;
        if quick.values()[asked - 1] > quick.values()[0] * T::EPSILON.powf(T::of(0.15)) {
            return Ok(quick.to_svd(asked)?);
        }
        Ok(svd(cross)?.truncated(asked))
    }
}

/// A bad entry reaches the mean, so good data need no pass of their own.
fn checked_mean<T: Real>(
    name: &'static str,
    view: DMatrixView<'_, T>,
) -> Result<DVector<T>, Error> {
    check::not_empty(name, view)?;
    let mean = column_mean(view)?;
    if !mean.iter().all(T::is_finite) {
        check::finite(name, view)?;
    }
    if view.ncols() < 2 { Err(Error::NoVariance(name)) } else { Ok(mean) }
}
