//! The first projection: the principal directions of `S = blockdiag(X_i)`.
//!
//! `S` is large, but its scatter is that of its blocks less a term of rank one for the mean `m`. So a
//! direction of variance `v` is a multiple of `(S S' - v I)^-1 m`. Among a view's weak directions
//! that is very nearly a polynomial in `S S'` times `m`, and a few vectors stand in for them all.

use lowrank_core::Error;
use lowrank_linalg::{Svd, join_columns, leading_svd, product, qr, transposed};
use nalgebra::DMatrix;

use crate::Pca;
use crate::views::block_diagonal;

type Matrix = DMatrix<f64>;

/// A weak direction has at most half of `v`, so each term cuts the polynomial's error by 5.8.
const TERMS: usize = 24;

pub(super) fn principal_directions(views: &[Matrix], dims: usize) -> Result<Matrix, Error> {
    let factors: Vec<_> =
        views.iter().map(|view| leading_svd(view, usize::MAX)).collect::<Result<_, _>>()?;
    let mut values = Vec::from_iter(factors.iter().flat_map(|view| view.values.iter().copied()));
    values.sort_by(|a, b| b.total_cmp(a));
    // Centring lowers each value by no more than to the next.
    let weak = values.get(dims).map_or(0.0, |value| value / 2f64.sqrt());
    let bases: Vec<_> = factors.iter().map(|view| basis(view, weak)).collect::<Result<_, _>>()?;

    let reduce = |(basis, view)| product(transposed(basis), view);
    let reduced: Vec<_> = bases.iter().zip(views).map(reduce).collect::<Result<_, _>>()?;
    let whole = |blocks: &[Matrix]| block_diagonal(&Vec::from_iter(blocks.iter().map(Into::into)));
    product(&whole(&bases)?, &Pca { dims }.fit(whole(&reduced)?)?.basis)
}

/// A view's directions with values above `weak`, and the Chebyshev polynomials' among the others.
fn basis(Svd { left, values, right }: &Svd<f64>, weak: f64) -> Result<Matrix, Error> {
    let strong = values.iter().take_while(|&&value| value > weak).count();
    if values.len() <= strong + TERMS {
        return Ok(left.clone());
    }
    let sums = right.row_sum();
    let polynomials = Matrix::from_fn(values.len() - strong, TERMS, |at, degree| {
        let value = values[strong + at];
        value * sums[strong + at] * (2.0 * degree as f64 * (value / weak).acos()).cos()
    });
    let others = product(left.columns_range(strong..), &qr(&polynomials)?.q)?;
    join_columns(&[left.columns(0, strong), others.as_view()])
}
