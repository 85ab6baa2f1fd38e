use std::collections::BTreeMap;

use lowrank_core::{Input, Observer, Real, Run, check, memory};
use lowrank_linalg::{
    add_scaled, centred, column_of, converted, dot, eigh, magnitude, product, scale_columns,
    transposed, unit_columns,
};
use nalgebra::{DMatrix, DVector};

use crate::axes::{checked_mean, whitening};
use crate::closed_form::{Solved, one_round};
use crate::{Error, Projection};

type Matrix = DMatrix<f64>;

/// Directions that keep neighbours together less than this are dropped.
const WEAKEST: f64 = 1e-3;
/// The samples whose distances are held at once.
const BLOCK: usize = 256;
/// A squared distance below this share of the squared norms has lost too many digits to them.
const CANCELLED: f64 = 1e-6;

/// Locality preserving projections (He and Niyogi, 2003): the unit directions `w` with
/// `X W X' w = b X D X' w`, largest `b` first.
///
/// `W` links each sample to its nearest others by a heat kernel, as wide as the mean distance.
/// `D` holds its row sums. It accepts `f32` and `f64`, and works in `f64` for both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "laplacianfaces")]
pub struct Lpp {
    /// p, the most directions to keep.
    #[doc(alias = "n_components")]
    pub dims: usize,
    /// The most principal directions to search in. Keep it well under the number of samples.
    pub principal: usize,
    /// k, the links from each sample.
    #[doc(alias = "n_neighbors")]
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
        Ok(self.solve(converted(samples))?.0.cast())
    }

    /// Like [`fit`](Self::fit), with a report of one round. Its objective is the sum of the `b`,
    /// negated.
    pub fn run<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        observer: impl Observer,
    ) -> Result<Run<Projection<T>>, Error> {
        Ok(one_round(self.solve(converted(samples)), observer)?.map(|found| found.cast()))
    }

    fn solve(&self, samples: Matrix) -> Solved<Projection<f64>> {
        let mean = checked_mean(samples.as_view())?;
        check::count("the number of dimensions", self.dims.min(self.principal))?;
        check::count("the number of neighbours", self.neighbours)?;
        let count = samples.ncols();
        memory::check::<f64>(count.saturating_mul(2 * samples.nrows() + BLOCK))?;
        // Each link is held twice, with its two ends.
        memory::check::<f64>(count.saturating_mul(6 * self.neighbours.min(count)))?;
        let mut centred = centred(&samples, &mean)?;
        if centred.iter().all(|&entry| entry == 0.0) {
            return Err(Error::NoVariance(0));
        }
        let unit = magnitude(centred.as_view());
        centred /= unit;
        let links = self.links(&(samples / unit), &centred)?;
        let mut degrees = vec![0.0; count];
        links.iter().for_each(|(&(from, _), &weight)| degrees[from] += weight);

        let weighted = scale_columns(centred.clone(), degrees.into_iter().map(f64::sqrt));
        let whitening = whitening(weighted.as_view(), &DVector::zeros(mean.len()), self.principal)?;
        let white = product(transposed(&whitening), &centred)?;
        let mut linked = Matrix::zeros(white.nrows(), count);
        for (&(from, to), &weight) in &links {
            add_scaled(linked.column_mut(from).as_mut_slice(), weight, white.column(to).as_slice());
        }
        let eigen = eigh(product(&linked, transposed(&white))?)?;
        let values = eigen.values.as_slice();
        let kept = values.iter().take_while(|&&value| value >= WEAKEST).count().clamp(1, self.dims);
        let basis = unit_columns(product(&whitening, eigen.vectors.columns(0, kept))?);
        Ok((Projection { mean, basis }, -values[..kept].iter().sum::<f64>()))
    }

    /// The entries of `W` that are not zero.
    fn links(
        &self,
        samples: &Matrix,
        centred: &Matrix,
    ) -> Result<BTreeMap<(usize, usize), f64>, Error> {
        let (count, sample) = (samples.ncols(), |at| column_of(samples.as_view(), at));
        let squares = Vec::from_iter(centred.as_slice().chunks(samples.nrows()).map(|x| dot(x, x)));
        let (mut links, mut total) = (BTreeMap::new(), 0.0);
        for first in (0..count).step_by(BLOCK) {
            let block = centred.columns(first, BLOCK.min(count - first));
            let products = product(transposed(centred), block)?;
            for (from, products) in (first..).zip(products.as_slice().chunks(count)) {
                let square = |to: usize| {
                    let both = squares[from] + squares[to];
                    match both - 2.0 * products[to] {
                        square if square > CANCELLED * both => square,
                        _ => {
                            sample(from).iter().zip(sample(to)).map(|(a, b)| (a - b).powi(2)).sum()
                        }
                    }
                };
                let others = (0..count).filter(|&to| to != from);
                let mut others = Vec::from_iter(others.map(|to| (square(to), to)));
                total += others.iter().map(|(square, _)| square.sqrt()).sum::<f64>();
                let kept = self.neighbours.min(others.len());
                others.select_nth_unstable_by(kept - 1, |a, b| a.0.total_cmp(&b.0));
                for &(square, to) in &others[..kept] {
                    links.extend([((from, to), square), ((to, from), square)]);
                }
            }
        }
        let width = total / (count as f64).powi(2);
        let heat = |(link, square): (_, f64)| (link, (-square / (2.0 * width * width)).exp());
        Ok(links.into_iter().map(heat).collect())
    }
}
