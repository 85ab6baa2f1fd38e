use lowrank_core::InputError;

/// Why a kernel gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is unusable.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A Cholesky factor of this order does not exist.
    #[error("the {0}x{0} matrix is not positive definite")]
    NotPositiveDefinite(usize),
    /// The iteration inside the decomposition of a matrix of this shape failed.
    #[error("the decomposition of a {0}x{1} matrix did not converge")]
    NoConvergence(usize, usize),
}
