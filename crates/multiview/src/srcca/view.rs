use lowrank_core::{Error, Observer, Report};
use lowrank_linalg::{Svd, centred, column_mean, frobenius_norm, l2_norm, leading_svd, product};
use nalgebra::{DMatrix, DVector};
use rpca::Pcp;

/// The low-rank part of the images or of their mirrors, as `basis * coordinates`.
pub(super) struct View {
    pub basis: DMatrix<f64>,
    pub coordinates: DMatrix<f64>,
    pub report: Option<Report>,
}

/// What is this many times as large as the low-rank part is a gross error.
const GROSS: f64 = 1e3;
/// Variation below this share of the whole is not whitened. It is robust PCA's tolerance, and about
/// the rounding of single precision.
const WEAKEST: f64 = 1e-7;

impl View {
    /// `weight` is a multiple of the usual one. Without it, nothing is removed.
    pub fn cleaned(
        samples: &DMatrix<f64>,
        weight: Option<f64>,
        observer: &mut dyn Observer,
    ) -> Result<Self, Error> {
        let (factors, report) = match weight {
            None => (leading_svd(samples, usize::MAX)?, None),
            Some(weight) => {
                let weight = Some(weight * Pcp::usual_weight(samples.shape()));
                let parts =
                    Pcp { weight, ..Pcp::default() }.run(samples, None, observer)?.converged()?;
                (parts.factors().clone(), Some(*parts.report()))
            }
        };
        if factors.values.is_empty() {
            return Err(Error::LowRank { rank: 0, samples: samples.ncols(), needed: 1 });
        }
        Ok(Self { coordinates: factors.coordinates(), basis: factors.left, report })
    }

    /// What to subtract from a sample: the `mean` of the samples. If a gross error has carried that
    /// so far off that the difference would lose its digits, it is the mean of the low-rank part.
    pub fn origin(&self, mean: DVector<f64>) -> Result<DVector<f64>, Error> {
        if l2_norm(mean.as_slice()) <= GROSS * frobenius_norm(&self.coordinates) {
            return Ok(mean);
        }
        column_mean(product(&self.basis, &self.coordinates)?)
    }

    /// The leading principal directions of some of the `coordinates`.
    pub fn principal(&self, coordinates: &DMatrix<f64>, dims: usize) -> Result<Principal, Error> {
        let (rank, samples) = coordinates.shape();
        let centred = centred(coordinates, &column_mean(coordinates)?)?;
        let Svd { left, values, .. } = leading_svd(&centred, dims.min(samples - 1))?;
        let (whole, varying) = (frobenius_norm(coordinates), frobenius_norm(&centred));
        // Robust PCA errs in proportion to a common offset too. The SVD alone errs far less.
        let floor = WEAKEST * if self.report.is_some() { whole } else { varying.max(1e-5 * whole) };
        let kept = values.iter().take_while(|&&value| value > floor).count();
        if kept == 0 {
            return Err(Error::NoVariance(0));
        }
        let root_of_freedom = ((samples - 1) as f64).sqrt();
        Ok(Principal {
            directions: left.resize_horizontally(kept, 0.0),
            deviations: values.iter().take(kept).map(|value| value / root_of_freedom).collect(),
            mean_deviation: varying / root_of_freedom / (rank as f64).sqrt(),
        })
    }
}

/// The leading principal directions of a view's coordinates.
pub(super) struct Principal {
    pub directions: DMatrix<f64>,
    deviations: Vec<f64>,
    /// The root of the mean variance over all coordinates: the ridge's unit, as in [`cca::Cca`].
    mean_deviation: f64,
}

impl Principal {
    /// For each direction, one over the root of its variance plus the ridge.
    pub fn gains(&self, ridge: f64) -> Vec<f64> {
        let gain = |deviation: &f64| deviation.hypot(ridge.sqrt() * self.mean_deviation).recip();
        self.deviations.iter().map(gain).collect()
    }
}
