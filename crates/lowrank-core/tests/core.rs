//! The shared loop and the input checks.

use std::ops::ControlFlow;

use lowrank_core::{
    Error, Input, InputError, Iteration, Output, Progress, Run, Stop, Stopping, check, memory,
    row_major, unobserved,
};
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

#[test]
fn only_a_matrix_without_contiguous_columns_is_copied() {
    let matrix = DMatrix::from_fn(40, 37, |row, column| (100 * row + column) as f64);
    let block = matrix.view((2, 3), (5, 4));
    assert_eq!(Input::from(block).view().as_ptr(), block.as_ptr());
    let by_rows = matrix.transpose();
    assert_eq!(Input::from(row_major(by_rows.as_slice(), 40, 37).unwrap()).view(), matrix);
    assert!(row_major(by_rows.as_slice(), 40, 38).is_err());
}

#[test]
fn a_strided_output_keeps_the_entries_between() {
    let mut matrix = DMatrix::from_element(4, 2, 1.0);
    Output::from(matrix.rows_with_step_mut(0, 2, 1)).write(|mut out| out *= 5.0);
    assert_eq!(matrix.as_slice(), [5.0, 1.0].repeat(4));
}

#[cfg(feature = "ndarray")]
#[test]
fn an_array_reads_the_same_in_any_order() {
    let array = ndarray::Array2::from_shape_fn((5, 3), |(row, column)| (10 * row + column) as f64);
    let expected = DMatrix::from_fn(5, 3, |row, column| array[(row, column)]);
    assert_eq!(Input::from(&array).view(), expected);
    assert_eq!(Input::from(array.t()).view(), expected.transpose());
    assert_eq!(Input::from(array.t()).view().as_ptr(), array.as_ptr());
    let mut reversed = array.view();
    reversed.invert_axis(ndarray::Axis(0));
    assert_eq!(Input::from(reversed).view().row(0), expected.row(4));
}

#[test]
fn work_beyond_any_memory_is_refused_with_its_size() {
    assert_eq!(memory::check::<f64>(1 << 57), Err(Error::OutOfMemory { bytes: 1 << 60 }));
    assert_eq!(memory::check::<f64>(1 << 24), Ok(()));
}
