use std::collections::VecDeque;

use lowrank_core::{Real, check};
use lowrank_linalg::{l1_norm, larger};
use nalgebra::{DMatrixView, DMatrixViewMut};

use crate::passes::{map_columns, sum, sum_columns};
use crate::{Error, Prox};

/// The total variation of each column, `f(x) = weight * (sum of |x_(i+1) - x_i|)`, which favours
/// flat stretches.
///
/// Its operator is exact, by dynamic programming (Johnson, 2013). It takes linear time on any
/// signal, and scratch space of a column's size.
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias("tv", "fused_lasso"))]
pub struct TotalVariation<T> {
    weight: T,
}

impl<T: Real> TotalVariation<T> {
    /// The variation times a `weight` λ of at least 0.
    pub fn new(weight: T) -> Result<Self, Error> {
        check::non_negative("the weight", weight)?;
        Ok(Self { weight })
    }
}

impl<T: Real> Prox<T> for TotalVariation<T> {
    fn evaluate(&self, matrix: DMatrixView<'_, T>) -> Result<T, Error> {
        let jumps = |x: &[T]| sum(x.array_windows().map(|&[a, b]| (b - a).abs()));
        Ok(sum_columns(self.weight, matrix, jumps))
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, T>,
        step: T,
        out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        map_columns(matrix, out, |_, column, out| {
            // This weight already gives a constant, and a larger one would only lose digits.
            flatten(column, (step * self.weight).min(l1_norm(column)).as_f64(), out);
        })
    }

    fn is_convex(&self) -> bool {
        true
    }
}

/// Where the derivative of the cost so far, which is piecewise linear, changes.
struct Knot {
    place: f64,
    slope: f64,
    intercept: f64,
}

/// Going forward, it finds the range to which each entry is held, given the next. Going back, it
/// clips the entries to them.
fn flatten<T: Real>(signal: &[T], weight: f64, out: &mut [T]) {
    let mut knots = VecDeque::<Knot>::with_capacity(64);
    let mut uppers = Vec::with_capacity(signal.len());
    for (at, (entry, lower)) in signal.iter().zip(&mut *out).enumerate() {
        let incoming = if at == 0 { 0.0 } else { weight };
        let outgoing = if at + 1 == signal.len() { 0.0 } else { weight };

        let (mut slope, mut intercept) = (1.0, outgoing - incoming - entry.as_f64());
        while let Some(knot) = knots.front().filter(|knot| slope * knot.place + intercept < 0.0) {
            (slope, intercept) = (slope + knot.slope, intercept + knot.intercept);
            knots.pop_front();
        }
        let first = Knot { place: -intercept / slope, slope, intercept };

        let (mut slope, mut intercept) = (1.0, incoming - outgoing - entry.as_f64());
        while let Some(knot) = knots.back().filter(|knot| slope * knot.place + intercept > 0.0) {
            (slope, intercept) = (slope - knot.slope, intercept - knot.intercept);
            knots.pop_back();
        }
        let last = Knot { place: -intercept / slope, slope: -slope, intercept: -intercept };

        *lower = T::of(first.place);
        uppers.push(T::of(last.place));
        knots.push_front(first);
        knots.push_back(last);
    }
    let mut next = out[out.len() - 1];
    for (lower, &upper) in out.iter_mut().zip(&uppers).rev() {
        next = larger(if next < upper { next } else { upper }, *lower);
        *lower = next;
    }
}
