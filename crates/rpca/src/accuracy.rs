//! What a residual is measured against.

use lowrank_core::Real;
use lowrank_linalg::l2_norm;

/// An objective within this share of the optimum is right.
pub(crate) const RELATIVE_GAP: f64 = 1e-3;

/// The norm that a `tolerance` is relative to, given the singular `values` of `L`.
///
/// It is the norm of `L`, which outliers cannot inflate, but at most ten times the norm without
/// the first value, which a common offset cannot. It never asks for more than `T` can resolve.
pub(crate) fn reference_norm<T: Real>(values: &[f64], tolerance: f64) -> f64 {
    let (whole, rest) = (l2_norm(values), l2_norm(values.get(1..).unwrap_or_default()));
    let resolved = 16.0 * T::EPSILON.as_f64() * whole / tolerance;
    whole.min(10.0 * rest).max(resolved)
}

/// `size / reference`, where nothing is no share of anything.
pub(crate) fn relative(size: f64, reference: f64) -> f64 {
    if size <= 0.0 { 0.0 } else { size / reference }
}
