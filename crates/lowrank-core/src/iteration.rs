use std::ops::ControlFlow;

use tracing::{Dispatch, Span, dispatcher};

use crate::{InputError, Real, Report, Stop, check, threads};

/// An algorithm that improves its state a round at a time.
pub trait Iteration: Send {
    /// What a round can fail with.
    type Error: From<InputError> + Send;

    /// Runs one round and returns the residual that the tolerance applies to.
    fn round(&mut self) -> Result<f64, Self::Error>;

    /// The value of the function being minimised, at the present state.
    fn objective(&self) -> Result<f64, Self::Error>;

    /// The relative duality gap at the present state, if the algorithm has measured one.
    fn gap(&self) -> Option<f64> {
        None
    }

    /// Whether more rounds cannot bring the residual below the tolerance.
    fn has_stalled(&self) -> bool {
        false
    }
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
    /// ε: it has converged once its residual is below this.
    #[doc(alias("tol", "epsilon"))]
    pub tolerance: f64,
    /// It gives up after this many rounds, or iterations.
    #[doc(alias("max_iter", "max_iterations"))]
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

    /// Runs `state` until it converges, stalls, runs out of rounds or is cancelled. Each round emits
    /// a `tracing` event at the level `debug`.
    pub fn iterate<I: Iteration>(
        &self,
        state: &mut I,
        mut observer: impl Observer,
    ) -> Result<Report, I::Error> {
        self.check()?;
        self.run(state, &mut observer, Stop::RoundLimit)
    }

    /// Runs an algorithm that has a fixed number of `rounds` and no stopping test.
    pub fn iterate_exactly<I: Iteration>(
        rounds: usize,
        state: &mut I,
        mut observer: impl Observer,
    ) -> Result<Report, I::Error> {
        check::count("the number of rounds", rounds)?;
        let fixed = Self { tolerance: f64::NEG_INFINITY, max_rounds: rounds };
        fixed.run(state, &mut observer, Stop::Completed)
    }

    /// The report of a closed form with this `objective`: one round, which has completed.
    pub fn closed_form(objective: f64, observer: impl Observer) -> Result<Report, InputError> {
        Self::iterate_exactly(1, &mut Solved { objective }, observer)
    }

    /// It takes trait objects so that it is not compiled again for each solver and observer.
    fn run<E: From<InputError> + Send>(
        &self,
        state: &mut dyn Iteration<Error = E>,
        observer: &mut dyn Observer,
        at_last: Stop,
    ) -> Result<Report, E> {
        let (span, subscriber) = (Span::current(), dispatcher::get_default(Dispatch::clone));
        // From outside the pool, each parallel step would have to wake a thread and then be woken.
        threads::in_pool(|| {
            let _traced_as_the_caller = (dispatcher::set_default(&subscriber), span.enter());
            let mut round = 0;
            loop {
                round += 1;
                let residual = state.round()?;
                tracing::debug!(round, residual, gap = state.gap());
                let objective = &|| state.objective().ok();
                let verdict = observer(&Progress { round, residual, objective });
                let stop = if residual < self.tolerance {
                    Stop::Converged
                } else if verdict.is_break() {
                    Stop::Cancelled
                } else if state.has_stalled() {
                    Stop::Stalled
                } else if round == self.max_rounds {
                    at_last
                } else {
                    continue;
                };
                let (objective, gap) = (state.objective()?, state.gap());
                return Ok(Report { rounds: round, stop, residual, objective, gap });
            }
        })
    }
}

struct Solved {
    objective: f64,
}

impl Iteration for Solved {
    type Error = InputError;

    fn round(&mut self) -> Result<f64, InputError> {
        Ok(0.0)
    }

    fn objective(&self) -> Result<f64, InputError> {
        Ok(self.objective)
    }
}
