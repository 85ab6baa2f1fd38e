use lowrank_core::InputError;

/// Why coding or learning gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A matrix or a parameter is unusable.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A kernel failed.
    #[error(transparent)]
    Kernel(#[from] lowrank_linalg::Error),
    /// Rounding kept the lasso's path of this sample from ending.
    #[error("the lasso's path for sample {0} did not end: raise the weight")]
    EndlessPath(usize),
}
