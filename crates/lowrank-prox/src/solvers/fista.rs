use std::mem::swap;

use lowrank_core::{Input, Observer, Real, Run, Stopping, check, memory, unobserved};
use nalgebra::DMatrix;

use super::STOPPING;
use super::admm::Alternation;
use super::driver::{Boxed, Certificate, Plateau, Solver, Standing, drive};
use super::stationarity::{Search, Step};
use super::vectors::{Metric, combine, extrapolate, ratio};
use crate::prox::is_in_range;
use crate::{Error, Prox, Smooth, Solution};

/// Steps that do not shrink by this factor in a hundred rounds show a badly conditioned problem.
const GOOD_PROGRESS: f64 = 10.0;
/// ADMM need not converge unless the penalty is convex, so it then waits for these further rounds.
const PATIENCE_IF_NOT_CONVEX: usize = 1000;
/// A duality gap is worth a factorisation that takes as long as this many rounds.
const CHEAP: usize = 100;

/// Accelerated proximal gradient descent (Beck and Teboulle, 2009) on `loss(X) + penalty(X)`.
///
/// The momentum restarts whenever it points uphill (O'Donoghue and Candès, 2015). With a penalty
/// that is not convex, the answer is a stationary point.
///
/// A common offset or uneven columns in a design make gradient steps too short to arrive. So where
/// progress on a [`LeastSquares`](crate::LeastSquares) loss is slow, the run goes on with the
/// factorised steps of [`Admm`](crate::Admm).
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("ista", "apg", "proximal_gradient"))]
pub struct Fista {
    /// When to stop. The tolerance applies to each column's relative step, and to the relative
    /// duality gap or, where the terms give none, to the optimality conditions. If rounding ends
    /// all progress first, a gap of 0.1% still counts as converged.
    pub stopping: Stopping,
}

impl Default for Fista {
    fn default() -> Self {
        Self { stopping: STOPPING }
    }
}

impl Fista {
    /// Minimises from `start`. A run that does not converge is an error.
    pub fn solve<'a, T: Real>(
        &self,
        loss: &dyn Smooth<T>,
        penalty: &dyn Prox<T>,
        start: impl Into<Input<'a, T>>,
    ) -> Result<Solution<T>, Error> {
        Ok(self.run(loss, penalty, start, unobserved)?.converged()?)
    }

    /// Like [`solve`](Self::solve), but `observer` sees each round and may cancel.
    pub fn run<'a, T: Real>(
        &self,
        loss: &dyn Smooth<T>,
        penalty: &dyn Prox<T>,
        start: impl Into<Input<'a, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<Solution<T>>, Error> {
        drive(
            Descent::boxed(loss, penalty, start.into().into_owned())?,
            self.stopping,
            &mut observer,
        )
    }
}

/// A matrix as it is in this round, and as it was in the last.
struct Latest<T: Real> {
    now: DMatrix<T>,
    before: DMatrix<T>,
}

impl<T: Real> Latest<T> {
    fn new(first: DMatrix<T>) -> Self {
        Self { before: first.clone(), now: first }
    }

    /// Keeps the present value as the last, and gives the place for the next.
    fn next(&mut self) -> &mut DMatrix<T> {
        swap(&mut self.now, &mut self.before);
        &mut self.now
    }

    fn change(&self) -> f64 {
        Metric::PLAIN.distance(&self.now, &self.before)
    }
}

struct Descent<'a, T: Real> {
    loss: &'a dyn Smooth<T>,
    penalty: &'a dyn Prox<T>,
    /// L.
    lipschitz: T,
    /// The `1 / L` that gave the point.
    step: T,
    /// t.
    momentum: T,
    /// X.
    point: Latest<T>,
    /// Y: the point, moved on by the momentum.
    extrapolated: Latest<T>,
    /// The loss's gradient at Y.
    gradient: Latest<T>,
    /// The operator's argument.
    descended: DMatrix<T>,
    search: Option<Search>,
    progress: Plateau,
    rounds: usize,
}

