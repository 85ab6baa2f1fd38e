use lowrank_core::{Error, Observer, Report};
use lowrank_linalg::{Svd, centred, column_mean, leading_svd};
use nalgebra::DMatrix;
use rpca::Pcp;

/// The low-rank part of the images or of their mirrors, as `basis * coordinates`.
pub(super) struct View {
    pub basis: DMatrix<f64>,
    pub coordinates: DMatrix<f64>,
    pub report: Option<Report>,
}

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
}

/// The leading principal directions of a view's coordinates.
pub(super) struct Principal {
    pub directions: DMatrix<f64>,
    variances: Vec<f64>,
    /// Over all coordinates: the ridge's unit, as in [`cca::Cca`].
    mean_variance: f64,
}

impl Principal {
    pub fn of(coordinates: &DMatrix<f64>, dims: usize) -> Result<Self, Error> {
        let (rank, samples) = coordinates.shape();
        let centred = centred(coordinates, &column_mean(coordinates)?)?;
        let Svd { left, values, .. } = leading_svd(&centred, dims.min(samples - 1))?;
        // What varies no more than robust PCA's tolerance is its error, and must not be whitened.
        let floor = 1e-7 * coordinates.norm();
        let kept = values.iter().take_while(|&&value| value > floor).count();
        if kept == 0 {
            return Err(Error::NoVariance(0));
        }
        let freedom = (samples - 1) as f64;
        Ok(Self {
            directions: left.resize_horizontally(kept, 0.0),
            variances: values.iter().take(kept).map(|value| value * value / freedom).collect(),
            mean_variance: centred.norm_squared() / freedom / rank as f64,
        })
    }

    /// For each direction, one over the root of its variance plus the ridge.
    pub fn gains(&self, ridge: f64) -> Vec<f64> {
        let gain = |variance: &f64| (variance + ridge * self.mean_variance).sqrt().recip();
        self.variances.iter().map(gain).collect()
    }
}
