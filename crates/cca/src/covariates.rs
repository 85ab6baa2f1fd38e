//! Partialling covariates out of views.

use lowrank_core::{Error, Real, check};
use lowrank_linalg::{
    Projection, Svd, add_product, column_mean, converted, eigh, gram, numerical_svd, product,
    row_norms, scale_columns, scale_rows, transposed,
};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::views::{centred, selected, subtracted, unit_scales};

/// Below this, a square of entries of an orthonormal basis counts as zero.
const NEGLIGIBLE: f64 = 1e-10;

/// The space that the covariates and a constant span. Dependent covariates are welcome.
pub(crate) struct Design {
    /// Takes a sample's covariates to its entries of `basis`, but for the first.
    whitening: Projection<f64>,
    /// Orthonormal rows, with a column for each sample. The first row is the constant.
    basis: DMatrix<f64>,
}

impl Design {
    pub fn new<T: Real>(covariates: DMatrixView<'_, T>) -> Result<Self, Error> {
        let (mean, samples) = (column_mean(covariates)?, covariates.ncols());
        let deviations: DMatrix<f64> = centred(covariates, &mean)?;
        let scales = unit_scales(&deviations, true, 0)?;
        let Svd { left, values, right } = numerical_svd(&scale_rows(deviations, &scales))?;
        let (rank, range) = (values.len(), "below the number of samples less one");
        check::parameter("the covariates' rank", rank as f64, range, rank + 1 < samples)?;
        let basis = scale_rows(scale_columns(left, values.iter().map(|it| it.recip())), &scales);
        Ok(Self {
            whitening: Projection { mean: mean.map(T::as_f64), basis },
            basis: right.transpose().insert_row(0, (samples as f64).sqrt().recip()),
        })
    }

    /// Each feature's least-squares regression on the covariates.
    pub fn regress<T: Real>(&self, view: DMatrixView<'_, T>) -> Result<Regression<T>, Error> {
        let (mean, basis) = (column_mean(view)?, self.basis.rows_range(1..));
        let mut rest: DMatrix<f64> = centred(view, &mean)?;
        let (before, coordinates) = (row_norms(&rest), product(basis, transposed(&rest))?);
        add_product(&mut rest, -1.0, transposed(&coordinates), basis)?;
        let rounding = T::EPSILON.as_f64().powf(2.0 / 3.0);
        let is_left = |(after, before): (f64, f64)| f64::from(after > rounding * before);
        let slopes = product(&self.whitening.basis, &coordinates)?;
        Ok(Regression {
            mean,
            trend: Projection { mean: self.whitening.mean.clone(), basis: slopes },
            kept: row_norms(&rest).into_iter().zip(before).map(is_left).collect(),
        })
    }

    /// A view's residuals, turned into centred samples that are uncorrelated, and fewer by the
    /// covariates' rank (Huh and Jhun, 2001). Their sums of products are those of the residuals. So a fit of
    /// them has the right degrees of freedom, and unlike residuals they can be permuted.
    pub fn decorrelate<T: Real>(&self, view: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        let (mut rest, mut basis) = (converted::<T, f64>(view), self.basis.clone());
        let rank = basis.nrows() - 1;
        // Reflections gather what is explained in the first columns, and change the others little.
        for at in 0..=rank {
            let normal = normal(basis.rows(at, 1).transpose(), at);
            reflect(&mut basis, &normal)?;
            reflect(&mut rest, &normal)?;
        }
        // The last of those is emptied, and becomes the mean of those that remain.
        let (mut rest, count) = (rest.remove_columns(0, rank), basis.ncols() - rank);
        rest.column_mut(0).fill(0.0);
        reflect(&mut rest, &normal(DMatrix::repeat(count, 1, (count as f64).sqrt().recip()), 0))?;
        Ok(converted(&rest))
    }

    /// Those `samples` whose covariates' effect can be told from the `training` samples. One of a
    /// category that they lack cannot: it would keep that category's effect in every view.
    pub fn predictable(&self, training: &[usize], samples: &[usize]) -> Result<Vec<usize>, Error> {
        let eigen = eigh(gram(transposed(&selected::<f64, f64>(self.basis.as_view(), training))))?;
        let seen = eigen.values.iter().take_while(|&&value| value > NEGLIGIBLE).count();
        let unseen = product(transposed(eigen.vectors.columns_range(seen..)), &self.basis)?;
        Ok(samples
            .iter()
            .copied()
            .filter(|&at| unseen.column(at).norm_squared() < NEGLIGIBLE)
            .collect())
    }
}

/// The unit normal of the mirror that takes a `unit` vector onto an `axis`.
fn normal(mut unit: DMatrix<f64>, axis: usize) -> DMatrix<f64> {
    unit[axis] += unit[axis].signum();
    unit.normalize()
}

fn reflect(rows: &mut DMatrix<f64>, normal: &DMatrix<f64>) -> Result<(), Error> {
    let along = product(&*rows, normal)?;
    add_product(rows, -2.0, &along, transposed(normal))
}

/// What the covariates explain of one view.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Regression<T: Real> {
    mean: DVector<T>,
    trend: Projection<f64>,
    /// 1 for each feature, or 0 if only rounding is left of it, which standardising would blow up.
    kept: Vec<f64>,
}

impl<T: Real> Regression<T> {
    pub fn residuals(
        &self,
        samples: DMatrixView<'_, T>,
        covariates: DMatrixView<'_, T>,
    ) -> Result<DMatrix<T>, Error> {
        check::data("the samples", samples)?;
        check::size("the number of features", self.mean.len(), samples.nrows())?;
        check_covariates(covariates, samples.ncols())?;
        check::size("the number of covariates", self.trend.mean.len(), covariates.nrows())?;
        let trend = self.trend.transform(converted::<T, f64>(covariates))?;
        check::shape("the trend", samples.shape(), trend.shape())?;
        Ok(converted(&scale_rows(subtracted::<T, f64>(samples, &self.mean) - trend, &self.kept)))
    }
}

pub(crate) fn check_covariates<T: Real>(
    covariates: DMatrixView<'_, T>,
    samples: usize,
) -> Result<(), Error> {
    check::data("the covariates", covariates)?;
    Ok(check::size("the covariates' number of samples", samples, covariates.ncols())?)
}
