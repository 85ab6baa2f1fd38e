use lowrank_core::{Error, Real, check, memory, view_name};
use lowrank_linalg::{
    Svd, column_of, largest_entry, leading_svd, scale_columns, svd, unit_columns,
};
use nalgebra::DMatrixView;

use super::{Cslrjsr, Matrix};

/// About the norm of an 8-bit face crop, which is the scale that the paper's weights assume.
const SAMPLE_NORM: f64 = 3000.0;

/// The iteration moves `P` away from the strongest directions, which hold the lighting. With one or
/// two views, this many are room enough, and more let it drift into the noise.
const SPARE_DIRECTIONS: usize = 24;
/// More views bring more kinds of lighting, and get this many directions for each dimension.
const DIRECTIONS_PER_DIM: usize = 3;
/// `P` needs one direction to keep and one to leave.
pub(super) const FEWEST_DIRECTIONS: usize = 2;

/// The views side by side.
pub(super) struct Pooled {
    samples: Matrix,
    /// Each view's number of samples.
    counts: Vec<usize>,
}

impl Pooled {
    pub fn new<T: Real>(views: &[DMatrixView<'_, T>]) -> Result<Self, Error> {
        check::count("the number of views", views.len())?;
        let counts = Vec::from_iter(views.iter().map(DMatrixView::ncols));
        let (features, total): (usize, usize) = (views[0].nrows(), counts.iter().sum());
        // The samples, and the copies that their SVD makes.
        memory::check::<f64>(features.saturating_mul(3 * total))?;
        let mut entries = Vec::with_capacity(features * total);
        for (view, &samples) in views.iter().enumerate() {
            check::data(view_name(view), samples)?;
            check::shape(view_name(view), (features, samples.ncols()), samples.shape())?;
            if largest_entry(samples).is_zero() {
                return Err(Error::NoVariance(view));
            }
            for at in 0..samples.ncols() {
                entries.extend(column_of(samples, at).iter().map(|entry| entry.as_f64()));
            }
        }
        Ok(Self { samples: Matrix::from_vec(features, total, entries), counts })
    }
}

/// The samples in the coordinates of their principal directions, where `X X'` is diagonal.
pub(super) struct Span {
    pub basis: Matrix,
    /// Each view's coordinates.
    pub views: Vec<Matrix>,
    /// The diagonal of `X X'`.
    pub scatter: Vec<f64>,
}

impl Span {
    /// Scales each sample to one norm, and keeps the directions that the `settings` ask for.
    pub fn leading(pooled: Pooled, settings: &Cslrjsr) -> Result<Self, Error> {
        let mut samples = unit_columns(pooled.samples);
        // The iteration is chaotic, so the last bits that a change of units leaves are dropped.
        samples.apply(|entry| *entry = SAMPLE_NORM * f64::from(*entry as f32));
        let wide = settings.dims.saturating_mul(DIRECTIONS_PER_DIM);
        let narrow = settings.dims.saturating_add(SPARE_DIRECTIONS.max(settings.dims.div_ceil(9)));
        let usual = if pooled.counts.len() > 2 { wide } else { narrow.min(wide) };
        let directions = leading_svd(&samples, settings.directions.unwrap_or(usual))?;
        let needed = FEWEST_DIRECTIONS;
        match directions.values.len() {
            rank if rank < needed => Err(Error::LowRank { rank, samples: samples.ncols(), needed }),
            _ => Ok(Self::new(directions, &pooled.counts)),
        }
    }

    /// A rotation of the whole space, which changes nothing but the coordinates.
    pub fn whole(Pooled { samples, counts }: Pooled) -> Result<Self, Error> {
        let padded_width = samples.ncols().max(samples.nrows());
        memory::check::<f64>(samples.nrows().saturating_mul(4 * padded_width))?;
        Ok(Self::new(svd(samples.resize_horizontally(padded_width, 0.0))?, &counts))
    }

    /// The dimensions that this span has room for. `P` leaves at least a tenth of it.
    pub fn dims(&self, settings: &Cslrjsr) -> usize {
        settings.dims.min(self.basis.ncols() * 9 / 10)
    }

    fn new(Svd { left, values, right }: Svd<f64>, counts: &[usize]) -> Self {
        let coordinates = scale_columns(right, values.iter().copied());
        let mut end = 0;
        let views = counts.iter().map(|count| {
            end += count;
            coordinates.rows_range(end - count..end).transpose()
        });
        let scatter = values.iter().map(|value| value * value).collect();
        Self { basis: left, views: views.collect(), scatter }
    }
}
