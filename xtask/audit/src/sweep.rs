//! Runs cases in both precisions, and keeps their verdicts.

use std::panic::{AssertUnwindSafe, catch_unwind};

use lowrank_core::{Error, Real};
use nalgebra::DMatrix;

/// What a solver made of a case.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Right,
    /// It returned an error.
    Refused(String),
    /// It panicked, or returned an answer that its oracle rejects.
    Wrong(String),
}

impl Verdict {
    /// Right if the `measure` is at most `bound`. NaN is wrong.
    pub fn at_most(what: &str, measure: f64, bound: f64) -> Self {
        if measure <= bound {
            Self::Right
        } else {
            Self::Wrong(format!("{what} is {measure:.2e}, above {bound:.0e}"))
        }
    }

    /// The first of the two that is not right.
    pub fn and(self, other: Self) -> Self {
        if self == Self::Right { other } else { self }
    }
}

/// One solver on one input, in one precision.
pub struct Outcome {
    pub solver: &'static str,
    pub precision: &'static str,
    pub case: String,
    pub verdict: Verdict,
}

pub struct Sweep {
    /// Every input is drawn from this.
    pub seed: u64,
    /// Whether to run only the small part that CI runs.
    pub is_quick: bool,
    pub outcomes: Vec<Outcome>,
    /// Further sections for the page, in Markdown.
    pub sections: Vec<String>,
}

impl Sweep {
    /// The `quick` choices, and in a whole sweep the `further` ones too.
    pub fn choices<C: Clone>(&self, quick: &[C], further: &[C]) -> Vec<C> {
        quick.iter().chain(further.iter().filter(|_| !self.is_quick)).cloned().collect()
    }

    /// A seed that no earlier case has had.
    pub fn fresh_seed(&self) -> u64 {
        (self.seed << 32) + 64 * self.outcomes.len() as u64
    }

    /// Runs a case in the precision `T`. `judge` passes on the solver's error, and no other.
    pub fn case<T: Real>(
        &mut self,
        solver: &'static str,
        case: impl Into<String>,
        judge: impl FnOnce() -> Result<Verdict, Error>,
    ) -> Verdict {
        let verdict = match catch_unwind(AssertUnwindSafe(judge)) {
            Ok(Ok(verdict)) => verdict,
            Ok(Err(error)) => Verdict::Refused(error.to_string()),
            Err(_) => Verdict::Wrong("it panicked".into()),
        };
        let (precision, case) = (std::any::type_name::<T>(), case.into());
        if verdict != Verdict::Right {
            eprintln!("{solver} in {precision}, {case}: {verdict:?}");
        }
        self.outcomes.push(Outcome { solver, precision, case, verdict: verdict.clone() });
        verdict
    }
}

/// The first value in `f32`, and the second in `f64`.
pub fn by_precision<T: Real, Value>(single: Value, double: Value) -> Value {
    if size_of::<T>() == size_of::<f32>() { single } else { double }
}

/// The matrix in the precision `T`, and exactly those values in `f64` for the oracle.
pub fn rounded<T: Real>(matrix: &DMatrix<f64>) -> (DMatrix<T>, DMatrix<f64>) {
    let own = matrix.map(T::of);
    let exact = own.map(T::as_f64);
    (own, exact)
}
