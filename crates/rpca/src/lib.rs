#![doc = include_str!("../README.md")]

mod lrr;
mod parts;
mod pcp;
mod pursuit;
mod remainder;
mod steps;

pub use lowrank_core::RhoSchedule;
pub use lowrank_core::contract::*;
pub use lowrank_linalg::Svd;
pub use lrr::{Lrr, Representation};
pub use parts::{Decomposition, Parts};
pub use pcp::{Outliers, Pcp};
