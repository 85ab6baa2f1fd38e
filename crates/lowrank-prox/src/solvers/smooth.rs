use lowrank_core::Real;
use nalgebra::DMatrix;

use crate::{Error, LeastSquares, Prox};

/// A convex loss whose gradient is Lipschitz continuous.
pub trait Smooth<T: Real>: Sync {
    /// The loss at `point`.
    fn loss(&self, point: &DMatrix<T>) -> Result<T, Error>;

    /// Writes the gradient at `point`, which has the same shape.
    fn gradient_into(&self, point: &DMatrix<T>, out: &mut DMatrix<T>) -> Result<(), Error>;

    /// L, the gradient's Lipschitz constant, roughly. The solver raises it where it proves too low.
    #[doc(alias = "curvature")]
    fn lipschitz_constant(&self) -> Result<T, Error>;

    /// A lower bound on the least loss plus `penalty`, which is tight if `point` attains that.
    fn lower_bound(&self, _point: &DMatrix<T>, _penalty: &dyn Prox<T>) -> Result<Option<T>, Error> {
        Ok(None)
    }

    /// Lets the solvers recognise the loss that they can factorise.
    #[doc(hidden)]
    fn as_least_squares(&self) -> Option<&LeastSquares<'_, T>> {
        None
    }
}
