use std::collections::BTreeMap;

use lowrank_core::{Input, Real, check};
use lowrank_linalg::{
    add_scaled, centred, column_mean, eigh, frobenius_norm, leading_svd, product, scale_columns,
    transposed, unit_columns,
};
use nalgebra::DMatrix;

use crate::{Error, Projection};

/// Directions that keep neighbours together less than this are dropped.
const WEAKEST: f64 = 1e-3;
/// The samples whose distances are held at once.
const BLOCK: usize = 256;

/// Locality preserving projections (He and Niyogi, 2003): the unit directions `w` with
/// `X W X' w = b X D X' w`, largest `b` first.
///
/// `W` links each sample to its nearest others by a heat kernel, as wide as the mean distance.
/// `D` holds its row sums.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lpp {
    /// The most directions to keep.
    pub dims: usize,
    /// The most principal directions to search in. Keep it well under the number of samples.
    pub principal: usize,
    /// The links from each sample.
    pub neighbours: usize,
}

impl Default for Lpp {
    fn default() -> Self {
        Self { dims: 30, principal: 100, neighbours: 5 }
    }
}

impl Lpp {
    /// Fits samples that are columns.
    pub fn fit<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
    ) -> Result<Projection<T>, Error> {
        let samples = samples.into();
        let samples = samples.view();
        check::data("the samples", samples)?;
        check::count("the number of dimensions", self.dims.min(self.principal))?;
        check::count("the number of neighbours", self.neighbours)?;
        let mean = column_mean(samples)?;
        let mut centred = centred(samples, &mean)?;
        match frobenius_norm(&centred) {
            norm if norm > T::zero() => centred /= norm,
            _ => return Err(Error::NoVariance(0)),
        }
        let links = self.links(&centred)?;
        let mut degrees = vec![T::zero(); samples.ncols()];
        links.iter().for_each(|(&(from, _), &weight)| degrees[from] += weight);

        let weighted = scale_columns(centred.clone(), degrees.iter().map(|degree| degree.sqrt()));
        let span = leading_svd(&weighted, self.principal)?;
        let whitening = scale_columns(span.left, span.values.iter().map(|value| value.recip()));
        let white = product(transposed(&whitening), &centred)?;
        let mut linked = DMatrix::zeros(white.nrows(), white.ncols());
        for (&(from, to), &weight) in &links {
            add_scaled(linked.column_mut(from).as_mut_slice(), weight, white.column(to).as_slice());
        }
        let eigen = eigh(&product(&linked, transposed(&white))?)?;
        let kept = eigen.values.iter().take_while(|&&value| value >= T::of(WEAKEST)).count();
        let directions = eigen.vectors.columns(0, kept.clamp(1, self.dims));
        Ok(Projection { mean, basis: unit_columns(product(&whitening, directions)?) })
    }

    /// The entries of `W` that are not zero.
    fn links<T: Real>(&self, samples: &DMatrix<T>) -> Result<BTreeMap<(usize, usize), T>, Error> {
        let count = samples.ncols();
        let squares: Vec<T> = samples.column_iter().map(|sample| sample.norm_squared()).collect();
        let (mut links, mut total) = (BTreeMap::new(), 0.0);
        for first in (0..count).step_by(BLOCK) {
            let block = samples.columns(first, BLOCK.min(count - first));
            for (from, products) in
                (first..).zip(product(transposed(samples), block)?.column_iter())
            {
                let square = |to: usize| squares[from] + squares[to] - products[to] - products[to];
                let others = (0..count).filter(|&to| to != from);
                let mut others: Vec<_> =
                    others.map(|to| (square(to).as_f64().max(0.0), to)).collect();
                total += others.iter().map(|(square, _)| square.sqrt()).sum::<f64>();
                let kept = self.neighbours.min(others.len());
                others.select_nth_unstable_by(kept - 1, |a, b| a.0.total_cmp(&b.0));
                for &(square, to) in &others[..kept] {
                    links.extend([((from, to), square), ((to, from), square)]);
                }
            }
        }
        let width = total / (count as f64).powi(2);
        let heat =
            |(link, square): (_, f64)| (link, T::of((-square / (2.0 * width * width)).exp()));
        Ok(links.into_iter().map(heat).collect())
    }
}
