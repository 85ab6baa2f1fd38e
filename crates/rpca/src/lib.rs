#![doc = include_str!("../README.md")]

mod lrr;
mod parts;
mod pcp;
mod pursuit;
mod remainder;
mod steps;

pub use lowrank_core::{
    InputError, Observer, Penalty, Progress, Real, Report, Run, Stop, Stopping, Unfinished,
    unobserved,
};
pub use lowrank_linalg::Svd;
pub use lrr::{Lrr, Representation};
pub use nalgebra;
pub use parts::{Decomposition, Parts};
pub use pcp::{Outliers, Pcp};

/// Why a matrix could not be split.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The matrix or a parameter is unusable.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The mask hides a whole row or column, which nothing could fill in.
    #[error("{0} {1} (counting from 0) has no observed entry")]
    Unobserved(&'static str, usize),
    /// The solver stopped before it converged.
    #[error(transparent)]
    Unfinished(#[from] Unfinished),
    /// A kernel failed.
    #[error(transparent)]
    Kernel(#[from] lowrank_linalg::Error),
    /// An operator failed.
    #[error(transparent)]
    Prox(#[from] lowrank_prox::Error),
}
