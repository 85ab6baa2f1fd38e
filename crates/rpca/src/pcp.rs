use lowrank_core::{Observer, Real, Run, Stopping, check, unobserved};
use lowrank_linalg::{estimate_spectral_norm, frobenius_norm, largest_entry};
use lowrank_prox::NuclearTracker;
use nalgebra::DMatrixView;

use crate::pursuit::{Pursuit, Schedule};
use crate::{Decomposition, Error};

/// Below this short side, rounds are cheap, and a fast schedule can stall short of the optimum.
const NARROW: usize = 200;

/// Principal component pursuit (Candès, Li, Ma and Wright, 2011): minimises
/// `|L|_* + weight |S|_1` with `L + S = X`.
///
/// The solver is the inexact augmented Lagrangian method (Lin, Chen and Ma, 2010). It finds the
/// rank itself, and keeps three matrices of the input's size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pcp {
    /// The weight of the sparse part: by default `1 / sqrt(the longer side)`.
    pub weight: Option<f64>,
    /// The penalty's growth in a round: by default 1.5, or 1.25 if a side is under 200. A slower
    /// one ends nearer the optimum, which matters where the errors are barely sparse enough.
    pub growth: Option<f64>,
    /// When to stop. The tolerance applies to `|X - L - S|`, relative to the smaller of `|X|` and
    /// `|L|`, so that huge errors do not hide an inaccurate `L`. In `f32` it is at least 2e-6.
    pub stopping: Stopping,
}

impl Default for Pcp {
    fn default() -> Self {
        Self { weight: None, growth: None, stopping: Stopping { tolerance: 1e-7, max_rounds: 500 } }
    }
}

impl Pcp {
    /// The default weight for a matrix of this shape.
    pub fn usual_weight((rows, columns): (usize, usize)) -> f64 {
        (rows.max(columns) as f64).sqrt().recip()
    }

    /// Splits `matrix`. Running out of rounds is an error.
    pub fn fit<'a, T: Real>(
        &self,
        matrix: impl Into<DMatrixView<'a, T>>,
    ) -> Result<Decomposition<T>, Error> {
        Ok(self.run(matrix, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel, and an unfinished
    /// answer can be kept.
    pub fn run<'a, T: Real>(
        &self,
        matrix: impl Into<DMatrixView<'a, T>>,
        observer: impl Observer,
    ) -> Result<Run<Decomposition<T>>, Error> {
        let matrix = matrix.into();
        let _span = tracing::info_span!("pcp", shape = ?matrix.shape()).entered();
        let schedule = self.schedule(matrix)?;
        let mut pursuit = Pursuit::new(matrix, NuclearTracker::default(), schedule)?;
        let report = schedule.stopping.iterate(&mut pursuit, observer)?;
        let (parts, tracker) = pursuit.finish();
        let factors = tracker.factors(&parts.low_rank)?;
        Ok(Run::new(Decomposition { parts, factors, report, schedule }, report))
    }

    fn schedule<T: Real>(&self, matrix: DMatrixView<'_, T>) -> Result<Schedule<T>, Error> {
        check::data("the matrix", matrix)?;
        check::non_negative("the matrix's norm", frobenius_norm(matrix))?;
        self.stopping.check()?;
        let weight = self.weight.unwrap_or(Self::usual_weight(matrix.shape()));
        let is_narrow = matrix.nrows().min(matrix.ncols()) < NARROW;
        let growth = self.growth.unwrap_or(if is_narrow { 1.25 } else { 1.5 });
        check::positive("the weight", T::of(weight))?;
        check::parameter("the penalty's growth", growth, "above 1", growth > 1.0)?;

        let norm = estimate_spectral_norm(matrix)?.max(T::MIN_POSITIVE);
        let (weight, threshold) = (T::of(weight), norm / T::of(1.25));
        let tolerance = self.stopping.tolerance.max(16.0 * T::EPSILON.as_f64());
        Ok(Schedule {
            weight,
            threshold,
            // The largest multiple of X that is feasible in the dual problem.
            first_multiplier: threshold / norm.max(largest_entry(matrix) / weight),
            growth: T::of(growth),
            stopping: Stopping { tolerance, ..self.stopping },
        })
    }
}
