use lowrank_core::{Input, Iteration, Observer, Real, Run, Stopping, check, unobserved};
use lowrank_linalg::{dot, l2_norm};
use nalgebra::DMatrix;

use super::STOPPING;
use crate::{Error, Prox, Solution};

/// The duality gap costs as much as a round, so it is measured this seldom.
const ROUNDS_PER_GAP: usize = 10;

/// A convex loss whose gradient changes at a bounded rate.
pub trait Smooth<T: Real>: Sync {
    /// The loss at `point`.
    fn loss(&self, point: &DMatrix<T>) -> Result<T, Error>;

    /// Writes the gradient at `point`, which has the same shape.
    fn gradient_into(&self, point: &DMatrix<T>, out: &mut DMatrix<T>) -> Result<(), Error>;

    /// The gradient's Lipschitz constant, roughly. The solver raises it where it proves too low.
    fn curvature(&self) -> Result<T, Error>;

    /// A lower bound on the least loss plus `penalty`, which is tight if `point` attains that.
    fn lower_bound(&self, _point: &DMatrix<T>, _penalty: &dyn Prox<T>) -> Result<Option<T>, Error> {
        Ok(None)
    }
}

/// Accelerated proximal gradient descent (Beck and Teboulle, 2009) on `loss(X) + penalty(X)`.
///
/// The momentum restarts whenever it points uphill (O'Donoghue and Candès, 2015). With a penalty
/// that is not convex, the answer is a stationary point.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fista {
    /// When to stop. The tolerance applies to the duality gap over the objective. Where the terms
    /// give no gap, it applies to a step's length over the point's. It also stops once the steps
    /// are only rounding.
    pub stopping: Stopping,
}

impl Default for Fista {
    fn default() -> Self {
        Self { stopping: STOPPING }
    }
}

impl Fista {
    /// Minimises from `start`. Running out of rounds is an error.
    pub fn solve<'a, T: Real>(
        &self,
        loss: &impl Smooth<T>,
        penalty: &impl Prox<T>,
        start: impl Into<Input<'a, T>>,
    ) -> Result<Solution<T>, Error> {
        Ok(self.run(loss, penalty, start, unobserved)?.converged()?)
    }

    /// Like [`solve`](Self::solve), but `observer` sees each round and may cancel.
    pub fn run<'a, T: Real>(
        &self,
        loss: &impl Smooth<T>,
        penalty: &impl Prox<T>,
        start: impl Into<Input<'a, T>>,
        observer: impl Observer,
    ) -> Result<Run<Solution<T>>, Error> {
        let start = start.into().into_owned();
        check::data("the start", start.as_view())?;
        let curvature = loss.curvature()?;
        check::non_negative("the curvature", curvature)?;
        let mut gradient = start.clone();
        loss.gradient_into(&start, &mut gradient)?;
        let mut descent = Descent {
            loss,
            penalty,
            curvature: if curvature.is_zero() { T::one() } else { curvature },
            momentum: T::one(),
            point: start.clone(),
            ahead: start.clone(),
            gradient,
            scratch: [start.clone(), start],
            rounds: 0,
            relative_gap: None,
        };
        let report = self.stopping.within_precision::<T>().iterate(&mut descent, observer)?;
        let duality_gap = descent.gap()?.map(|(gap, _)| gap);
        Ok(Run::new(Solution { point: descent.point, duality_gap, report }, report))
    }
}

struct Descent<'a, T: Real, Loss, Penalty> {
    loss: &'a Loss,
    penalty: &'a Penalty,
    curvature: T,
    momentum: T,
    point: DMatrix<T>,
    /// The point moved on by its momentum, and the gradient there.
    ahead: DMatrix<T>,
    gradient: DMatrix<T>,
    scratch: [DMatrix<T>; 2],
    rounds: usize,
    relative_gap: Option<T>,
}

impl<T: Real, Loss: Smooth<T>, Penalty: Prox<T>> Iteration for Descent<'_, T, Loss, Penalty> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let step = self.step_downhill()?;
        self.look_ahead()?;
        if self.rounds.is_multiple_of(ROUNDS_PER_GAP) {
            self.relative_gap = self.gap()?.map(|(gap, size)| gap / size.max(T::MIN_POSITIVE));
        }
        self.rounds += 1;
        Ok(self.relative_gap.filter(|_| step > T::EPSILON).unwrap_or(step).as_f64())
    }

    fn objective(&self) -> Result<f64, Error> {
        Ok((self.loss.loss(&self.point)? + self.penalty.value(&self.point)?).as_f64())
    }
}

impl<T: Real, Loss: Smooth<T>, Penalty: Prox<T>> Descent<'_, T, Loss, Penalty> {
    /// `point = prox(ahead - gradient / curvature)`. Leaves the point's move in the first scratch
    /// matrix, and returns the relative length of the step.
    fn step_downhill(&mut self) -> Result<T, Error> {
        let (step, [moved, stepped]) = (self.curvature.recip(), &mut self.scratch);
        combine(stepped, &self.ahead, -step, &self.gradient);
        self.penalty.prox_into(&*stepped, step, &mut *moved)?;
        std::mem::swap(&mut self.point, moved);
        moved.zip_apply(&self.point, |old, new| *old = new - *old);
        combine(stepped, &self.point, -T::one(), &self.ahead);
        if dot(stepped.as_slice(), moved.as_slice()) < T::zero() {
            self.momentum = T::one();
        }
        Ok(l2_norm(stepped.as_slice()) / l2_norm(self.point.as_slice()).max(T::MIN_POSITIVE))
    }

    /// Moves on by the momentum. The change of the gradient on the way tests the curvature.
    fn look_ahead(&mut self) -> Result<(), Error> {
        let [moved, next] = &mut self.scratch;
        let momentum = T::of(0.5) + T::of(0.5).hypot(self.momentum);
        combine(next, &self.point, (self.momentum - T::one()) / momentum, moved);
        self.momentum = momentum;
        std::mem::swap(&mut self.ahead, next);
        std::mem::swap(&mut self.gradient, moved);
        self.loss.gradient_into(&self.ahead, &mut self.gradient)?;

        *next -= &self.ahead;
        *moved -= &self.gradient;
        let (distance, change) = (l2_norm(next.as_slice()), l2_norm(moved.as_slice()));
        let is_measurable = distance > T::EPSILON.sqrt() * l2_norm(self.ahead.as_slice());
        if is_measurable && change > self.curvature * distance * T::of(1.01) {
            (self.curvature, self.momentum) = (change / distance * T::of(1.1), T::one());
        }
        Ok(())
    }

    /// The duality gap, and the size of the objective.
    fn gap(&self) -> Result<Option<(T, T)>, Error> {
        let Some(bound) = self.loss.lower_bound(&self.point, self.penalty)? else {
            return Ok(None);
        };
        let objective = T::of(self.objective()?);
        Ok(Some(((objective - bound).max(T::zero()), objective.abs())))
    }
}

/// `out = a + factor b`.
fn combine<T: Real>(out: &mut DMatrix<T>, a: &DMatrix<T>, factor: T, b: &DMatrix<T>) {
    for ((out, &a), &b) in out.as_mut_slice().iter_mut().zip(a.as_slice()).zip(b.as_slice()) {
        *out = a + factor * b;
    }
}
