//! Solvers for the samples that the fast ones cannot certify.
//!
//! They work in `f64`, on atoms and samples of unit norm. They use the true residual and a QR
//! decomposition, so no condition number is squared. They are tens of times slower.

mod basis;
mod design;
mod joint;
mod pursuit;
mod scaled;
mod signs;

pub(super) use self::joint::fit_row_norms;
pub(super) use self::pursuit::pursue;
pub(super) use self::scaled::{Careful, Scaled, UnitAtoms};
pub(super) use self::signs::search_signs;

/// The rounding error of a product of vectors of unit norm.
const ROUNDOFF: f64 = 64.0 * f64::EPSILON;
/// A search with more steps than this for each atom is going round in circles.
const MOST_STEPS: usize = 64;
