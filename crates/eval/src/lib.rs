//! Splits, noise, nearest neighbour and metrics for recognition experiments. It knows no method.

mod metrics;
mod nearest;
mod noise;
mod significance;
mod split;

pub use lowrank_core::contract::*;
pub use metrics::{Spread, accuracy};
pub use nearest::{map_distances, nearest};
pub use noise::{Occlusion, SaltAndPepper};
pub use significance::{Comparison, Interval, Splits, holm};
pub use split::{Pick, Split, evenly, folds, groups};
