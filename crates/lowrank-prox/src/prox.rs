use lowrank_core::{Input, InputError, Output, Real, check};
use lowrank_linalg::zeros;
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::Error;

/// A penalty `f` with its proximal operator, which maps `M` to the minimiser of
/// `step f(X) + |X - M|^2 / 2`.
///
/// Call [`value`](Self::value), [`prox`](Self::prox) and [`prox_into`](Self::prox_into). For a
/// penalty of your own, implement [`evaluate`](Self::evaluate) and [`apply`](Self::apply), or
/// [`Entrywise`](crate::Entrywise) if it treats each entry alone.
pub trait Prox<T: Real>: Sync {
    /// `f(M)`, for a matrix that is finite and not empty.
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error>;

    /// Writes the operator's answer. The step and the shapes have been checked. The entries have
    /// not, so that an operator can refuse NaN and infinity within its own pass.
    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error>;

    /// The convex conjugate near a finite `point`. With it, [`Fista`](crate::Fista) stops on a
    /// duality gap. `None` means that there is no formula, or that the domain has no interior.
    fn dual(&self, _point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(None)
    }

    /// `f(M)`. A constraint has the value 0 where it holds to half the working digits, and
    /// infinity elsewhere.
    fn value<'a>(&self, matrix: impl Into<Input<'a, T>>) -> Result<T, Error>
    where
        Self: Sized,
    {
        let matrix = matrix.into();
        let matrix = matrix.view();
        check::data("the matrix", matrix)?;
        self.evaluate(matrix)
    }

    /// Writes the operator's answer into `out`, which has the shape of `M`.
    fn prox_into<'a, 'o>(
        &self,
        matrix: impl Into<Input<'a, T>>,
        step: T,
        out: impl Into<Output<'o, T>>,
    ) -> Result<(), Error>
    where
        Self: Sized,
    {
        let matrix = matrix.into();
        out.into().write(|out| {
            check_call(matrix.view(), step, &out)?;
            self.apply(matrix.view(), step, out)
        })
    }

    /// The operator's answer, in a new matrix.
    fn prox<'a>(&self, matrix: impl Into<Input<'a, T>>, step: T) -> Result<DMatrix<T>, Error>
    where
        Self: Sized,
    {
        let matrix = matrix.into();
        let matrix = matrix.view();
        let mut out = zeros(matrix.nrows(), matrix.ncols());
        self.prox_into(matrix, step, &mut out)?;
        Ok(out)
    }
}

/// The conjugate `f*`, at the largest part of a point `Y` where it is finite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dual<T> {
    /// At most 1.
    pub scale: T,
    /// `f*(scale Y)`.
    pub value: T,
}

impl<T: Real> Dual<T> {
    /// Of `weight` times a norm, at a point whose dual norm is `size`.
    pub(crate) fn of_norm(weight: T, size: T) -> Option<Self> {
        let scale = if size > weight { weight / size } else { T::one() };
        (weight > T::zero()).then_some(Self { scale, value: T::zero() })
    }

    /// Of a penalty whose conjugate is finite everywhere.
    pub(crate) fn finite(value: T) -> Option<Self> {
        Some(Self { scale: T::one(), value })
    }
}

pub(crate) fn check_call<T: Real>(
    matrix: DMatrixView<'_, T>,
    step: T,
    out: &DMatrixViewMut<'_, T>,
) -> Result<(), InputError> {
    check::not_empty("the matrix", matrix)?;
    check::non_negative("the step", step)?;
    check::shape("the output", matrix.shape(), out.shape())
}

/// The value of a constraint that is missed by `excess`, among numbers of this `size`.
pub(crate) fn indicator<T: Real>(excess: T, size: T) -> T {
    if excess <= T::EPSILON.sqrt() * size { T::zero() } else { T::of(f64::INFINITY) }
}
