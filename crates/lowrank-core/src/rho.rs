use crate::{InputError, check};

/// How the parameter ρ of an augmented Lagrangian rises from round to round.
///
/// ρ weighs the squared residual of the constraints. Papers also call it μ, or the penalty parameter.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("rho", "mu"))]
pub struct RhoSchedule {
    /// ρ₀, its value in the first round.
    pub first: f64,
    /// The factor by which it grows in each round.
    pub growth: f64,
    /// ρ_max, the value at which it stays.
    pub most: f64,
}

impl RhoSchedule {
    /// Requires a positive start that does not fall.
    pub fn check(&self) -> Result<(), InputError> {
        check::positive("the first rho", self.first)?;
        check::parameter("the growth of rho", self.growth, "at least 1", self.growth >= 1.0)?;
        check::parameter(
            "the largest rho",
            self.most,
            "at least the first",
            self.most >= self.first,
        )
    }

    /// The value that follows `rho`.
    pub fn after(&self, rho: f64) -> f64 {
        self.most.min(rho * self.growth)
    }

    /// Takes `rho` to the next round's. Returns the old value over the new.
    pub fn raise(&self, rho: &mut f64) -> f64 {
        let old = std::mem::replace(rho, self.after(*rho));
        old / *rho
    }
}
