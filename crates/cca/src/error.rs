use lowrank_core::InputError;

/// Why two views could not be correlated.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Kernel(#[from] lowrank_linalg::Error),
    #[error("the views must hold the same samples, but X has {x} and Y has {y}")]
    UnequalLengths { x: usize, y: usize },
    #[error("{0} does not vary from sample to sample, so it correlates with nothing")]
    NoVariance(&'static str),
    #[error(
        "a ridge is needed: views of rank {} and {} on {samples} samples reach a correlation of 1 \
         whatever they hold",
        ranks.0, ranks.1
    )]
    NeedsRidge { ranks: (usize, usize), samples: usize },
    #[error("{asked} components were asked for, but the views' ranks allow {available}")]
    TooManyComponents { asked: usize, available: usize },
}
