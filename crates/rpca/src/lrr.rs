use lowrank_core::{
    Input, Iteration, Observer, Real, RhoSchedule, Run, Stopping, check, unobserved,
};
use lowrank_linalg::{
    Svd, accumulate, bound_largest_entry, leading_svd, product, scale_rows, signed_sum,
};
use lowrank_prox::{GroupNorm, Groups, NuclearTracker, Prox};
use nalgebra::DMatrix;

use crate::Error;

/// The step for `J` may be off by this share of the last residual.
const STEP_ERROR: f64 = 1e-3;

/// Low-rank representation (Liu, Lin and Yu, 2010): minimises `|Z|_* + weight |E|_2,1` with
/// `X = X Z + E`. Each sample is rebuilt from the others, and whole columns may be outliers.
///
/// With `X = U S Q'`, the solver works in the coordinates of `U` and `Q`, where the step for `Z`
/// is diagonal. It forms no matrix larger than `X`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lrr {
    /// The weight of the errors. The default suits samples of unit length.
    pub weight: f64,
    /// How the penalty on the constraints rises.
    pub penalty: RhoSchedule,
    /// When to stop. The tolerance applies to each entry of `X - X Z - E` and of `Z - J`.
    pub stopping: Stopping,
}

impl Default for Lrr {
    fn default() -> Self {
        Self {
            weight: 0.1,
            penalty: RhoSchedule { first: 1e-6, growth: 1.1, most: 1e10 },
            stopping: Stopping { tolerance: 1e-8, max_rounds: 1000 },
        }
    }
}

/// A fitted [`Lrr`].
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Representation<T: Real> {
    /// `X = U S Q'`, at its numerical rank.
    pub factors: Svd<T>,
    /// `Q'Z`.
    pub coefficients: DMatrix<T>,
    /// `U'E`.
    pub errors: DMatrix<T>,
}

impl<T: Real> Representation<T> {
    /// `U'X Z`.
    pub fn cleaned_coordinates(&self) -> DMatrix<T> {
        scale_rows(self.coefficients.clone(), self.factors.values.as_slice())
    }

    /// `X Z`: the samples without their errors.
    pub fn cleaned(&self) -> Result<DMatrix<T>, Error> {
        Ok(product(&self.factors.left, &self.cleaned_coordinates())?)
    }

    /// `Z`, with a row and a column for each sample.
    pub fn weights(&self) -> Result<DMatrix<T>, Error> {
        Ok(product(&self.factors.right, &self.coefficients)?)
    }

    /// The length of each sample's error. Outliers have long ones.
    pub fn error_norms(&self) -> Vec<T> {
        self.errors.column_iter().map(|error| error.norm()).collect()
    }
}

impl Lrr {
    /// Fits samples that are columns. Running out of rounds is an error.
    pub fn fit<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
    ) -> Result<Representation<T>, Error> {
        Ok(self.run(samples, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel.
    pub fn run<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        observer: impl Observer,
    ) -> Result<Run<Representation<T>>, Error> {
        self.run_with(samples, observer, |state, _, right_side| {
            let inverse = state.factors.values.map(|value| (value * value + T::one()).recip());
            Ok(scale_rows(right_side, inverse.as_slice()))
        })
    }

    /// The same iteration with another step for `Z`, for a method that adds a term in `Z`.
    ///
    /// `solve` gets the state, the penalty and a right side `C`, and returns the new `Q'Z`. In plain
    /// LRR that is `(S^2 + I)^-1 C`. The state starts at `Z = Q Q'`.
    pub fn run_with<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        observer: impl Observer,
        solve: impl FnMut(&Representation<T>, f64, DMatrix<T>) -> Result<DMatrix<T>, Error> + Send,
    ) -> Result<Run<Representation<T>>, Error> {
        let samples = samples.into();
        let samples = samples.view();
        let _span = tracing::info_span!("lrr", shape = ?samples.shape()).entered();
        check::data("the samples", samples)?;
        self.penalty.check()?;
        let factors = leading_svd(samples, usize::MAX)?;
        check::count("the rank of the samples", factors.values.len())?;
        let (data, coefficients) = (factors.coordinates(), factors.right.transpose());
        let zeros = || DMatrix::zeros(data.nrows(), data.ncols());
        let mut solver = Solver {
            settings: self,
            state: Representation { factors, coefficients, errors: zeros() },
            copy: zeros(),
            data_multiplier: zeros(),
            copy_multiplier: zeros(),
            data,
            outliers: GroupNorm::new(T::of(self.weight), Groups::Columns)?,
            tracker: NuclearTracker::default(),
            solve,
            penalty: self.penalty.first,
            residual: None,
        };
        let report = self.stopping.iterate(&mut solver, observer)?;
        Ok(Run::new(solver.state, report))
    }
}

/// The multipliers are kept divided by the penalty.
struct Solver<'a, T: Real, Solve> {
    settings: &'a Lrr,
    data: DMatrix<T>,
    state: Representation<T>,
    /// `J`, the copy of `Z` that carries the nuclear norm. It starts at zero.
    copy: DMatrix<T>,
    data_multiplier: DMatrix<T>,
    copy_multiplier: DMatrix<T>,
    outliers: GroupNorm<T>,
    tracker: NuclearTracker<T>,
    solve: Solve,
    penalty: f64,
    residual: Option<f64>,
}

impl<T: Real, Solve> Iteration for Solver<'_, T, Solve>
where
    Solve: FnMut(&Representation<T>, f64, DMatrix<T>) -> Result<DMatrix<T>, Error> + Send,
{
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let (step, tolerance) = (T::of(self.penalty.recip()), self.settings.stopping.tolerance);
        if let Some(residual) = self.residual {
            let target = signed_sum(&[&self.state.coefficients, &self.copy_multiplier], &[])?;
            let allowed = T::of(STEP_ERROR * residual.min(1.0).max(100.0 * tolerance));
            self.tracker.threshold_into(&target, step, allowed, &mut self.copy)?;
        }

        let wanted = signed_sum(&[&self.data, &self.data_multiplier], &[&self.state.errors])?;
        let mut right_side = scale_rows(wanted, self.state.factors.values.as_slice());
        accumulate(&mut right_side, &[&self.copy], &[&self.copy_multiplier], T::one())?;
        self.state.coefficients = (self.solve)(&self.state, self.penalty, right_side)?;

        let cleaned = self.state.cleaned_coordinates();
        let unexplained = signed_sum(&[&self.data, &self.data_multiplier], &[&cleaned])?;
        self.outliers.prox_into(&unexplained, step, &mut self.state.errors)?;

        let data_gap = signed_sum(&[&self.data], &[&cleaned, &self.state.errors])?;
        let copy_gap = signed_sum(&[&self.state.coefficients], &[&self.copy])?;
        let decay = T::of(self.settings.penalty.raise(&mut self.penalty));
        accumulate(&mut self.data_multiplier, &[&data_gap], &[], decay)?;
        accumulate(&mut self.copy_multiplier, &[&copy_gap], &[], decay)?;

        let Svd { left, right, .. } = &self.state.factors;
        let largest = |basis, gap| bound_largest_entry(basis, gap, T::of(tolerance));
        Ok(*self
            .residual
            .insert(largest(left, &data_gap)?.max(largest(right, &copy_gap)?).as_f64()))
    }

    fn objective(&self) -> Result<f64, Error> {
        let nuclear_norm: T = self.tracker.values().iter().copied().sum();
        Ok((nuclear_norm + self.outliers.value(&self.state.errors)?).as_f64())
    }
}
