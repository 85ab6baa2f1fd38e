use std::borrow::Cow;
use std::mem::swap;

use lowrank_core::{Input, Observer, Place, Real, Run, Stopping, check, memory, unobserved};
use nalgebra::DMatrix;

use super::STOPPING;
use super::driver::{
    Boxed, Certificate, Solver, acceptable_error, drive, exact_fit_level, noise_level,
};
use super::factorised::Factorised;
use super::rho::{Balance, distance_to_minimisers, natural_step};
use super::vectors::{Metric, combine, extrapolate, ratio};
use crate::prox::is_in_range;
use crate::{Dual, Error, Prox, Solution};

/// α - 1, the over-relaxation of a convex least-squares problem.
const OVERSHOOT: f64 = 0.6;
/// The step grows by this factor while the multiplier is lost in the point's rounding.
const MAGNIFICATION: f64 = 16.0;

/// The alternating direction method of multipliers, on `first(X) + second(X)`.
///
/// Neither term need be smooth. The answer comes from `second`'s operator, so give that place to a
/// constraint or a sparse penalty. With a [`LeastSquares`](crate::LeastSquares) loss it comes from
/// the other term's, and the design's columns are evened out as far as that term allows.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "douglas_rachford")]
pub struct Admm {
    /// ρ in the first round, which is one over the operators' step. `None` finds one from the two
    /// terms, in their own units. It then adapts, to keep the primal and dual residuals alike.
    #[doc(alias("step", "mu"))]
    pub rho: Option<f64>,
    /// When to stop. The tolerance applies to each column's primal and dual residuals, and to the
    /// relative duality gap where the terms give one. If rounding ends all progress first, a gap of
    /// 0.1% still counts as converged.
    pub stopping: Stopping,
}

impl Default for Admm {
    fn default() -> Self {
        Self { rho: None, stopping: STOPPING }
    }
}

impl Admm {
    /// Minimises from `start`. A run that does not converge is an error.
    pub fn solve<'a, T: Real>(
        &self,
        first: &dyn Prox<T>,
        second: &dyn Prox<T>,
        start: impl Into<Input<'a, T>>,
    ) -> Result<Solution<T>, Error> {
        Ok(self.run(first, second, start, unobserved)?.converged()?)
    }

    /// Like [`solve`](Self::solve), but `observer` sees each round and may cancel.
    pub fn run<'a, T: Real>(
        &self,
        first: &dyn Prox<T>,
        second: &dyn Prox<T>,
        start: impl Into<Input<'a, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<Solution<T>>, Error> {
        let solver = Alternation::boxed(first, second, start.into().into_owned(), self.rho)?;
        drive(solver, self.stopping, &mut observer)
    }
}

/// ADMM on `f(X) + g(Z)` subject to `X = Z`.
pub(super) struct Alternation<'a, T: Real> {
    first: &'a dyn Prox<T>,
    second: &'a dyn Prox<T>,
    /// `f`, if it is a least-squares loss.
    factorised: Option<Cow<'a, Factorised>>,
    /// `1 / rho`, for a row whose scale is 1.
    step: f64,
    /// The balance does not go below this.
    least_step: f64,
    balance: Balance,
    /// X.
    copy: DMatrix<T>,
    /// Z, and the last round's.
    point: DMatrix<T>,
    last_point: DMatrix<T>,
    /// U: the multiplier over rho.
    multiplier: DMatrix<T>,
    /// The next operator's argument.
    argument: DMatrix<T>,
}

