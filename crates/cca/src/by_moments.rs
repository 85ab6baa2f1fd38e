//! Whitening from a view's covariance `C`: maps `W` with `W' (C + ridge I) W = I`.
//!
//! The maps act on standardised features. A ridge is a multiple of each feature's variance or,
//! unless `standardise` is set, of the view's mean variance. `epsilon` is that of the samples' precision.

use lowrank_core::Error;
use lowrank_linalg::{
    cholesky, eigh, invert_lower, product, scale_columns, scale_rows, transposed,
};
use nalgebra::DMatrix;

use crate::components::{Problem, Whitened, paired, reliable_share};
use crate::summary::{Summary, scale_both_sides};
use crate::{Cca, CcaModel};

/// CCA of views that have these whitening `maps`.
pub(crate) fn solve(
    settings: &Cca,
    summary: &Summary,
    maps: Vec<DMatrix<f64>>,
) -> Result<CcaModel<f64>, Error> {
    let problem = Problem { settings, samples: summary.samples, means: summary.means.clone() };
    problem.solve(&ByMoments { summary, maps })
}

struct ByMoments<'a> {
    summary: &'a Summary,
    maps: Vec<DMatrix<f64>>,
}

impl Whitened<f64> for ByMoments<'_> {
    fn ranks(&self) -> Vec<usize> {
        self.maps.iter().map(DMatrix::ncols).collect()
    }

    fn cross(&self, first: usize, second: usize) -> Result<DMatrix<f64>, Error> {
        let right = product(self.summary.correlations(first, second), &self.maps[second])?;
        product(transposed(&self.maps[first]), &right)
    }

    fn weights(
        &self,
        view: usize,
        directions: &DMatrix<f64>,
    ) -> Result<(DMatrix<f64>, Vec<f64>), Error> {
        let weights = product(&self.maps[view], directions)?;
        let variances =
            paired(&weights, &product(self.summary.correlations(view, view), &weights)?);
        Ok((self.summary.unstandardised(view, weights), variances))
    }
}

/// `C + ridge I` scaled to a unit diagonal, so that the features' units do not count towards its
/// condition number.
pub(crate) struct Ridged {
    matrix: DMatrix<f64>,
    /// Each feature's deviation, as a share of what it is with the ridge.
    shares: Vec<f64>,
}

impl Ridged {
    pub fn new(
        summary: &Summary,
        view: usize,
        ridge: f64,
        standardise: bool,
    ) -> Result<Self, Error> {
        let share = |own: &f64| if ridge == 0.0 { 1.0 } else { own / own.hypot(ridge.sqrt()) };
        let shares =
            Vec::from_iter(summary.relative_deviations(view, standardise)?.iter().map(share));
        let mut matrix = scale_both_sides(summary.correlations(view, view).into_owned(), &shares);
        matrix.fill_diagonal(1.0);
        Ok(Self { matrix, shares })
    }

    /// `None` if the matrix is too near singular to trust.
    pub fn reliable_whitening(&self, epsilon: f64) -> Result<Option<DMatrix<f64>>, Error> {
        let eigen = eigh(&self.matrix)?;
        let is_sound = eigen.values.min() > eigen.values[0] * reliable_share(epsilon);
        let map = scale_columns(eigen.vectors, eigen.values.iter().map(|v| v.sqrt().recip()));
        Ok(is_sound.then(|| scale_rows(map, &self.shares)))
    }

    /// The quicker way, for a ridge that is known to outweigh rounding.
    pub fn triangular_whitening(&self) -> Result<DMatrix<f64>, Error> {
        Ok(scale_rows(invert_lower(&cholesky(&self.matrix)?)?.transpose(), &self.shares))
    }
}

/// The directions along which a view varies by more than rounding, which are uncorrelated.
pub(crate) struct Axes {
    pub directions: DMatrix<f64>,
    variances: Vec<f64>,
}

impl Axes {
    pub fn new(
        summary: &Summary,
        view: usize,
        standardise: bool,
        epsilon: f64,
    ) -> Result<Self, Error> {
        let correlations = summary.correlations(view, view);
        let scales = summary.relative_deviations(view, standardise)?;
        let eigen = eigh(scale_both_sides(correlations.into_owned(), &scales))?;
        // The rounding of the covariance, and that of the samples themselves.
        let order = scales.len() as f64;
        let noise = f64::EPSILON * (32.0 + order) + (epsilon * (16.0 + 4.0 * order.sqrt())).powi(2);
        let is_real = |&variance: &f64| variance > noise * eigen.values[0];
        let variances = Vec::from_iter(eigen.values.iter().copied().take_while(is_real));
        let directions = eigen.vectors.resize_horizontally(variances.len(), 0.0);
        Ok(Self { directions: scale_rows(directions, &scales), variances })
    }

    /// What each direction is multiplied by in the whitening map.
    pub fn scales(&self, ridge: f64) -> Vec<f64> {
        self.variances.iter().map(|variance| (variance + ridge).sqrt().recip()).collect()
    }

    pub fn whitening(self, ridge: f64) -> DMatrix<f64> {
        let scales = self.scales(ridge);
        scale_columns(self.directions, scales)
    }
}
