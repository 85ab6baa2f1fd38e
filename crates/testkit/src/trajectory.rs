//! Snapshots of a solver's course. Their numbers are compared within a tolerance, because the last
//! digits depend on the processor and on the number of threads.

use std::fmt;
use std::ops::ControlFlow;

use lowrank_core::{Observer, Progress, Real};
use nalgebra::DMatrix;

use crate::gaussian;

/// A snapshot shows each round up to this one, then its multiples, and the last.
const STRIDE: usize = 10;

/// A solver's residual and objective in each round, and notes on its answer.
#[derive(Debug, Default)]
pub struct Trajectory {
    rounds: Vec<(usize, f64, f64)>,
    notes: Vec<String>,
}

impl Trajectory {
    /// The observer that records the rounds.
    pub fn observer(&mut self) -> impl Observer {
        |progress: &Progress<'_>| {
            let objective = progress.objective().expect("the objective can be computed");
            self.rounds.push((progress.round, progress.residual, objective));
            ControlFlow::Continue(())
        }
    }

    /// Adds a line with these numbers.
    pub fn note<T: Real>(&mut self, name: &str, values: impl IntoIterator<Item = T>) {
        let values = values.into_iter().map(|value| format!(" {:.7e}", value.as_f64()));
        self.notes.push(format!("{name}:{}", String::from_iter(values)));
    }

    /// Adds a line with the matrix's norm under two random weightings of its entries. They depend on
    /// every entry's size and place, but not on its sign, which a decomposition leaves open.
    pub fn fingerprint<T: Real>(&mut self, name: &str, matrix: &DMatrix<T>) {
        let ((rows, columns), exact) = (matrix.shape(), matrix.map(T::as_f64));
        let weighted = |seed| exact.component_mul(&gaussian(rows, columns, seed)).norm();
        self.note(&format!("{name}, {rows}x{columns}"), [101, 102].map(weighted));
    }
}

impl fmt::Display for Trajectory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, &(round, residual, objective)) in self.rounds.iter().enumerate() {
            // Some solvers count from 1 again for each component.
            let is_last = self.rounds.get(at + 1).is_none_or(|next| next.0 <= round);
            if round < STRIDE || round % STRIDE == 0 || is_last {
                let line = format!("residual {residual:.7e} objective {objective:.7e}");
                writeln!(formatter, "round {round}: {line}")?;
            }
        }
        self.notes.iter().try_for_each(|note| writeln!(formatter, "{note}"))
    }
}

/// Whether two texts have the same words, but for numbers with a decimal point. Those may differ by
/// `tolerance` of their size, plus its square, which excuses a value that is only rounding.
pub fn texts_agree(expected: &str, found: &str, tolerance: f64) -> bool {
    let words = |text| Vec::from_iter(str::split_whitespace(text));
    let number = |word: &str| word.parse::<f64>().ok().filter(|_| word.contains('.'));
    let agree = |(expected, found): (&&str, &&str)| match (number(expected), number(found)) {
        (Some(a), Some(b)) => (a - b).abs() <= tolerance * (a.abs() + tolerance),
        _ => expected == found,
    };
    let (expected, found) = (words(expected), words(found));
    expected.len() == found.len() && expected.iter().zip(&found).all(agree)
}

/// `insta::assert_snapshot!` for a [`Trajectory`] or any other text, compared by [`texts_agree`].
/// The tolerance is 1e-5 unless given. As a macro, it keeps insta out of builds that run no test.
#[macro_export]
macro_rules! assert_snapshot_near {
    ($name:expr, $text:expr $(,)?) => {
        $crate::assert_snapshot_near!($name, $text, 1e-5)
    };
    ($name:expr, $text:expr, $tolerance:expr $(,)?) => {{
        struct Within(f64);
        impl ::insta::Comparator for Within {
            fn matches(&self, expected: &::insta::Snapshot, found: &::insta::Snapshot) -> bool {
                expected.as_text().zip(found.as_text()).is_some_and(|(expected, found)| {
                    $crate::texts_agree(&expected.to_string(), &found.to_string(), self.0)
                })
            }

            fn dyn_clone(&self) -> Box<dyn ::insta::Comparator> {
                Box::new(Self(self.0))
            }
        }
        ::insta::with_settings!(
            { comparator => Box::new(Within($tolerance)), omit_expression => true },
            { ::insta::assert_snapshot!($name, $text.to_string()) }
        )
    }};
}

#[test]
fn only_decimals_may_differ_and_only_within_the_tolerance() {
    let agrees = |found| texts_agree("round 1000000: 9.9999999e-1 0.0", found, 1e-5);
    assert!(agrees("round 1000000: 1.0000001e0 -3.0e-12"));
    assert!(!agrees("round 1000000: 1.0001e0 0.0"));
    assert!(!agrees("round 1000000: 1.0 1.0e-9"));
    assert!(!agrees("round 1000001: 1.0 0.0"));
    assert!(!agrees("round 1000000: NaN 0.0"));
    assert!(!agrees("round 1000000: 1.0"));
}
