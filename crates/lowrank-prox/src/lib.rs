#![doc = include_str!("../README.md")]

mod combine;
mod entrywise;
mod groups;
mod passes;
mod pointers;
mod prox;
mod solvers;
mod spectral;
mod split;
mod vector;

pub use combine::{Conjugate, Scaled, SeparableSum, Translated};
pub use entrywise::{Bounds, ElasticNet, Entrywise, Huber, L0Norm, L1Norm, Mcp, Scad, WeightedL1};
pub use groups::{GroupNorm, Groups, SparseGroupNorm};
pub use lowrank_core::contract::*;
pub use lowrank_linalg::Svd;
pub use prox::{Dual, Prox};
pub use solvers::{Admm, Fista, LeastSquares, Smooth, Solution};
pub use spectral::{
    MaxRank, Nuclear, NuclearBall, NuclearTracker, OnSingularValues, PsdCone, Rank, Stiefel,
    WeightedNuclear,
};
pub use split::Split;
pub use vector::{L1Ball, L2Ball, L2Norm, LInfNorm, Simplex, TotalVariation};
