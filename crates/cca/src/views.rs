//! Checking views.

use lowrank_core::{Place, Real, check, view_name};
use lowrank_linalg::column_mean;
use nalgebra::{DMatrixView, DVector};

use crate::Error;

pub(crate) fn check_several(views: usize) -> Result<(), Error> {
    Ok(check::parameter("the number of views", views as f64, "at least 2", views >= 2)?)
}

/// Checks two or more views of the same samples, and returns their means.
pub(crate) fn checked_means<T: Real>(
    views: &[DMatrixView<'_, T>],
) -> Result<Vec<DVector<T>>, Error> {
    check_several(views.len())?;
    let expected = views[0].ncols();
    let mean = |(view, &samples): (usize, &DMatrixView<'_, T>)| {
        if samples.ncols() != expected {
            return Err(Error::UnequalLengths { view, expected, found: samples.ncols() });
        }
        check::not_empty(view_name(view), samples)?;
        let mean = column_mean(samples)?;
        // A bad entry reaches the mean, so good data need no pass of their own.
        if !check::all_finite(mean.as_slice()) {
            check::finite(view_name(view), samples)?;
            return Err(Error::OutOfRange(Place::View(view)));
        }
        Ok(mean)
    };
    views.iter().enumerate().map(mean).collect()
}
