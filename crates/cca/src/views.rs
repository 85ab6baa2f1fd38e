//! Checking and centring views.

use std::ops::Range;

use lowrank_core::{Place, Real, check, memory, view_name};
use lowrank_linalg::{column_mean, column_of, frobenius_norm, row_norms, zeros};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::Error;

/// Samples that are copied at a time.
const BATCH: usize = 4096;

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

pub(crate) fn batches(samples: usize) -> impl Iterator<Item = Range<usize>> {
    (0..samples).step_by(BATCH).map(move |first| first..samples.min(first + BATCH))
}

/// Each pair of `count` views, the earlier one first.
pub(crate) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..count).flat_map(|second| (0..second).map(move |first| (first, second)))
}

/// Each sample less `mean`, in the precision `U`.
pub(crate) fn subtracted<T: Real, U: Real>(
    view: DMatrixView<'_, T>,
    mean: &DVector<T>,
) -> DMatrix<U> {
    let mut out = zeros(view.nrows(), view.ncols());
    for (at, column) in out.as_mut_slice().chunks_exact_mut(view.nrows()).enumerate() {
        for ((out, entry), mean) in column.iter_mut().zip(column_of(view, at)).zip(mean.as_slice())
        {
            *out = U::of(entry.as_f64() - mean.as_f64());
        }
    }
    out
}

/// A centred copy. The rounding of a large mean would pass for one more direction that the view
/// varies in, so that is subtracted too.
pub(crate) fn centred<T: Real, U: Real>(
    view: DMatrixView<'_, T>,
    mean: &DVector<T>,
) -> Result<DMatrix<U>, Error> {
    memory::check::<U>(view.len().saturating_mul(2))?;
    let mut out = subtracted::<T, U>(view, mean);
    let is_small = |row: usize| {
        let mut first_few = (0..view.ncols().min(8)).map(|at| out[(row, at)].abs().as_f64());
        first_few.any(|departure| mean[row].abs().as_f64() <= 4.0 * departure)
    };
    if !(0..view.nrows()).all(is_small) {
        let rest = column_mean(&out)?;
        for column in out.as_mut_slice().chunks_exact_mut(view.nrows()) {
            lowrank_linalg::add_scaled(column, -U::one(), rest.as_slice());
        }
    }
    Ok(out)
}

/// One over each of a view's `norms`, or 0 for a constant feature.
pub(crate) fn inverses<T: Real>(norms: &[T], view: usize) -> Result<Vec<T>, Error> {
    let inverses =
        Vec::from_iter(norms.iter().map(|&it| if it.is_zero() { it } else { it.recip() }));
    let is_in_range = check::all_finite(norms) && check::all_finite(&inverses);
    is_in_range.then_some(inverses).ok_or(Error::OutOfRange(Place::View(view)))
}

/// What brings each of a view's `centred` features to unit norm. Unless they are to be
/// standardised, all get one factor, which brings their mean squared norm to 1.
pub(crate) fn unit_scales<T: Real>(
    centred: &DMatrix<T>,
    standardise: bool,
    view: usize,
) -> Result<Vec<T>, Error> {
    let features = centred.nrows();
    let norms = match standardise {
        true => row_norms(centred),
        false => vec![frobenius_norm(centred) / T::of(features as f64).sqrt(); features],
    };
    inverses(&norms, view)
}

/// A copy of some `samples`, in the precision `U`.
pub(crate) fn selected<T: Real, U: Real>(
    view: DMatrixView<'_, T>,
    samples: &[usize],
) -> DMatrix<U> {
    let mut entries = Vec::with_capacity(view.nrows() * samples.len());
    samples
        .iter()
        .for_each(|&at| entries.extend(column_of(view, at).iter().map(|x| U::of(x.as_f64()))));
    DMatrix::from_vec(view.nrows(), samples.len(), entries)
}
