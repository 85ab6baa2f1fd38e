use lowrank_core::{InputError, Unfinished};

/// Why an operator or a solver gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A matrix or a parameter is unusable.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A decomposition failed.
    #[error(transparent)]
    Kernel(lowrank_linalg::Error),
    /// A solver stopped before it converged.
    #[error(transparent)]
    Unfinished(#[from] Unfinished),
    /// This row is in two groups.
    #[error("row {0} is in two groups, and groups must not overlap")]
    Overlap(usize),
    /// The value of a [`Conjugate`](crate::Conjugate) was asked for, and its penalty gives none.
    #[error("this penalty has no formula for its conjugate's value")]
    NoConjugate,
}

impl From<lowrank_linalg::Error> for Error {
    fn from(error: lowrank_linalg::Error) -> Self {
        match error {
            lowrank_linalg::Error::Input(input) => Self::Input(input),
            other => Self::Kernel(other),
        }
    }
}
