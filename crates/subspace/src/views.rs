//! What the methods for several views share: the factored samples.

use std::ops::Range;

use lowrank_core::{Error, Real, check, memory, view_name};
use lowrank_linalg::{
    Svd, converted, gram, join_columns, leading_svd, product, product_into, scale_rows,
    solve_shifted, transposed, unit_columns,
};
use nalgebra::{DMatrix, DMatrixView};

/// The views `X_i` with each sample at norm 1, and `X = U S Q'` of them side by side.
pub(crate) struct Views<T: Real> {
    pub each: Vec<View<T>>,
    pub pooled: Svd<T>,
}

pub(crate) struct View<T: Real> {
    pub samples: DMatrix<T>,
    /// Its place in `X`.
    pub columns: Range<usize>,
    /// The inverse of the Gram matrix of its short side, plus `I`.
    inverse: DMatrix<T>,
}

/// Requires at least one view, and that each can be fitted.
pub(crate) fn check_each<T: Real>(views: &[DMatrixView<'_, T>]) -> Result<(), Error> {
    check::count("the number of views", views.len())?;
    Ok(views.iter().enumerate().try_for_each(|(at, &view)| check::data(view_name(at), view))?)
}

/// The SVD at the samples' numerical rank, which must not be 0. It first makes sure of the memory
/// for a solver that has `variables` matrices with a row for each direction.
pub(crate) fn factored(samples: DMatrix<f64>, variables: usize) -> Result<Svd<f64>, Error> {
    let (features, count) = samples.shape();
    memory::check::<f64>(count.saturating_mul(3 * features + variables * features.min(count)))?;
    match leading_svd(samples, usize::MAX)? {
        none if none.values.is_empty() => {
            Err(Error::LowRank { rank: 0, samples: count, needed: 1 })
        }
        factors => Ok(factors),
    }
}

pub(crate) fn block_diagonal<T: Real>(blocks: &[DMatrixView<'_, T>]) -> Result<DMatrix<T>, Error> {
    let rows: usize = blocks.iter().map(DMatrixView::nrows).sum();
    let columns = blocks.iter().map(DMatrixView::ncols).sum();
    memory::check::<T>(rows.saturating_mul(columns))?;
    let (mut whole, mut corner) = (DMatrix::zeros(rows, columns), (0, 0));
    for block in blocks {
        whole.view_mut(corner, block.shape()).copy_from(block);
        corner = (corner.0 + block.nrows(), corner.1 + block.ncols());
    }
    Ok(whole)
}

impl<T: Real> Views<T> {
    /// The factors are made once, and in double precision whatever the rounds use.
    pub fn new(views: &[DMatrixView<'_, T>]) -> Result<Self, Error> {
        check_each(views)?;
        for (at, view) in views.iter().enumerate() {
            check::shape(view_name(at), (views[0].nrows(), view.ncols()), view.shape())?;
        }
        let exact = unit_columns(converted(join_columns(views)?));
        let Svd { left, values, right } = factored(exact.clone(), 8)?;
        let pooled =
            Svd { left: converted(left), values: values.map(T::of), right: converted(right) };
        let mut end = 0;
        let view = |view: &DMatrixView<'_, T>| {
            end += view.ncols();
            let columns = end - view.ncols()..end;
            let own = exact.columns_range(columns.clone());
            let short = if is_wide(own.shape()) { gram(transposed(own)) } else { gram(own) };
            let identity = DMatrix::identity(short.nrows(), short.nrows());
            let inverse = converted(solve_shifted(short, 1.0, identity)?);
            Ok(View { samples: converted(own), columns, inverse })
        };
        Ok(Self { each: views.iter().map(view).collect::<Result<_, Error>>()?, pooled })
    }

    /// Each `X_i`.
    pub fn samples(&self) -> Vec<DMatrixView<'_, T>> {
        self.each.iter().map(|view| view.samples.as_view()).collect()
    }

    pub fn features(&self) -> usize {
        self.pooled.left.nrows()
    }

    pub fn count(&self) -> usize {
        self.pooled.right.nrows()
    }

    pub fn rank(&self) -> usize {
        self.pooled.values.len()
    }

    /// `Q'X'P = S U'P`: the transposed scores of all samples, in the coordinates of `Q`.
    pub fn project(&self, projection: &DMatrix<T>) -> Result<DMatrix<T>, Error> {
        let Svd { left, values, .. } = &self.pooled;
        Ok(scale_rows(product(transposed(left), projection)?, values.as_slice()))
    }

    /// Each view under a projection of its own, side by side.
    pub fn project_each<'p>(
        &self,
        dims: usize,
        own: impl Fn(usize) -> DMatrixView<'p, T>,
    ) -> Result<DMatrix<T>, Error> {
        let mut out = DMatrix::zeros(dims, self.count());
        for (at, view) in self.each.iter().enumerate() {
            let out = out.columns_range_mut(view.columns.clone());
            product_into(out, transposed(own(at)), &view.samples)?;
        }
        Ok(out)
    }
}

impl<T: Real> View<T> {
    /// `(X_i X_i' + I)^-1 (X_i W_i' + R)`, where `W_i` is this view's part of `scores`.
    pub fn solve(
        &self,
        scores: &DMatrix<T>,
        rest: DMatrixView<'_, T>,
    ) -> Result<DMatrix<T>, Error> {
        let own = scores.columns_range(self.columns.clone());
        if is_wide(self.samples.shape()) {
            return product(&self.inverse, &(product(&self.samples, transposed(own))? + rest));
        }
        let unmet = own - product(transposed(rest), &self.samples)?;
        Ok(product(&self.samples, &product(&self.inverse, transposed(&unmet))?)? + rest)
    }
}

/// From here on, a system in the features is the cheaper way.
fn is_wide((features, samples): (usize, usize)) -> bool {
    3 * samples >= 2 * features
}
