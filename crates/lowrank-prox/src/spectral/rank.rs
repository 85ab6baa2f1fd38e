use lowrank_core::Real;

use crate::{Error, L0Norm, OnSingularValues};

/// The rank as a penalty: `f(X) = weight rank(X)`. It is not convex.
///
/// Its operator keeps the singular values above `sqrt(2 step weight)`.
pub type Rank<T> = OnSingularValues<L0Norm<T>>;

impl<T: Real> Rank<T> {
    /// The rank times a `weight` of at least 0.
    pub fn new(weight: T) -> Result<Self, Error> {
        L0Norm::new(weight).map(Self)
    }
}
