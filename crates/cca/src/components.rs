//! The directions that correlate most, once the views are white.

use lowrank_core::{Real, check};
use lowrank_linalg::{
    Projection, ShortGram, column_of, dot, eigh_leading, product, svd, unit_columns,
};
use nalgebra::{DMatrix, DVector};

use crate::significance::Evidence;
use crate::views::pairs;
use crate::{Cca, CcaModel, Error};

/// Squaring is safe while it keeps this share of the working digits.
const DIGITS_KEPT: f64 = 0.65;

/// The least eigenvalue of a Gram matrix, relative to the largest, that can be relied on.
pub(crate) fn reliable_share(epsilon: f64) -> f64 {
    epsilon.powf(1.0 - DIGITS_KEPT)
}

/// Views in coordinates in which each one's covariance plus its ridge is the identity.
pub(crate) trait Whitened<T: Real> {
    /// How many coordinates each view has.
    fn ranks(&self) -> Vec<usize>;

    /// The covariances of one view's coordinates with another's.
    fn cross(&self, first: usize, second: usize) -> Result<DMatrix<T>, Error>;

    /// The weights on a view's features that give these `directions`, and their scores' variances.
    fn weights(&self, view: usize, directions: &DMatrix<T>) -> Result<(DMatrix<T>, Vec<T>), Error>;
}

/// The inner product of each column of `a` with the same column of `b`.
pub(crate) fn paired<T: Real>(a: &DMatrix<T>, b: &DMatrix<T>) -> Vec<T> {
    (0..a.ncols()).map(|at| dot(column_of(a.as_view(), at), column_of(b.as_view(), at))).collect()
}

/// The cosine between each column of `a` and the same column of `b`, or 0 if either is zero.
pub(crate) fn cosines(a: DMatrix<f64>, b: DMatrix<f64>) -> Vec<f64> {
    paired(&unit_columns(a), &unit_columns(b))
}

/// What is asked of whitened views.
pub(crate) struct Problem<'a, T: Real> {
    pub settings: &'a Cca,
    pub samples: usize,
    pub means: Vec<DVector<T>>,
}

impl<T: Real> Problem<'_, T> {
    pub fn solve(self, views: &dyn Whitened<T>) -> Result<CcaModel<T>, Error> {
        let ranks = views.ranks();
        let count = self.count(&ranks)?;
        let crosses = pairs(ranks.len())
            .map(|(first, second)| Ok(((first, second), views.cross(first, second)?)));
        let crosses = crosses.collect::<Result<Vec<_>, Error>>()?;
        let (directions, values) = match &crosses[..] {
            [(_, cross)] => of_two(cross, count)?,
            _ => of_many(&crosses, &ranks, count)?,
        };
        let sides = directions.iter().enumerate().map(|(view, own)| views.weights(view, own));
        let (weights, variances): (Vec<_>, Vec<_>) = sides.collect::<Result<_, _>>()?;

        let mut correlations = vec![T::zero(); count];
        for &((first, second), ref cross) in &crosses {
            let covariances = match crosses.len() {
                1 => values.clone(),
                _ => paired(&directions[first], &product(cross, &directions[second])?),
            };
            for (at, sum) in correlations.iter_mut().enumerate() {
                let spread =
                    (variances[first][at] * variances[second][at]).sqrt().max(T::MIN_POSITIVE);
                *sum += (covariances[at] / spread).min(T::one()) / T::of(crosses.len() as f64);
            }
        }
        let evidence = (self.settings.ridge == 0.0 && ranks.len() == 2).then(|| Evidence {
            correlations: values.iter().map(|value| value.as_f64()).collect(),
            ranks: [ranks[0], ranks[1]],
            samples: self.samples,
        });
        let maps =
            self.means.into_iter().zip(weights).map(|(mean, basis)| Projection { mean, basis });
        let model = CcaModel::signed(maps.collect(), correlations, values[..count].into())?;
        Ok(CcaModel { evidence, ..model })
    }

    fn count(&self, ranks: &[usize]) -> Result<usize, Error> {
        if let Some(view) = ranks.iter().position(|&rank| rank == 0) {
            return Err(Error::NoVariance(view));
        }
        let mut sorted = ranks.to_vec();
        sorted.sort_unstable();
        // Centred samples have one dimension fewer, and two subspaces too large for it must meet.
        let largest = (sorted[sorted.len() - 2], sorted[sorted.len() - 1]);
        if self.settings.ridge == 0.0 && largest.0 + largest.1 >= self.samples {
            return Err(Error::NeedsRidge { ranks: largest, samples: self.samples });
        }
        let (asked, available) = (self.settings.components.unwrap_or(sorted[0]), sorted[0]);
        check::count("the number of components", asked)?;
        if asked > available {
            Err(Error::TooManyComponents { asked, available })
        } else {
            Ok(asked)
        }
    }
}

/// Each view's directions, and the objectives: at least as many, largest first.
type Directions<T> = (Vec<DMatrix<T>>, Vec<T>);

/// The singular vectors of the cross-covariance.
pub(crate) fn of_two<T: Real>(cross: &DMatrix<T>, count: usize) -> Result<Directions<T>, Error> {
    let quick = ShortGram::new(cross.as_view())?.estimate()?;
    let (leading, values) =
        if quick.values()[count - 1] > quick.values()[0] * T::EPSILON.powf(T::of(0.15)) {
            (quick.to_svd(count)?, quick.values().to_vec())
        } else {
            let exact = svd(cross)?;
            let values = exact.values.as_slice().to_vec();
            (exact.truncated(count), values)
        };
    Ok((vec![leading.left, leading.right], values))
}

/// A pair of views, with their cross-covariance.
pub(crate) type Cross<T> = ((usize, usize), DMatrix<T>);

/// The eigenvectors of all the cross-covariances, with zeros where a view meets itself.
pub(crate) fn of_many<T: Real>(
    crosses: &[Cross<T>],
    ranks: &[usize],
    count: usize,
) -> Result<Directions<T>, Error> {
    let start = |view: usize| ranks[..view].iter().sum();
    let mut joint = DMatrix::zeros(start(ranks.len()), start(ranks.len()));
    for ((first, second), cross) in crosses {
        joint.view_mut((start(*first), start(*second)), cross.shape()).copy_from(cross);
    }
    joint.fill_lower_triangle_with_upper_triangle();
    let (eigen, views) = (eigh_leading(&joint, |_| count)?, T::of(ranks.len() as f64));
    let own =
        |view: usize| eigen.vectors.view((start(view), 0), (ranks[view], count)) * views.sqrt();
    let values = eigen.values.iter().map(|&value| value / (views - T::one()));
    Ok(((0..ranks.len()).map(own).collect(), values.collect()))
}
