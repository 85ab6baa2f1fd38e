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
    /// The coder did not reach its answer for this sample.
    #[error("the code of sample {0} did not settle: raise the weight or the ridge")]
    Unsettled(usize),
    /// The square of a length is beyond the precision in use.
    #[error("{0} {1} is too long or too short to square: rescale it")]
    OutOfRange(&'static str, usize),
    /// Samples that share atoms were given a mask.
    #[error("masked samples are coded one at a time, so the group size must be 1, not {0}")]
    MaskedGroups(usize),
}
