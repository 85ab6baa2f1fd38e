use std::ops::ControlFlow;

use crate::{InputError, Real, Report, Stop, check};

/// An algorithm that improves its state a round at a time.
pub trait Iteration: Send {
    /// What a round can fail with.
    type Error: From<InputError> + Send;

    /// Runs one round and returns the residual that the tolerance applies to.
    fn round(&mut self) -> Result<f64, Self::Error>;

    /// The value of the function being minimised, at the present state.
    fn objective(&self) -> Result<f64, Self::Error>;
}

/// What an [`Observer`] sees after each round.
pub struct Progress<'a> {
    /// The round just finished, counting from 1.
    pub round: usize,
    /// The measure that the tolerance applies to.
    pub residual: f64,
    objective: &'a dyn Fn() -> Option<f64>,
}

impl Progress<'_> {
    /// The objective, unless computing it fails. It can cost as much as a round, so it is
    /// computed only on request.
    pub fn objective(&self) -> Option<f64> {
        (self.objective)()
    }
}

/// A closure that is called after each round, on a thread of the pool. It returns `Break` to cancel.
pub trait Observer: FnMut(&Progress<'_>) -> ControlFlow<()> + Send {}

impl<F: FnMut(&Progress<'_>) -> ControlFlow<()> + Send> Observer for F {}

/// The observer that lets a solver run to its end.
pub fn unobserved(_: &Progress<'_>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// When an [`Iteration`] ends.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stopping {
    /// It has converged once its residual is below this.
    pub tolerance: f64,
    /// It gives up after this many rounds.
    pub max_rounds: usize,
}

impl Stopping {
    /// Requires a positive tolerance and at least one round.
    pub fn check(&self) -> Result<(), InputError> {
        check::positive("the tolerance", self.tolerance)?;
        check::count("the limit on rounds", self.max_rounds)
    }

    /// The same, with a tolerance that the precision `T` can reach: in `f32`, at least 2e-6.
    #[must_use]
    pub fn within_precision<T: Real>(self) -> Self {
        let least = 16.0 * T::EPSILON.as_f64();
        let is_too_fine = 0.0 < self.tolerance && self.tolerance < least;
        if is_too_fine { Self { tolerance: least, ..self } } else { self }
    }

    /// Runs `state` until it converges, runs out of rounds or is cancelled.
    pub fn iterate<I: Iteration>(
        &self,
        state: &mut I,
        observer: impl Observer,
    ) -> Result<Report, I::Error> {
        self.check()?;
        self.run(state, observer, Stop::RoundLimit)
    }

    /// Runs an algorithm that has a fixed number of `rounds` and no stopping test.
    pub fn iterate_exactly<I: Iteration>(
        rounds: usize,
        state: &mut I,
        observer: impl Observer,
    ) -> Result<Report, I::Error> {
        check::count("the number of rounds", rounds)?;
        Self { tolerance: f64::NEG_INFINITY, max_rounds: rounds }.run(
            state,
            observer,
            Stop::Completed,
        )
    }

    fn run<I: Iteration>(
        &self,
        state: &mut I,
        mut observer: impl Observer,
        at_last: Stop,
    ) -> Result<Report, I::Error> {
        let mut round = 0;
        // From outside the pool, each parallel step would have to wake a thread and then be woken.
        rayon::scope(|_| {
            loop {
                round += 1;
                let residual = state.round()?;
                let objective = &|| state.objective().ok();
                let verdict = observer(&Progress { round, residual, objective });
                let stop = if residual < self.tolerance {
                    Stop::Converged
                } else if verdict.is_break() {
                    Stop::Cancelled
                } else if round == self.max_rounds {
                    at_last
                } else {
                    continue;
                };
                return Ok(Report { rounds: round, stop, residual, objective: state.objective()? });
            }
        })
    }
}

/// How the penalty of an augmented Lagrangian rises from round to round.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Penalty {
    /// Its value in the first round.
    pub first: f64,
    /// The factor by which it grows in each round.
    pub growth: f64,
    /// The value at which it stays.
    pub most: f64,
}

impl Penalty {
    /// Requires a positive start that does not fall.
    pub fn check(&self) -> Result<(), InputError> {
        check::positive("the first penalty", self.first)?;
        check::parameter("the penalty's growth", self.growth, "at least 1", self.growth >= 1.0)?;
        check::parameter(
            "the largest penalty",
            self.most,
            "at least the first",
            self.most >= self.first,
        )
    }

    /// The value that follows `penalty`.
    pub fn after(&self, penalty: f64) -> f64 {
        self.most.min(penalty * self.growth)
    }

    /// Takes `penalty` to the next round's. Returns the old value over the new.
    pub fn raise(&self, penalty: &mut f64) -> f64 {
        let old = std::mem::replace(penalty, self.after(*penalty));
        old / *penalty
    }
}