impl<'a, T: Real> Alternation<'a, T> {
    pub fn boxed(
        mut first: &'a dyn Prox<T>,
        mut second: &'a dyn Prox<T>,
        start: DMatrix<T>,
        rho: Option<f64>,
    ) -> Result<Boxed<'a, T>, Error> {
        check::data("the start", start.as_view())?;
        rho.map(|rho| check::positive("rho", T::of(rho))).transpose()?;
        memory::check::<T>(5 * start.len())?;
        if second.as_least_squares().is_some() {
            swap(&mut first, &mut second);
        }
        let squares = first.as_least_squares();
        squares.map(|loss| loss.check(start.as_view())).transpose()?;
        let factorised = squares.map(|loss| loss.factorised_for(second)).transpose()?;
        let step = match (rho, &factorised) {
            (Some(rho), _) => rho.recip(),
            (None, Some(loss)) => loss.natural_step(),
            (None, None) => natural_step([first, second], &start),
        };
        let state = Self {
            first,
            second,
            factorised,
            step,
            least_step: 0.0,
            balance: Balance::new(),
            copy: start.clone(),
            last_point: start.clone(),
            multiplier: DMatrix::zeros(start.nrows(), start.ncols()),
            argument: start.clone(),
            point: start,
        };
        match state.row_out_of_range(step) {
            Some(row) => Err(Error::OutOfRange(Place::Column(row))),
            None => Ok(Box::new(state)),
        }
    }

    fn metric(&self) -> Metric<'_> {
        Metric(self.factorised.as_ref().and_then(|loss| loss.scales()))
    }

    /// The first row whose own step the precision could not hold.
    fn row_out_of_range(&self, step: f64) -> Option<usize> {
        let scales = self.metric().0.unwrap_or(&[1.0]);
        scales.iter().position(|scale| !is_in_range::<T>(step / (scale * scale)))
    }

    /// `X = prox_f(Z - U)`.
    fn update_copy(&mut self) -> Result<(), Error> {
        combine(&mut self.argument, [(T::one(), &self.point), (-T::one(), &self.multiplier)]);
        let (argument, out) = (self.argument.as_view(), self.copy.as_view_mut());
        match &self.factorised {
            Some(loss) => loss.apply(argument, self.step, out),
            None => self.first.apply(argument, T::of(self.step), out),
        }
    }

    /// `Z = prox_g(α X + (1 - α) Z + U)`.
    fn update_point(&mut self) -> Result<(), Error> {
        let relaxes = self.factorised.is_some() && self.second.is_convex();
        let overshoot = T::of(if relaxes { OVERSHOOT } else { 0.0 });
        extrapolate(&mut self.argument, &self.point, &self.copy, overshoot);
        self.argument += &self.multiplier;
        swap(&mut self.point, &mut self.last_point);
        let own_step = |scale: &f64| T::of(self.step / (scale * scale));
        let steps = self.metric().0.map(|scales| Vec::from_iter(scales.iter().map(own_step)));
        let (argument, out) = (self.argument.as_view(), self.point.as_view_mut());
        match steps {
            Some(steps) => self.second.apply_by_row(argument, &steps, out),
            None => self.second.apply(argument, T::of(self.step), out),
        }
    }

    /// `U` is what the operator took from its argument: the step times a subgradient of `g` at `Z`.
    fn update_multiplier(&mut self) {
        combine(&mut self.multiplier, [(T::one(), &self.argument), (-T::one(), &self.point)]);
    }

    /// The primal residual `|X - Z|`, and the dual residual over rho, `|Z - Z_last|`.
    fn residuals(&self) -> [f64; 2] {
        [&self.copy, &self.last_point].map(|other| self.metric().distance(other, &self.point))
    }

    /// `|Z|` and `|U|`.
    fn norms(&self) -> [f64; 2] {
        [&self.point, &self.multiplier].map(|matrix| self.metric().norm(matrix))
    }

    fn multiply_step(&mut self, factor: f64) {
        let step = self.step * factor;
        if step >= self.least_step && self.row_out_of_range(step).is_none() {
            self.step = step;
            // Scaling up a multiplier that is tending to 0 would only blow the residuals up.
            let ([primal, dual], [point, multiplier]) = (self.residuals(), self.norms());
            let is_transient =
                multiplier < (4.0 * primal.max(dual)).max(T::EPSILON.as_f64() * point);
            if factor < 1.0 || !is_transient {
                self.multiplier *= T::of(factor);
            }
        }
    }

    /// Lifts the multiplier out of the point's rounding, and keeps the balance from undoing that.
    fn magnify(&mut self) {
        self.multiply_step(MAGNIFICATION);
        self.least_step = self.step;
    }

    /// A multiplier that is only rounding shows either that the point minimises each term alone, or
    /// that the step is too short for the terms to act.
    fn certify_without_multiplier(&mut self, strict_error: f64) -> Certificate {
        let distance = distance_to_minimisers([self.first, self.second], &self.point, self.step);
        let error = ratio(distance, self.metric().norm(&self.point));
        if error <= noise_level::<T>() {
            // The minimum may well be 0, and only an exact fit is then relatively near it.
            let strict_error = if error <= exact_fit_level::<T>() { strict_error } else { 1.0 };
            return Certificate { gap: None, error, strict_error };
        }
        self.magnify();
        Certificate { gap: None, error: 1.0, strict_error }
    }

    /// The residuals relative to the multiplier, which an offset does not inflate. The primal one
    /// is also held to the point, in case rho is far too small.
    fn relative_residual(&self) -> f64 {
        let ([point, multiplier], [primal, dual]) = (self.norms(), self.residuals());
        let beyond_rounding = |norm: f64| (norm - T::EPSILON.as_f64() * point).max(0.0);
        let reference = if point > 0.0 { multiplier.min(point) } else { multiplier };
        ratio(beyond_rounding(primal), reference).max(ratio(beyond_rounding(dual), multiplier))
    }

    /// `|f(Z) - f(X)|` over the objective. Where `f` is steep, a tiny primal residual can cost much.
    fn disagreement(&self) -> Result<f64, Error> {
        let [at_point, at_copy] =
            [&self.point, &self.copy].map(|it| self.first.evaluate(it.as_view()));
        let (difference, objective) = ((at_point? - at_copy?).as_f64(), self.objective()?);
        let is_known = difference.is_finite() && is_in_range::<T>(objective);
        Ok(if is_known { (difference / objective).abs() } else { 0.0 })
    }

    /// Whether one round with a far longer step lowers the objective. A huge entry of the multiplier
    /// can hide the others' residuals, while the step is too short for those entries to move.
    fn gains_from_a_longer_step(&self) -> Result<bool, Error> {
        let objective = self.objective()?;
        let after = |factor: f64| {
            let (step, multiplier) = (T::of(self.step * factor), &self.multiplier * T::of(factor));
            let copy = (&self.first).prox(&self.point - &multiplier, step)?;
            let point = (&self.second).prox(copy + multiplier, step)?;
            Ok::<_, Error>(((&self.first).value(&point)? + (&self.second).value(&point)?).as_f64())
        };
        let goal = objective - acceptable_error::<T>() * objective.abs();
        let factors = [0.25, 0.5, 0.75, 1.0].map(|power| T::EPSILON.as_f64().powf(-power));
        // An operator may refuse a step so long, which shows no gain.
        let gains = |factor| after(factor).is_ok_and(|value| value < goal);
        let is_testable =
            self.first.is_convex() && self.second.is_convex() && is_in_range::<T>(goal);
        Ok(is_testable && factors.into_iter().any(gains))
    }

    /// The relative gap to the dual objective `-f*(-Y) - g*(Y)`, at the multiplier `Y`.
    fn duality_gap(&self) -> Result<Option<f64>, Error> {
        let multiplier = &self.multiplier / T::of(self.step);
        let negated = -&multiplier;
        let terms = [(self.first, negated.as_view()), (self.second, multiplier.as_view())];
        let Some(conjugates) = Dual::of_sum(&terms)? else { return Ok(None) };
        let [first, second] = [self.first, self.second].map(|it| it.evaluate(self.point.as_view()));
        let objective = first?.as_f64() + second?.as_f64();
        let gap = (objective + conjugates.value.as_f64()) / objective.abs();
        Ok((is_in_range::<T>(objective) && gap.is_finite()).then_some(gap.max(0.0)))
    }
}

