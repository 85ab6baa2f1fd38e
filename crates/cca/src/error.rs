use lowrank_core::{InputError, Unfinished};

use crate::views::name;

/// Why views could not be correlated. Views count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Kernel(#[from] lowrank_linalg::Error),
    #[error(transparent)]
    Unfinished(#[from] Unfinished),
    #[error("the views must hold the same samples, but X has {expected} and {} has {found}", name(*view))]
    UnequalLengths { view: usize, expected: usize, found: usize },
    #[error("{} does not vary from sample to sample, so it correlates with nothing", name(*.0))]
    NoVariance(usize),
    #[error(
        "a ridge is needed: views of rank {} and {} on {samples} samples reach a correlation of 1 \
         whatever they hold",
        ranks.0, ranks.1
    )]
    NeedsRidge { ranks: (usize, usize), samples: usize },
    #[error("{asked} components were asked for, but the views' ranks allow {available}")]
    TooManyComponents { asked: usize, available: usize },
    #[error("p-values hold only for plain CCA of two views, without a ridge")]
    NoSignificance,
    #[error("the covariances of {} are beyond the precision in use: rescale it", name(*.0))]
    OutOfRange(usize),
}
