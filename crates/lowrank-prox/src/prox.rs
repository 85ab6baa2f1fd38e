use lowrank_core::{Input, InputError, Output, Real, check};
use lowrank_linalg::zeros;
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::passes::{mapped, update_entries};
use crate::{Error, LeastSquares};

/// A penalty `f` with its proximal operator, which maps `M` to the minimiser of
/// `step f(X) + |X - M|^2 / 2`.
///
/// Call [`value`](Self::value), [`prox`](Self::prox) and [`prox_into`](Self::prox_into). For a
/// penalty of your own, implement [`evaluate`](Self::evaluate) and [`apply`](Self::apply), or
/// [`Entrywise`](crate::Entrywise) if it treats each entry alone.
///
/// `Box<dyn Prox<T>>`, `&dyn Prox<T>`, and a reference to any of this crate's operators or to an
/// entrywise one are operators too. Write `(&operator).prox(..)` to call a generic method on a
/// `&dyn Prox<T>`.
#[doc(alias("proximal", "regularizer", "regulariser"))]
pub trait Prox<T: Real>: Send + Sync {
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

    /// Writes `M - prox(M)`, the part that the operator takes away. A formula for it keeps the
    /// digits that the difference would lose, where `M` is a huge outlier.
    fn apply_complement(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.apply(matrix, step, out.as_view_mut())?;
        update_entries(out, |at, answer| matrix[at] - answer);
        Ok(())
    }

    /// The convex conjugate near a finite `point`. It gives the solvers a duality gap.
    /// `None` means that there is no formula, or that the domain has no interior.
    fn dual(&self, _point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(None)
    }

    /// Whether `f` is known to be convex. That lets the solvers take longer steps, and prove a
    /// duality gap for a least-squares loss without the conjugate.
    fn is_convex(&self) -> bool {
        false
    }

    /// Given a number for each row, gives the rows that `f` couples the largest of their numbers.
    /// By default it couples all rows.
    fn tie_rows(&self, scales: &mut [f64]) {
        tie(scales, 0..scales.len());
    }

    /// Like [`apply`](Self::apply), with a step for each row. Rows that
    /// [`tie_rows`](Self::tie_rows) ties have equal steps, so implement the two together. The
    /// solvers use them to even out a design whose columns differ in norm.
    fn apply_by_row(
        &self,
        matrix: DMatrixView<'_, T>,
        steps: &[T],
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        self.apply(matrix, steps[0], out)
    }

    /// Lets the solvers recognise the loss that they can factorise.
    #[doc(hidden)]
    fn as_least_squares(&self) -> Option<&LeastSquares<'_, T>> {
        None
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
    /// Of `weight` times a norm, at a point whose dual norm is `norm`.
    pub(crate) fn of_norm(weight: T, norm: T) -> Option<Self> {
        let scale = if norm > weight { weight / norm } else { T::one() };
        (weight > T::zero()).then_some(Self { scale, value: T::zero() })
    }

    /// The sum of several conjugates, each at its own point, with one scale for all.
    pub(crate) fn of_sum(
        terms: &[(&dyn Prox<T>, DMatrixView<'_, T>)],
    ) -> Result<Option<Self>, Error> {
        let mut sum = Self { scale: T::one(), value: T::zero() };
        for (penalty, point) in terms {
            let Some(own) = penalty.dual(*point)? else { return Ok(None) };
            sum.scale = sum.scale.min(own.scale);
        }
        for (penalty, point) in terms {
            let scaled = mapped(*point, |_, entry| entry * sum.scale);
            let Some(own) = penalty.dual(scaled.as_view())? else { return Ok(None) };
            sum.value += own.value;
        }
        Ok(Some(sum))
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

/// Gives these `rows` the largest of their scales. Rows beyond the last are ignored.
pub(crate) fn tie(scales: &mut [f64], rows: impl Iterator<Item = usize> + Clone) {
    let count = scales.len();
    let rows = rows.filter(|&row| row < count);
    let largest = rows.clone().map(|row| scales[row]).fold(0.0, f64::max);
    rows.for_each(|row| scales[row] = largest);
}

/// Whether a number is clear of both overflow and underflow.
pub(crate) fn is_in_range<T: Real>(value: f64) -> bool {
    let least = T::MIN_POSITIVE.as_f64();
    (least..least.recip()).contains(&value.abs())
}

/// Requires that a number which an operator derives from its step is within the range of `T`.
pub(crate) fn check_range<T: Real>(name: &'static str, value: f64) -> Result<(), InputError> {
    check::parameter(name, value, "within the precision's range", is_in_range::<T>(value))
}

/// The value of a constraint that is missed by `excess`, among numbers of this `size`.
pub(crate) fn indicator<T: Real>(excess: T, size: T) -> T {
    if excess <= T::EPSILON.sqrt() * size { T::zero() } else { T::of(f64::INFINITY) }
}
