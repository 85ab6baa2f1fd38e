//! Low-rank common subspace.

mod solver;
mod start;

use lowrank_core::{Input, Observer, Real, RhoSchedule, Run, Stopping, check, unobserved};
use nalgebra::DMatrixView;

use self::solver::Solver;
use crate::views::Views;
use crate::{Error, Projection};

/// Low-rank common subspace (Ding and Fu, 2014). It uses no labels.
///
/// With `S = blockdiag(X_i)` and `A` the pooled samples repeated for each view and divided by their
/// number, it minimises `|Z|_* + |Pt|_* + error_weight |E|_2,1 + own_weight |Es|_1` with
/// `Ps'S = Pt'A Z + E` and `Ps = Pt + Es`. The answer is the sum of the blocks of `Pt`. Each sample
/// is first scaled to unit norm, which the weights assume.
///
/// The problem is not convex. `Converged` is the authors' test: the constraints hold to the
/// tolerance. That does not certify a minimum, so the report has no gap. The iteration amplifies
/// rounding, so in `f32` a change in the last digit of the samples can lead to another projection.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lrcs {
    /// p, the most directions to keep.
    #[doc(alias = "n_components")]
    pub dims: usize,
    /// λ₁, the weight of the samples' errors.
    #[doc(alias("lambda", "lambda1"))]
    pub error_weight: f64,
    /// λ₂, the weight of what each view's projection has of its own.
    #[doc(alias("lambda", "lambda2"))]
    pub own_weight: f64,
    /// How ρ, the parameter of the augmented Lagrangian, rises.
    #[doc(alias = "mu")]
    pub rho: RhoSchedule,
    /// When to stop. The tolerance applies to each entry of the four constraints. `J = Z` is dear
    /// to measure, so it counts in the residual only once the other three hold.
    pub stopping: Stopping,
}

impl Default for Lrcs {
    fn default() -> Self {
        Self {
            dims: 200,
            error_weight: 0.1,
            own_weight: 0.01,
            rho: RhoSchedule { first: 1e-5, growth: 1.2, most: 1e6 },
            stopping: Stopping { tolerance: 1e-6, max_rounds: 200 },
        }
    }
}

impl Lrcs {
    /// Fits views whose columns are samples. Running out of rounds is an error.
    pub fn fit<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
    ) -> Result<Projection<T>, Error> {
        Ok(self.run(views, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel, and an unfinished
    /// answer can be kept.
    pub fn run<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
        mut observer: impl Observer,
    ) -> Result<Run<Projection<T>>, Error> {
        self.solve(&Input::views(&Input::all(views)), &mut observer)
    }

    fn solve<T: Real>(
        &self,
        views: &[DMatrixView<'_, T>],
        observer: &mut dyn Observer,
    ) -> Result<Run<Projection<T>>, Error> {
        let _span = tracing::info_span!("lrcs").entered();
        check::count("the number of dimensions", self.dims)?;
        self.rho.check()?;
        let views = Views::new(views)?;
        let mut solver = Solver::new(self, &views)?;
        let report = self.stopping.iterate(&mut solver, observer)?;
        Ok(Run::new(Projection::linear(solver.projection()), report))
    }
}
