use lowrank_linalg::{Svd, join_columns, leading_svd, scale_columns, svd, unit_columns};
use nalgebra::DMatrixView;

use super::{Cslrjsr, Matrix};
use lowrank_core::Error;

/// About the length of an 8-bit face crop, which is the scale that the paper's weights assume.
const SAMPLE_LENGTH: f64 = 3000.0;

/// A small set gets one dimension for so many of its rank.
const RANK_PER_DIM: usize = 3;

/// The samples in the coordinates of their principal directions, where `X X'` is diagonal.
pub(super) struct Span {
    pub basis: Matrix,
    /// Each view's coordinates.
    pub views: Vec<Matrix>,
    /// The diagonal of `X X'`.
    pub scatter: Vec<f64>,
}

impl Span {
    /// Scales each sample to one length, and keeps the directions that the `settings` ask for.
    pub fn leading(views: &[DMatrixView<'_, f64>], settings: &Cslrjsr) -> Result<Self, Error> {
        let mut samples = unit_columns(join_columns(views)?);
        // The iteration is chaotic, so the last bits that a change of units leaves are dropped.
        samples.apply(|entry| *entry = SAMPLE_LENGTH * f64::from(*entry as f32));
        let directions =
            leading_svd(&samples, settings.dims.saturating_mul(settings.directions_per_dim))?;
        let needed = RANK_PER_DIM.min(settings.directions_per_dim);
        match directions.values.len() {
            rank if rank < needed => Err(Error::LowRank { rank, samples: samples.ncols(), needed }),
            _ => Ok(Self::new(directions, views)),
        }
    }

    /// A rotation of the whole space, which changes nothing but the coordinates.
    pub fn whole(views: &[DMatrixView<'_, f64>]) -> Result<Self, Error> {
        let samples = join_columns(views)?;
        let padded_width = samples.ncols().max(samples.nrows());
        Ok(Self::new(svd(&samples.resize_horizontally(padded_width, 0.0))?, views))
    }

    /// The dimensions that this span has room for.
    pub fn dims(&self, settings: &Cslrjsr) -> usize {
        settings.dims.min(self.basis.ncols() / RANK_PER_DIM.min(settings.directions_per_dim))
    }

    fn new(Svd { left, values, right }: Svd<f64>, views: &[DMatrixView<'_, f64>]) -> Self {
        let coordinates = scale_columns(right, values.iter().copied());
        let mut end = 0;
        let views = views.iter().map(|view| {
            end += view.ncols();
            coordinates.rows_range(end - view.ncols()..end).transpose()
        });
        let scatter = values.iter().map(|value| value * value).collect();
        Self { basis: left, views: views.collect(), scatter }
    }
}
