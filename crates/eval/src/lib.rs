//! Splits, noise, nearest neighbour and metrics for recognition experiments. It knows no method.

mod metrics;
mod nearest;
mod noise;
mod split;

pub use metrics::{Spread, accuracy};
pub use nearest::{map_distances, nearest};
pub use noise::{Occlusion, SaltAndPepper};
pub use split::{Pick, Split, folds};

/// Why an experiment cannot be set up or scored.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A matrix or a parameter is unusable.
    #[error(transparent)]
    Input(#[from] lowrank_core::InputError),
    /// A kernel failed.
    #[error(transparent)]
    Kernel(#[from] lowrank_linalg::Error),
    /// No group has more samples than this number, which training takes from each.
    #[error("training on {0} images of each class leaves none to test")]
    NothingToTest(usize),
}