impl<'a, T: Real> Solver<'a, T> for Alternation<'a, T> {
    fn advance(&mut self) -> Result<f64, Error> {
        self.update_copy()?;
        self.update_point()?;
        self.update_multiplier();

        let ([primal, dual], [point, multiplier]) = (self.residuals(), self.norms());
        let is_rounding = primal.max(dual) <= T::EPSILON.as_f64() * point;
        // A multiplier that outgrows the point takes its digits, so it is held back.
        let restraint = if multiplier > point { point / multiplier } else { 1.0 };
        if !is_rounding && let Some(factor) = self.balance.factor(primal, dual * restraint) {
            self.multiply_step(factor);
        }
        Ok(ratio(primal.max(dual), point.max(multiplier)))
    }

    fn certify(&mut self) -> Result<Certificate, Error> {
        let references = [&self.point, &self.multiplier];
        let [primal, dual] = [&self.copy, &self.last_point]
            .map(|other| self.metric().worst_column([other, &self.point], &references));
        let strict_error = primal.max(dual);
        let [point, multiplier] = self.norms();
        if let Some(loss) = &self.factorised {
            let found = loss.certify(self.second, &self.point, &self.multiplier, self.step)?;
            let is_blurred = strict_error < 8.0 * T::EPSILON.as_f64() && multiplier < point;
            if is_blurred && self.step * MAGNIFICATION < loss.natural_step() {
                self.magnify();
            }
            return Ok(Certificate { strict_error: strict_error.max(found.strict_error), ..found });
        }
        let disagreement = self.disagreement()?;
        if multiplier <= noise_level::<T>() * point {
            return Ok(self.certify_without_multiplier(strict_error.max(disagreement)));
        }
        // One huge entry can dominate the objective, so here the gap does not replace the residuals.
        let gap = self.duality_gap()?;
        let strict_error = strict_error.max(gap.unwrap_or(0.0));
        let mut error = self.relative_residual().max(disagreement);
        if error < acceptable_error::<T>() && self.gains_from_a_longer_step()? {
            self.magnify();
            error = 1.0;
        }
        Ok(Certificate { gap, error, strict_error })
    }

    fn objective(&self) -> Result<f64, Error> {
        let point = self.point.as_view();
        let first = match &self.factorised {
            Some(loss) => loss.loss(&self.point)?,
            None => match self.first.evaluate(point)?.as_f64() {
                // Only the first term's own copy is sure to meet its constraint.
                f64::INFINITY => self.first.evaluate(self.copy.as_view())?.as_f64(),
                value => value,
            },
        };
        Ok(first + self.second.evaluate(point)?.as_f64())
    }

    fn point(&self) -> &DMatrix<T> {
        &self.point
    }
}
