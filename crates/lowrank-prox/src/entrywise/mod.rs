//! Penalties that treat each entry alone.

mod bounds;
mod elastic_net;
mod huber;
mod l0;
mod l1;
mod mcp;
mod scad;
mod weighted_l1;

use lowrank_core::Real;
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
use crate::passes::{map_entries, sum, sum_columns};
use crate::{Dual, Error, Prox};

/// A penalty on one number. Summed over a matrix's entries, it is a [`Prox`].
pub trait Entrywise: Copy + Sync {
    /// `f32` or `f64`.
    type Real: Real;

    /// `p(x)`.
    fn penalty(&self, x: Self::Real) -> Self::Real;

    /// The `z` that minimises `step p(z) + (z - x)^2 / 2`.
    fn shrink(&self, x: Self::Real, step: Self::Real) -> Self::Real;

    /// The largest `|y|` at which the conjugate `p*(y)` is finite, and that function.
    #[allow(clippy::type_complexity, reason = "a pair, used once")]
    fn conjugate(&self) -> Option<(Self::Real, impl Fn(Self::Real) -> Self::Real)> {
        None::<(Self::Real, fn(Self::Real) -> Self::Real)>
    }
}

impl<T: Real, P: Entrywise<Real = T>> Prox<T> for P {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        Ok(sum_columns(matrix, |column| sum(column, |x| self.penalty(x))))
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

    fn dual(&self, point: DMatrixView<'_, T>) -> Result<Option<Dual<T>>, Error> {
        Ok(self.conjugate().and_then(|(reach, conjugate)| {
            let scale = Dual::of_norm(reach, largest_entry(point))?.scale;
            let value = sum_columns(point, |column| sum(column, |y| conjugate(scale * y)));
            Some(Dual { scale, value })
        }))
    }
}

/// Of two candidates for the operator's answer, the one that costs less.
#[inline(always)]
fn better<T: Real>(penalty: &impl Entrywise<Real = T>, x: T, step: T, [a, b]: [T; 2]) -> T {
    let cost = |z: T| step * penalty.penalty(z) + (z - x) * (z - x) / T::of(2.0);
    if cost(a) <= cost(b) { a } else { b }
}
