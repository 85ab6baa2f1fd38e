use lowrank_core::Real;

use crate::{Error, L1Ball, OnSingularValues};

/// The constraint that the singular values add up to at most `radius`.
///
/// Its operator projects them on the l1 ball.
pub type NuclearBall<T> = OnSingularValues<L1Ball<T>>;

impl<T: Real> NuclearBall<T> {
    /// `radius` is at least 0.
    pub fn new(radius: T) -> Result<Self, Error> {
        L1Ball::new(radius).map(Self)
    }
}
