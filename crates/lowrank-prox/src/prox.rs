use lowrank_core::{InputError, Real, check};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

/// Why an operator gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The matrix, the weight or the step is unusable.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A decomposition failed.
    #[error(transparent)]
    Kernel(lowrank_linalg::Error),
}

impl From<lowrank_linalg::Error> for Error {
    fn from(error: lowrank_linalg::Error) -> Self {
        match error {
            lowrank_linalg::Error::Input(input) => Self::Input(input),
            other => Self::Kernel(other),
        }
    }
}

/// A penalty with its proximal operator.
pub trait Prox<T: Real> {
    /// The penalty `f(M)`.
    fn value<'a>(&self, matrix: impl Into<DMatrixView<'a, T>>) -> Result<T, Error>;

    /// Writes the minimiser of `step f(X) + |X - M|^2 / 2` into `out`, of the shape of `M`.
    fn prox_into<'a, 'o>(
        &self,
        matrix: impl Into<DMatrixView<'a, T>>,
        step: T,
        out: impl Into<DMatrixViewMut<'o, T>>,
    ) -> Result<(), Error>;

    /// The minimiser of `step f(X) + |X - M|^2 / 2`.
    fn prox<'a>(
        &self,
        matrix: impl Into<DMatrixView<'a, T>>,
        step: T,
    ) -> Result<DMatrix<T>, Error> {
        let matrix = matrix.into();
        let mut out = DMatrix::zeros(matrix.nrows(), matrix.ncols());
        self.prox_into(matrix, step, &mut out)?;
        Ok(out)
    }
}

/// The checks that every `prox_into` starts with.
pub(crate) fn check_call<T: Real>(
    matrix: DMatrixView<'_, T>,
    step: T,
    out: &DMatrixViewMut<'_, T>,
) -> Result<(), InputError> {
    check::not_empty("the matrix", matrix)?;
    check::non_negative("the step", step)?;
    check::size("the output's row count", matrix.nrows(), out.nrows())?;
    check::size("the output's column count", matrix.ncols(), out.ncols())
}
