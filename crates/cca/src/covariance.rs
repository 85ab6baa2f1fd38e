//! The covariances of views with many samples, in one pass and without a centred copy.

use lowrank_core::Real;
use lowrank_linalg::{gram, transposed};
use nalgebra::{DMatrix, DMatrixView, DVector};
use rayon::prelude::*;

/// Samples that are centred at a time: few enough to stay in the cache.
const BLOCK: usize = 768;

/// The covariance matrix of the views stacked one above the other.
pub(crate) fn joint<T: Real>(views: [(DMatrixView<'_, T>, &DVector<T>); 2]) -> DMatrix<T> {
    let (samples, order) = (views[0].0.ncols(), views[0].1.len() + views[1].1.len());
    let share = samples.div_ceil(rayon::current_num_threads()).max(BLOCK);
    let scatter_from = |first: usize| {
        let (mut sum, mut block) = (DMatrix::zeros(order, order), Vec::new());
        let end = samples.min(first + share);
        for start in (first..end).step_by(BLOCK) {
            block.clear();
            for sample in start..end.min(start + BLOCK) {
                for (view, mean) in views {
                    let column = view.column(sample);
                    block.extend(
                        column.as_slice().iter().zip(mean.as_slice()).map(|(&x, &m)| x - m),
                    );
                }
            }
            sum += gram(transposed(DMatrixView::from_slice(&block, order, block.len() / order)));
        }
        sum
    };
    let sums: Vec<_> = (0..samples).into_par_iter().step_by(share).map(scatter_from).collect();
    sums.into_iter().sum::<DMatrix<T>>() / T::of((samples - 1) as f64)
}
