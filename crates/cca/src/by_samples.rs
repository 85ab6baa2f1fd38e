//! Whitening from a view's samples: maps `W` with `W' (C + ridge I) W = I` for its covariance `C`.

use lowrank_core::{Error, Real};
use lowrank_linalg::{
    ShortGram, Svd, numerical_svd, product, scale_columns, scale_rows, transposed,
};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::components::{Whitened, paired, reliable_share};
use crate::views::{centred, unit_scales};

/// A view whitened from its samples, which suits any shape and rank.
pub(crate) struct FromSamples<T: Real> {
    /// `W'X` over the root of the samples less one, transposed: a row for each sample.
    pub scores: DMatrix<T>,
    /// `W` is `long * short`. For a wide view that product would cost more than all else.
    long: DMatrix<T>,
    short: DMatrix<T>,
}

impl<T: Real> FromSamples<T> {
    pub fn new(
        index: usize,
        view: DMatrixView<'_, T>,
        mean: &DVector<T>,
        relative_ridge: T,
        standardise: bool,
    ) -> Result<Self, Error> {
        let samples = view.ncols();
        let centred: DMatrix<T> = centred(view, mean)?;
        // Without a ridge the units do not matter, so they must not decide the rank.
        let scales = unit_scales(&centred, standardise || relative_ridge.is_zero(), index)?;
        let scaled = scale_rows(centred, &scales);

        let root = T::of((samples - 1) as f64).sqrt();
        let damp = |value: &T| (*value * *value + relative_ridge).sqrt().recip();
        let (long, short, values, right) = match wide_spectrum(&scaled, relative_ridge)? {
            Some((values, right)) => {
                let factors = values.iter().map(|value| root * damp(value) / *value);
                (scaled, scale_columns(right.clone(), factors), values, right)
            }
            None => {
                let Svd { left, values, right } = numerical_svd(&scaled)?;
                let short = DMatrix::from_diagonal(&values.map(|value| root * damp(&value)));
                (left, short, values.as_slice().into(), right)
            }
        };
        let scores = scale_columns(right, values.iter().map(|value| *value * damp(value)));
        Ok(Self { scores, long: scale_rows(long, &scales), short })
    }
}

/// The singular values and right vectors of a wide view, by its Gram matrix. That is trusted if
/// the only value that it loses is the one that centring made zero.
#[allow(clippy::type_complexity, reason = "a pair, used once")]
fn wide_spectrum<T: Real>(
    view: &DMatrix<T>,
    relative_ridge: T,
) -> Result<Option<(Vec<T>, DMatrix<T>)>, Error> {
    if view.nrows() < view.ncols() {
        return Ok(None);
    }
    let spectrum = ShortGram::new(view.as_view())?.estimate()?;
    let values = &spectrum.values()[..view.ncols() - 1];
    let (largest, least) = (values[0].powi(2), values[values.len() - 1].powi(2));
    let is_sound = least > largest * T::EPSILON * T::of(1e4)
        && least + relative_ridge > largest * T::of(reliable_share(T::EPSILON.as_f64()));
    Ok(is_sound.then(|| (values.into(), spectrum.leading_vectors(values.len()))))
}

impl<T: Real> Whitened<T> for Vec<FromSamples<T>> {
    fn ranks(&self) -> Vec<usize> {
        self.iter().map(|view| view.scores.ncols()).collect()
    }

    fn cross(&self, first: usize, second: usize) -> Result<DMatrix<T>, Error> {
        product(transposed(&self[first].scores), &self[second].scores)
    }

    fn weights(&self, view: usize, directions: &DMatrix<T>) -> Result<(DMatrix<T>, Vec<T>), Error> {
        let FromSamples { scores, long, short } = &self[view];
        let scores = product(scores, directions)?;
        Ok((product(long, &product(short, directions)?)?, paired(&scores, &scores)))
    }
}
