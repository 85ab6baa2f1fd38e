use std::fmt;

/// Why a solver stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Stop {
    /// The residual fell below the tolerance.
    Converged,
    /// It has no stopping test, and ran all its rounds.
    Completed,
    /// The rounds ran out first.
    RoundLimit,
    /// The observer asked to stop.
    Cancelled,
    /// It could make no more progress, usually for lack of precision, and may be far off.
    Stalled,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Converged => "converged",
            Self::Completed => "ran its fixed rounds",
            Self::RoundLimit => "ran out of rounds",
            Self::Cancelled => "was cancelled",
            Self::Stalled => "stalled",
        })
    }
}

/// How an iterative solver ended.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Report {
    /// The rounds that it ran.
    pub rounds: usize,
    /// Why it stopped.
    pub stop: Stop,
    /// The last value of the measure that the tolerance applies to.
    pub residual: f64,
    /// The last value of the function being minimised.
    pub objective: f64,
    /// The relative duality gap: the objective is proven to be within this share of its minimum.
    /// It is `None` for a problem that is not convex, or whose dual the solver does not know.
    #[cfg_attr(feature = "serde", serde(default))]
    pub gap: Option<f64>,
}

/// A solver stopped before it converged.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error(
    "the solver {} at round {}, so its answer may be far off: the residual is {:.2e}{}",
    .0.stop, .0.rounds, .0.residual,
    .0.gap.map(|gap| format!(", and the relative duality gap {gap:.2e}")).unwrap_or_default()
)]
pub struct Unfinished(pub Report);

/// The outcome of a solver, which may not have converged. The caller has to say whether a
/// partial answer will do.
#[derive(Debug, Clone)]
#[must_use = "the solver may not have converged"]
pub struct Run<Model> {
    model: Model,
    report: Report,
}

impl<Model> Run<Model> {
    /// Pairs an answer with the report of how it was reached.
    pub fn new(model: Model, report: Report) -> Self {
        Self { model, report }
    }

    /// How the solver ended.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The answer, if the solver converged or ran all of its fixed rounds.
    pub fn converged(self) -> Result<Model, Unfinished> {
        match self.report.stop {
            Stop::Converged | Stop::Completed => Ok(self.model),
            Stop::RoundLimit | Stop::Cancelled | Stop::Stalled => Err(Unfinished(self.report)),
        }
    }

    /// The answer unless it was cancelled, for a method whose limit on rounds is part of it.
    pub fn within_its_rounds(self) -> Result<Model, Unfinished> {
        if self.report.stop == Stop::Cancelled {
            Err(Unfinished(self.report))
        } else {
            Ok(self.model)
        }
    }

    /// Changes the answer and keeps the report.
    pub fn map<New>(self, change: impl FnOnce(Model) -> New) -> Run<New> {
        Run { model: change(self.model), report: self.report }
    }

    /// The same for a change that can fail.
    pub fn try_map<New, E>(
        self,
        change: impl FnOnce(Model) -> Result<New, E>,
    ) -> Result<Run<New>, E> {
        Ok(Run { model: change(self.model)?, report: self.report })
    }

    /// The answer as it stood after the last round, converged or not.
    pub fn partial(self) -> Model {
        self.model
    }
}
