//! What the methods for several views share: the factored samples.

use std::ops::Range;

use lowrank_core::{Error, Real, check, memory, view_name};
use lowrank_linalg::{
    Operand, Qr, add_product, converted, gram, invert_positive_definite, join_columns,
    largest_entry, lower_triangle, product, product_into, qr, transposed, unit_columns,
};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

/// The views `X_i` with each sample at norm 1, and `X = T Q'` of them side by side.
pub(crate) struct Views<T: Real> {
    pub each: Vec<View<T>>,
    /// `T`. It is lower triangular, unless there are fewer samples than features and it is `X`.
    pooled: DMatrix<T>,
    /// `Q`, whose orthonormal columns span the rows of `X`.
    pub row_space: DMatrix<T>,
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

/// Requires a sample that is not zero, and the memory for a solver that has `variables` matrices
/// with a row for each direction.
pub(crate) fn check_pooled(samples: &DMatrix<f64>, variables: usize) -> Result<(), Error> {
    let (features, count) = samples.shape();
    memory::check::<f64>(count.saturating_mul(3 * features + variables * features.min(count)))?;
    if largest_entry(samples) == 0.0 {
        return Err(Error::LowRank { rank: 0, samples: count, needed: 1 });
    }
    Ok(())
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
    pub fn new(views: &[DMatrixView<'_, T>]) -> Result<Self, Error> {
        check_each(views)?;
        for (at, view) in views.iter().enumerate() {
            check::shape(view_name(at), (views[0].nrows(), view.ncols()), view.shape())?;
        }
        let exact = unit_columns(converted(join_columns(views)?));
        check_pooled(&exact, 8)?;
        let (pooled, row_space) = if exact.ncols() < exact.nrows() {
            (converted(&exact), DMatrix::identity(exact.ncols(), exact.ncols()))
        } else {
            let Qr { q, r } = qr(converted::<f64, T>(&exact).transpose())?;
            (r.transpose(), q)
        };
        let mut end = 0;
        let view = |view: &DMatrixView<'_, T>| {
            end += view.ncols();
            let columns = end - view.ncols()..end;
            let own = exact.columns_range(columns.clone());
            let mut short =
                if own.ncols() > own.nrows() { gram(transposed(own)) } else { gram(own) };
            short.set_diagonal(&short.diagonal().add_scalar(1.0));
            let inverse = converted(invert_positive_definite(short)?);
            Ok(View { samples: converted(own), columns, inverse })
        };
        Ok(Self { each: views.iter().map(view).collect::<Result<_, Error>>()?, pooled, row_space })
    }

    /// Each `X_i` in double precision, which a start needs to resolve their weak directions.
    pub fn widened(&self) -> Vec<DMatrix<f64>> {
        self.each.iter().map(|view| converted(&view.samples)).collect()
    }

    pub fn features(&self) -> usize {
        self.pooled.nrows()
    }

    pub fn count(&self) -> usize {
        self.row_space.nrows()
    }

    fn pooled(&self) -> Operand<'_, T> {
        if self.pooled.is_square() { lower_triangle(&self.pooled) } else { (&self.pooled).into() }
    }

    /// `Q'X'P`: the transposed scores of all samples, in the coordinates of `Q`.
    pub fn project(&self, projection: &DMatrix<T>) -> Result<DMatrix<T>, Error> {
        product(transposed(self.pooled()), projection)
    }

    /// `X Q W`: the sums of the samples under weights that are in the coordinates of `Q`.
    pub fn combine(&self, weights: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
        product(self.pooled(), weights)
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
    /// Replaces a `projection` `R` by `P = (X_i X_i' + I)^-1 (X_i W' + R)`, and `W`, which is this
    /// view's part of `scores`, by `P'X_i`. It adds a correction to `R`, so its rounding is in
    /// proportion to `W - R'X_i`.
    pub fn reconcile(
        &self,
        mut projection: DMatrixViewMut<'_, T>,
        scores: &mut DMatrix<T>,
    ) -> Result<(), Error> {
        let mut own = scores.columns_range_mut(self.columns.clone());
        let mut unmet = join_columns(&[own.as_view()])?;
        add_product(&mut unmet, -T::one(), transposed(projection.as_view()), &self.samples)?;
        if self.samples.ncols() > self.samples.nrows() {
            let gradient = product(&self.samples, transposed(&unmet))?;
            add_product(projection.columns_range_mut(..), T::one(), &self.inverse, &gradient)?;
            return product_into(own, transposed(projection.as_view()), &self.samples);
        }
        let remaining = product(&unmet, &self.inverse)?;
        own -= &remaining;
        add_product(projection, T::one(), &self.samples, transposed(&remaining))
    }
}
