//! Penalties that treat each entry alone.

mod bounds;
mod elastic_net;
mod huber;
mod l0;
mod l1;
mod mcp;
mod scad;
mod weighted_l1;

use lowrank_core::{Real, check};
use lowrank_linalg::largest_entry;
use nalgebra::{DMatrixView, DMatrixViewMut};

pub use self::bounds::Bounds;
pub use self::elastic_net::ElasticNet;
pub use self::huber::Huber;
pub use self::l0::L0Norm;
pub use self::l1::L1Norm;
pub use self::mcp::Mcp;
pub use self::scad::Scad;
pub use self::weighted_l1::WeightedL1;
use crate::passes::{columns, map_entries, sum, update_entries};
use crate::{Dual, Error, Prox};

/// A penalty on one number. Summed over a matrix's entries, it is a [`Prox`].
pub trait Entrywise: Copy + Send + Sync {
    /// `f32` or `f64`.
    type Real: Real;

    /// `p(x)`.
    fn penalty(&self, x: Self::Real) -> Self::Real;

    /// The `z` that minimises `step p(z) + (z - x)^2 / 2`.
    fn shrink(&self, x: Self::Real, step: Self::Real) -> Self::Real;

    /// `x - shrink(x, step)`: see [`Prox::apply_complement`].
    fn complement(&self, x: Self::Real, step: Self::Real) -> Self::Real {
        x - self.shrink(x, step)
    }

    /// The largest `|y|` at which the conjugate `p*(y)` is finite, and that function.
    #[allow(clippy::type_complexity, reason = "a pair, used once")]
    fn conjugate(&self) -> Option<(Self::Real, impl Fn(Self::Real) -> Self::Real)> {
        None::<(Self::Real, fn(Self::Real) -> Self::Real)>
    }

    /// Whether `p` is known to be convex: see [`Prox::is_convex`].
    const IS_CONVEX: bool = false;
}

impl<T: Real, P: Entrywise<Real = T>> Prox<T> for P {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(sum(columns(matrix).flatten().map(|&x| self.penalty(x))))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        let penalty = *self;
        map_entries(
            matrix,
            out,
            #[inline(always)]
            move |_, x| penalty.shrink(x, step),
        )
    }

    fn apply_complement(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        check::finite("the matrix", matrix)?;
        update_entries(out, |at, _| self.complement(matrix[at], step));
        Ok(())
    }

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(self.conjugate().and_then(|(radius, conjugate)| {
            let scale = Dual::of_norm(radius, largest_entry(point))?.scale;
            let value = sum(columns(point).flatten().map(|&y| conjugate(scale * y)));
            Some(Dual { scale, value })
        }))
    }

    fn is_convex(&self) -> bool {
        P::IS_CONVEX
    }

    fn tie_rows(&self, _: &mut [f64]) {}

    fn apply_by_row(
        &self,
        matrix: DMatrixView<'_, T>,
        steps: &[T],
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        check::finite("the matrix", matrix)?;
        update_entries(out, |at, _| self.shrink(matrix[at], steps[at.0]));
        Ok(())
    }
}
