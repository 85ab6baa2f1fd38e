use lowrank_core::{Input, Iteration, Observer, Real, Run, Stopping, check, unobserved};
use lowrank_linalg::{accumulate, frobenius_norm};
use nalgebra::DMatrix;

use super::STOPPING;
use crate::{Error, Prox, Solution};

/// The step changes when one residual is this many times the other.
const IMBALANCE: f64 = 5.0;
/// It changes only so often, as convergence is proven for a step that settles.
const MOST_CHANGES: usize = 100;

/// The alternating direction method of multipliers, on `first(X) + second(X)`.
///
/// Neither term need be smooth. The step adapts, to keep the primal and dual residuals alike. The
/// answer comes from `second`'s operator, so give that place to a constraint or a sparse penalty.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Admm {
    /// The operators' step in the first round.
    pub step: f64,
    /// When to stop. The tolerance applies to both residuals, relative to the size of the point
    /// and the multiplier together.
    pub stopping: Stopping,
}

impl Default for Admm {
    fn default() -> Self {
        Self { step: 1.0, stopping: STOPPING }
    }
}

impl Admm {
    /// Minimises from `start`. Running out of rounds is an error.
    pub fn solve<'a, T: Real>(
        &self,
        first: &impl Prox<T>,
        second: &impl Prox<T>,
        start: impl Into<Input<'a, T>>,
    ) -> Result<Solution<T>, Error> {
        Ok(self.run(first, second, start, unobserved)?.converged()?)
    }

    /// Like [`solve`](Self::solve), but `observer` sees each round and may cancel.
    pub fn run<'a, T: Real>(
        &self,
        first: &impl Prox<T>,
        second: &impl Prox<T>,
        start: impl Into<Input<'a, T>>,
        observer: impl Observer,
    ) -> Result<Run<Solution<T>>, Error> {
        let start = start.into().into_owned();
        check::data("the start", start.as_view())?;
        check::positive("the step", T::of(self.step))?;
        let zeros = || DMatrix::zeros(start.nrows(), start.ncols());
        let mut state = Alternation {
            terms: (first, second),
            step: T::of(self.step),
            changes: 0,
            multiplier: zeros(),
            scratch: [zeros(), zeros()],
            own: zeros(),
            point: start,
        };
        let report = self.stopping.within_precision::<T>().iterate(&mut state, observer)?;
        Ok(Run::new(Solution { point: state.point, duality_gap: None, report }, report))
    }
}

struct Alternation<'a, T: Real, First, Second> {
    terms: (&'a First, &'a Second),
    step: T,
    changes: usize,
    /// The first term's copy of the point.
    own: DMatrix<T>,
    point: DMatrix<T>,
    /// Times the step.
    multiplier: DMatrix<T>,
    scratch: [DMatrix<T>; 2],
}

impl<T: Real, First: Prox<T>, Second: Prox<T>> Iteration for Alternation<'_, T, First, Second> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let (one, [gap, moved]) = (T::one(), &mut self.scratch);
        gap.copy_from(&self.point);
        *gap -= &self.multiplier;
        self.terms.0.prox_into(&*gap, self.step, &mut self.own)?;

        self.multiplier += &self.own;
        std::mem::swap(&mut self.point, moved);
        self.terms.1.prox_into(&self.multiplier, self.step, &mut self.point)?;
        self.multiplier -= &self.point;

        gap.copy_from(&self.own);
        accumulate(gap, &[], &[&self.point], one)?;
        accumulate(moved, &[], &[&self.point], one)?;
        let [primal, dual] = [&*gap, &*moved].map(frobenius_norm);
        let [point, multiplier] = [&self.point, &self.multiplier].map(frobenius_norm);
        self.balance(primal / point, dual / multiplier);
        Ok((primal.max(dual) / point.max(multiplier).max(T::MIN_POSITIVE)).as_f64())
    }

    fn objective(&self) -> Result<f64, Error> {
        Ok((self.terms.0.value(&self.own)? + self.terms.1.value(&self.point)?).as_f64())
    }
}

impl<T: Real, First, Second> Alternation<'_, T, First, Second> {
    /// Takes the relative residuals. One is not finite while its reference is still zero.
    fn balance(&mut self, primal: T, dual: T) {
        let ratio = (primal / dual).as_f64();
        let is_uneven = ratio > IMBALANCE || ratio < IMBALANCE.recip();
        if is_uneven && self.changes < MOST_CHANGES {
            let factor = T::of(if ratio > 1.0 { 0.5 } else { 2.0 });
            self.step *= factor;
            self.multiplier *= factor;
            self.changes += 1;
        }
    }
}