impl<'a, T: Real> Descent<'a, T> {
    fn boxed(
        loss: &'a dyn Smooth<T>,
        penalty: &'a dyn Prox<T>,
        start: DMatrix<T>,
    ) -> Result<Boxed<'a, T>, Error> {
        check::data("the start", start.as_view())?;
        if let Some(squares) = loss.as_least_squares().filter(|it| !it.has_squares_in_range()) {
            return Alternation::boxed(squares, penalty, start, None);
        }
        memory::check::<T>(7 * start.len())?;
        let lipschitz = loss.lipschitz_constant()?;
        check::non_negative("the Lipschitz constant", lipschitz)?;
        let lipschitz = if lipschitz.is_zero() { T::one() } else { lipschitz };
        let mut gradient = start.clone();
        loss.gradient_into(&start, &mut gradient)?;
        Ok(Box::new(Self {
            loss,
            penalty,
            lipschitz,
            step: lipschitz.recip(),
            momentum: T::one(),
            point: Latest::new(start.clone()),
            extrapolated: Latest::new(start.clone()),
            gradient: Latest::new(gradient),
            descended: start,
            search: None,
            progress: Plateau::new(GOOD_PROGRESS),
            rounds: 0,
        }))
    }

    /// `X = prox(Y - gradient / L, 1 / L)`. Returns `|X - Y|`.
    fn descend(&mut self) -> Result<f64, Error> {
        self.step = self.lipschitz.recip();
        let terms = [(T::one(), &self.extrapolated.now), (-self.step, &self.gradient.now)];
        combine(&mut self.descended, terms);
        self.penalty.apply(self.descended.as_view(), self.step, self.point.next().as_view_mut())?;
        Ok(Metric::PLAIN.distance(&self.point.now, &self.extrapolated.now))
    }

    /// `t = 1` if `<X - Y, X - X_last> < 0`, which the law of cosines tells from three norms.
    fn restart_if_uphill(&mut self, step_norm: f64, change: f64) {
        let carried = Metric::PLAIN.distance(&self.extrapolated.now, &self.point.before);
        if carried > step_norm.hypot(change) {
            self.momentum = T::one();
        }
    }

    /// `t' = (1 + sqrt(1 + 4 t^2)) / 2` and `Y = X + (t - 1) / t' (X - X_last)`.
    fn extrapolate(&mut self) -> Result<(), Error> {
        let momentum = T::of(0.5) + T::of(0.5).hypot(self.momentum);
        let factor = (self.momentum - T::one()) / momentum;
        extrapolate(self.extrapolated.next(), &self.point.before, &self.point.now, factor);
        self.momentum = momentum;
        self.loss.gradient_into(&self.extrapolated.now, self.gradient.next())
    }

    /// Raises L if the gradient has changed faster than that allows.
    fn check_lipschitz(&mut self, point_norm: f64) {
        let distance = self.extrapolated.change();
        if distance > T::EPSILON.as_f64().sqrt() * point_norm {
            let rate = T::of(self.gradient.change() / distance);
            if rate > self.lipschitz * T::of(1.01) {
                (self.lipschitz, self.momentum) = (rate * T::of(1.1), T::one());
            }
        }
    }
}

impl<'a, T: Real> Solver<'a, T> for Descent<'a, T> {
    fn advance(&mut self) -> Result<f64, Error> {
        let step_norm = self.descend()?;
        let (point_norm, change) = (Metric::PLAIN.norm(&self.point.now), self.point.change());
        self.restart_if_uphill(step_norm, change);
        self.extrapolate()?;
        self.check_lipschitz(point_norm);

        let movement = ratio(step_norm.max(change), point_norm);
        self.progress.record(movement);
        self.rounds += 1;
        Ok(movement)
    }

    fn certify(&mut self) -> Result<Certificate, Error> {
        let (point, objective) = (&self.point.now, self.objective()?);
        let strict_error = Metric::PLAIN.worst_column([point, &self.point.before], &[point]);
        let bound = self.loss.lower_bound(point, self.penalty)?.map(T::as_f64);
        let gap = (bound.filter(|bound| bound.is_finite() && is_in_range::<T>(objective)))
            .map(|bound| (objective - bound).max(0.0) / objective.abs());
        let (loss, penalty) = (self.loss, self.penalty);
        let step = Step { loss, penalty, argument: &self.descended, point, step: self.step };
        let error = match gap {
            _ if step.is_exact_fit(objective)? => 0.0,
            Some(gap) => gap,
            None => step.error(objective, &mut self.search)?.max(strict_error),
        };
        Ok(Certificate { gap, error, strict_error })
    }

    fn objective(&self) -> Result<f64, Error> {
        let point = &self.point.now;
        Ok(self.loss.loss(point)?.as_f64() + self.penalty.evaluate(point.as_view())?.as_f64())
    }

    fn point(&self) -> &DMatrix<T> {
        &self.point.now
    }

    fn successor(&self, standing: Standing) -> Result<Option<Boxed<'a, T>>, Error> {
        let Some(squares) = self.loss.as_least_squares() else { return Ok(None) };
        let is_convex = self.penalty.is_convex();
        let (cost, is_tall) = (squares.rounds_per_factorisation(), squares.is_tall());
        let patience = cost + if is_convex { 0 } else { PATIENCE_IF_NOT_CONVEX };
        let is_due = match standing {
            Standing::Moving => self.progress.has_lasted(patience),
            Standing::Stalled => true,
            Standing::LacksOnlyAGap => is_convex && is_tall && cost <= self.rounds.max(CHEAP),
        };
        let start = || self.point.now.clone();
        is_due.then(|| Alternation::boxed(squares, self.penalty, start(), None)).transpose()
    }
}
