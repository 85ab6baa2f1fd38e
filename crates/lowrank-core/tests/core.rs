//! The shared loop and the input checks.

use std::ops::ControlFlow;

use lowrank_core::{InputError, Iteration, Progress, Run, Stop, Stopping, check, unobserved};
use nalgebra::DMatrix;

struct Halving(f64);

impl Iteration for Halving {
    type Error = InputError;

    fn round(&mut self) -> Result<f64, InputError> {
        self.0 /= 2.0;
        Ok(self.0)
    }

    fn objective(&self) -> Result<f64, InputError> {
        Ok(self.0 * self.0)
    }
}

const STOPPING: Stopping = Stopping { tolerance: 0.1, max_rounds: 10 };

#[test]
fn stops_at_the_tolerance() {
    let report = STOPPING.iterate(&mut Halving(1.0), unobserved).unwrap();
    assert_eq!((report.rounds, report.stop), (4, Stop::Converged));
    assert_eq!((report.residual, report.objective), (1.0 / 16.0, 1.0 / 256.0));
}

#[test]
fn running_out_of_rounds_is_an_error_unless_a_partial_answer_is_asked_for() {
    let report = STOPPING.iterate(&mut Halving(1e6), unobserved).unwrap();
    let message = Run::new(7, report).converged().unwrap_err().to_string();
    assert!(message.contains("ran out of rounds at round 10"), "{message}");
    assert_eq!(Run::new(7, report).partial(), 7);
}

#[test]
fn an_observer_sees_each_round_and_can_cancel() {
    let mut objectives = Vec::new();
    let observer = |progress: &Progress<'_>| {
        objectives.extend(progress.objective());
        if progress.round == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert_eq!(STOPPING.iterate(&mut Halving(8.0), observer).unwrap().stop, Stop::Cancelled);
    assert_eq!(objectives, [16.0, 4.0]);
}

#[test]
fn a_residual_of_nan_never_counts_as_converged() {
    let report = STOPPING.iterate(&mut Halving(f64::NAN), unobserved).unwrap();
    assert_eq!(report.stop, Stop::RoundLimit);
}

#[test]
fn a_bad_entry_is_located() {
    let mut matrix = DMatrix::<f32>::zeros(4, 3);
    matrix[(2, 1)] = f32::INFINITY;
    let message = check::data("x", matrix.as_view()).unwrap_err().to_string();
    assert!(message.starts_with("x holds inf at row 2, column 1"), "{message}");
}
