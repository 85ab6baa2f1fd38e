//! Means and second moments of samples, without a centred copy.

use lowrank_core::{Input, Real, Work, check, threads};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::{Error, column_of, converted, gram, transposed, vectorised};

/// Samples that are centred at a time: few enough to stay in the cache.
const BLOCK: usize = 768;

/// The mean of the columns. A constant row has exactly its value as its mean.
pub fn column_mean<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> Result<DVector<T>, Error> {
    let matrix = matrix.into();
    let matrix = matrix.view();
    check::not_empty("the matrix", matrix)?;
    // Summing departures from the first column loses no digits to a large offset.
    let first = column_of(matrix, 0);
    let (sums, count) = (departures(matrix, first), matrix.ncols() as f64);
    Ok(DVector::from_fn(matrix.nrows(), |row, _| first[row] + T::of(sums[row] / count)))
}

fn departures<T: Real>(matrix: DMatrixView<'_, T>, origin: &[T]) -> DVector<f64> {
    let half = matrix.ncols() / 2;
    if Work::entries(matrix.len()).is_worth_splitting() && half >= 256 {
        let (left, right) = threads::join(
            || departures(matrix.columns_range(..half), origin),
            || departures(matrix.columns_range(half..), origin),
        );
        return left + right;
    }
    let mut sums = vec![0.0; matrix.nrows()];
    vectorised(
        #[inline(always)]
        || {
            for at in 0..matrix.ncols() {
                for ((sum, &entry), &origin) in
                    sums.iter_mut().zip(column_of(matrix, at)).zip(origin)
                {
                    *sum += (entry - origin).as_f64();
                }
            }
        },
    );
    sums.into()
}

/// The sum of `(x - mean)(x - mean)'` over the samples, with the `views` one above the other.
pub fn scatter<T: Real>(
    views: &[DMatrixView<'_, T>],
    means: &[DVector<T>],
) -> Result<DMatrix<T>, Error> {
    check::count("the number of views", views.len())?;
    check::size("the number of means", views.len(), means.len())?;
    let (samples, order): (usize, usize) = (views[0].ncols(), means.iter().map(DVector::len).sum());
    for (&view, mean) in views.iter().zip(means) {
        check::not_empty("a view", view)?;
        check::shape("a view", (mean.len(), samples), view.shape())?;
    }
    let work = Work::multiply_adds(samples.saturating_mul(order).saturating_mul(order + 64) / 2);
    let share = samples.div_ceil(work.threads()).max(BLOCK);
    let scatter_from = |first: usize| {
        let (end, mut block) = (samples.min(first + share), Vec::new());
        let scatters = (first..end).step_by(BLOCK).map(|start| {
            block.clear();
            for sample in start..end.min(start + BLOCK) {
                for (&view, mean) in views.iter().zip(means) {
                    let pairs = column_of(view, sample).iter().zip(mean.as_slice());
                    block.extend(pairs.map(|(&x, &m)| x - m));
                }
            }
            gram(transposed(DMatrixView::from_slice(&block, order, block.len() / order)))
        });
        // In double precision, so that the rounding error does not grow with the samples.
        scatters.map(|scatter| converted(&scatter)).sum::<DMatrix<f64>>()
    };
    let sums = threads::map((0..samples).step_by(share), scatter_from);
    Ok(converted(sums.into_iter().sum::<DMatrix<f64>>()))
}
