//! The stopping rule that both solvers share.

use lowrank_core::{Iteration, Observer, Real, Run, Stop, Stopping};
use nalgebra::DMatrix;

use crate::{Error, Solution};

/// A certificate costs about as much as a round, so it is sought this seldom.
const ROUNDS_PER_CERTIFICATE: usize = 5;
/// The rounds that may pass without progress, at the least.
const PATIENCE: usize = 100;
/// The relative gap that still counts as converged, once rounding has ended all progress.
const ACCEPTABLE_GAP: f64 = 1e-3;

/// An algorithm that moves a point, and can say how near to optimal that is.
pub trait Solver<'a, T: Real>: Send {
    /// Runs one round, and returns how far that moved the state, relative to its norm.
    fn advance(&mut self) -> Result<f64, Error>;

    /// Tests the present point.
    fn certify(&mut self) -> Result<Certificate, Error>;

    fn objective(&self) -> Result<f64, Error>;

    fn point(&self) -> &DMatrix<T>;

    /// A method that should go on from here in place of this one.
    fn successor(&self, _: Standing) -> Result<Option<Boxed<'a, T>>, Error> {
        Ok(None)
    }
}

pub type Boxed<'a, T> = Box<dyn Solver<'a, T> + 'a>;

/// Why a run is not finished.
pub enum Standing {
    Moving,
    /// Rounding has ended all progress.
    Stalled,
    /// The point meets the tolerance by the optimality conditions.
    LacksOnlyAGap,
}

/// What is known of a point. All of it is relative.
#[derive(Clone, Copy)]
pub struct Certificate {
    /// The duality gap, where there is one.
    pub gap: Option<f64>,
    /// The gap beyond rounding, or else the violation of the optimality conditions.
    pub error: f64,
    /// What should also meet the tolerance, unless rounding prevents it: above all, the movement
    /// of the least settled column.
    pub strict_error: f64,
}

impl Certificate {
    /// What the tolerance applies to. It is NaN if the error is.
    fn residual(self) -> f64 {
        if self.strict_error > self.error { self.strict_error } else { self.error }
    }
}

/// The relative movement below which the operators' own rounding may be all that moves a point.
pub fn noise_level<T: Real>() -> f64 {
    T::EPSILON.as_f64().cbrt().powi(2)
}

/// The error that still counts as converged without a gap, once rounding has ended all progress.
pub fn acceptable_error<T: Real>() -> f64 {
    (8.0 * T::EPSILON.as_f64()).sqrt()
}

/// A misfit of this share of the data is an exact fit.
pub fn exact_fit_level<T: Real>() -> f64 {
    (4.0 * T::EPSILON.as_f64()).max(1e-13)
}

/// Counts the rounds since a measure last fell by a given factor.
pub struct Plateau {
    factor: f64,
    level: f64,
    rounds: usize,
}

impl Plateau {
    pub fn new(factor: f64) -> Self {
        Self { factor, level: f64::INFINITY, rounds: 0 }
    }

    pub fn record(&mut self, measure: f64) {
        self.rounds += 1;
        if measure * self.factor < self.level {
            (self.level, self.rounds) = (measure, 0);
        }
    }

    /// Whether it has lasted for the usual patience and these `further` rounds.
    pub fn has_lasted(&self, further: usize) -> bool {
        self.rounds > PATIENCE + further
    }
}

/// Runs `solver` until its point has settled and is certified.
pub fn drive<T: Real>(
    solver: Boxed<'_, T>,
    stopping: Stopping,
    observer: &mut dyn Observer,
) -> Result<Run<Solution<T>>, Error> {
    let stopping = stopping.within_precision::<T>();
    let mut state = Driver::new(solver, stopping.tolerance);
    let mut report = stopping.iterate(&mut state, observer)?;
    if report.stop != Stop::Converged {
        let Certificate { gap, error, .. } = state.solver.certify()?;
        let acceptable = match (report.stop, gap) {
            (Stop::Stalled, Some(_)) => ACCEPTABLE_GAP,
            (Stop::Stalled, None) => acceptable_error::<T>(),
            // A proof makes it needless for the point to settle.
            (Stop::RoundLimit, Some(_)) => stopping.tolerance,
            _ => 0.0,
        };
        report.gap = gap;
        if error < acceptable {
            (report.stop, report.residual) = (Stop::Converged, error);
        }
    }
    let duality_gap = report.gap.map(|gap| T::of(gap * report.objective.abs()));
    Ok(Run::new(Solution { point: state.solver.point().clone(), duality_gap, report }, report))
}

struct Driver<'a, T> {
    solver: Boxed<'a, T>,
    tolerance: f64,
    rounds: usize,
    /// The latest, unless the point has moved much since.
    certificate: Option<Certificate>,
    /// Of the residual, while the point moves by no more than noise.
    rest: Plateau,
}

impl<'a, T: Real> Driver<'a, T> {
    /// A fall by this factor is progress.
    const PROGRESS: f64 = 1.1;

    fn new(solver: Boxed<'a, T>, tolerance: f64) -> Self {
        Self { solver, tolerance, rounds: 0, certificate: None, rest: Plateau::new(Self::PROGRESS) }
    }
}

impl<T: Real> Iteration for Driver<'_, T> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let movement = self.solver.advance()?;
        self.rounds += 1;
        let is_quiet = movement < self.tolerance.max(noise_level::<T>());
        if self.rounds.is_multiple_of(ROUNDS_PER_CERTIFICATE) {
            self.certificate = is_quiet.then(|| self.solver.certify()).transpose()?;
        }
        let residual = match self.certificate {
            Some(latest) => latest.residual(),
            // A small step alone does not meet the tolerance.
            None => movement.max(self.tolerance),
        };
        if self.certificate.is_some() && movement < noise_level::<T>() {
            self.rest.record(residual);
        }
        let standing = match (residual < self.tolerance, self.gap()) {
            (true, Some(_)) => return Ok(residual),
            (true, None) => Standing::LacksOnlyAGap,
            (false, _) if self.has_stalled() => Standing::Stalled,
            (false, _) => Standing::Moving,
        };
        if let Some(successor) = self.solver.successor(standing)? {
            *self = Self::new(successor, self.tolerance);
            return Ok(residual.max(self.tolerance));
        }
        Ok(residual)
    }

    fn objective(&self) -> Result<f64, Error> {
        self.solver.objective()
    }

    fn gap(&self) -> Option<f64> {
        self.certificate?.gap
    }

    fn has_stalled(&self) -> bool {
        self.rest.has_lasted(self.rounds / 4)
    }
}
