#![doc = include_str!("../README.md")]

mod accuracy;
mod alternating;
mod ascent;
mod centred;
mod certified;
mod data;
mod decomposition;
mod entries;
mod loss;
mod lrr;
mod new_samples;
mod outlying;
mod pace;
mod parts;
mod pcp;
mod pursuit;
mod robust;
mod solve;
mod standardised;
mod steps;

pub use decomposition::Decomposition;
pub use loss::Outliers;
pub use lowrank_core::contract::*;
pub use lowrank_linalg::Svd;
pub use lrr::{Lrr, Representation};
pub use parts::Parts;
pub use pcp::Pcp;
pub use standardised::{Standardised, StandardisedPcp};
