//! Dictionary learners.

mod alternating;
mod dual;
mod ksvd;
mod moments;
mod online;
mod seeds;
mod sweep;

use lowrank_core::{Real, Report};
use lowrank_linalg::frobenius_norm;
use nalgebra::DMatrix;

pub use self::alternating::{Alternating, Update};
pub use self::online::{Online, Stream};
pub use self::sweep::update_atoms;
use crate::{Coder, Codes};

/// What a learner found.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Learned<T: Real> {
    /// An atom in each column, of norm at most 1.
    pub dictionary: DMatrix<T>,
    /// How often an atom that was unused or a duplicate was replaced by a sample.
    pub reseeded: usize,
    /// A learner runs a fixed number of rounds, and claims no optimum: the problem is not convex.
    /// The residual is the dictionary's relative change in the last round. The objective is the
    /// mean cost of the last samples coded.
    pub report: Report,
}

/// `|X - D A|^2 / 2` plus the coder's penalty, for a mean sample.
fn mean_cost<T: Real>(residual: &DMatrix<T>, codes: &Codes<T>, coder: &dyn Coder<T>) -> f64 {
    let misfit = frobenius_norm(residual).as_f64().powi(2) / 2.0;
    (misfit + coder.penalty(codes)) / residual.ncols() as f64
}

fn relative_change<T: Real>(old: &DMatrix<T>, new: &DMatrix<T>) -> f64 {
    (frobenius_norm(&(new - old)) / frobenius_norm(new)).as_f64()
}
