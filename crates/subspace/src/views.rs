//! What the methods for several views share: the factored samples.

use std::ops::Range;

use lowrank_core::{Input, Real, check};
use lowrank_linalg::{
    Error, Svd, gram, join_columns, leading_svd, product, product_into, scale_rows, solve_shifted,
    transposed,
};
use nalgebra::{DMatrix, DMatrixView};

/// The views `X_i`, and `X = U S Q'` of them side by side.
pub(crate) struct Views<'a, T: Real> {
    pub each: Vec<View<'a, T>>,
    pub pooled: Svd<T>,
}

pub(crate) struct View<'a, T: Real> {
    pub samples: DMatrixView<'a, T>,
    /// Its place in `X`.
    pub columns: Range<usize>,
    /// The inverse of the Gram matrix of its short side, plus `I`.
    inverse: DMatrix<T>,
}

pub(crate) fn checked<'a, T: Real>(
    views: &'a [Input<'_, T>],
) -> Result<Vec<DMatrixView<'a, T>>, Error> {
    let views = Input::views(views);
    check::count("the number of views", views.len())?;
    views.iter().try_for_each(|&view| check::data("a view", view))?;
    Ok(views)
}

impl<'a, T: Real> Views<'a, T> {
    pub fn new(views: &'a [Input<'_, T>]) -> Result<Self, Error> {
        let views = checked(views)?;
        // These are made once, and in double precision whatever the rounds use.
        let Svd { left, values, right } =
            leading_svd(&join_columns(&views)?.map(T::as_f64), usize::MAX)?;
        check::count("the rank of the samples", values.len())?;
        let pooled =
            Svd { left: left.map(T::of), values: values.map(T::of), right: right.map(T::of) };
        let mut end = 0;
        let view = |samples: DMatrixView<'a, T>| {
            end += samples.ncols();
            let exact = samples.map(T::as_f64);
            let short = if is_wide(samples) { gram(transposed(&exact)) } else { gram(&exact) };
            let identity = DMatrix::identity(short.nrows(), short.nrows());
            let inverse = solve_shifted(short, 1.0, &identity)?.map(T::of);
            Ok(View { samples, columns: end - samples.ncols()..end, inverse })
        };
        Ok(Self { each: views.into_iter().map(view).collect::<Result<_, Error>>()?, pooled })
    }

    pub fn length(&self) -> usize {
        self.pooled.left.nrows()
    }

    pub fn count(&self) -> usize {
        self.pooled.right.nrows()
    }

    /// `Q'X'P = S U'P`: the transposed features of all samples, in the coordinates of `Q`.
    pub fn features(&self, projection: &DMatrix<T>) -> Result<DMatrix<T>, Error> {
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
            product_into(
                out.columns_range_mut(view.columns.clone()),
                transposed(own(at)),
                view.samples,
            )?;
        }
        Ok(out)
    }
}

impl<T: Real> View<'_, T> {
    /// `(X_i X_i' + I)^-1 (X_i W_i' + R)`, where `W_i` is this view's part of `features`.
    pub fn solve(
        &self,
        features: &DMatrix<T>,
        rest: DMatrixView<'_, T>,
    ) -> Result<DMatrix<T>, Error> {
        let own = features.columns_range(self.columns.clone());
        if is_wide(self.samples) {
            return product(&self.inverse, &(product(self.samples, transposed(own))? + rest));
        }
        let unmet = own - product(transposed(rest), self.samples)?;
        Ok(product(self.samples, &product(&self.inverse, transposed(&unmet))?)? + rest)
    }
}

/// From here on, the square of a sample's length is the cheaper way.
fn is_wide<T: Real>(samples: DMatrixView<'_, T>) -> bool {
    3 * samples.ncols() >= 2 * samples.nrows()
}
