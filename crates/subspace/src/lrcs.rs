use lowrank_core::{
    Input, Iteration, Observer, Real, RhoSchedule, Run, Stopping, check, unobserved,
};
use lowrank_linalg::{
    add_product, converted, gram, largest_entry, polar, product, scale_rows, signed_sum,
    solve_in_span, solve_shifted, transposed,
};
use lowrank_prox::{GroupNorm, Groups, L1Norm, Nuclear, NuclearTracker, Prox, Split};
use nalgebra::{DMatrix, DMatrixView};

use crate::residual::bound_on_entries;
use crate::views::{Views, block_diagonal};
use crate::{Error, Pca, Projection};

/// The step for `J` may be off by this share of the last residual.
const STEP_ERROR: f64 = 1e-2;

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
    /// When to stop. The tolerance applies to each entry of the four constraints.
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
        let sum = block_mean(&solver.shared, views.features()) * T::of(views.each.len() as f64);
        Ok(Run::new(Projection::linear(sum), report))
    }
}

/// `Z` lies in the row space of `X`, and is kept in its coordinates. The steps for `Ps` and `Pt` are
/// written as corrections, which keeps their rounding in proportion to the residuals, so single
/// precision reaches the tolerance.
struct Solver<'a, T: Real> {
    settings: &'a Lrcs,
    views: &'a Views<T>,
    /// `Ps`, and `Ps'S`.
    own: DMatrix<T>,
    own_scores: DMatrix<T>,
    /// `Pt`, and the transpose of `B = Pt'A`.
    shared: DMatrix<T>,
    shared_scores: DMatrix<T>,
    /// `Z`, and `B Z`.
    weights: DMatrix<T>,
    rebuilt: DMatrix<T>,
    /// `E = Ps'S - B Z`.
    errors: Split<T>,
    /// `Es = Ps - Pt`.
    differences: Split<T>,
    /// `J = Z`.
    low_rank_weights: Split<T>,
    /// `Q = Pt`.
    low_rank_shared: Split<T>,
    error_penalty: GroupNorm<T>,
    difference_penalty: L1Norm<T>,
    tracker: NuclearTracker<T>,
    /// The last round's residual.
    residual: Option<f64>,
}

impl<T: Real> Iteration for Solver<'_, T> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        self.update_low_rank_copies()?;
        self.update_weights()?;
        // The first round keeps the projections at their start.
        if self.residual.is_some() {
            self.update_own()?;
            self.update_shared()?;
        }
        let (unshared, unexplained) = (self.unshared()?, self.unexplained()?);
        self.differences.update_copy(&unshared, &self.difference_penalty)?;
        self.errors.update_copy(&unexplained, &self.error_penalty)?;
        let residual = self.update_multipliers(&unshared, &unexplained)?;
        Ok(*self.residual.insert(residual))
    }

    fn objective(&self) -> Result<f64, Error> {
        let of_weights: T = self.tracker.values().iter().copied().sum();
        let of_shared = Nuclear::new(T::one())?.value(&self.shared)?;
        let of_errors = self.error_penalty.value(self.errors.copy())?;
        let of_differences = self.difference_penalty.value(self.differences.copy())?;
        Ok((of_weights + of_shared + of_errors + of_differences).as_f64())
    }
}

impl<'a, T: Real> Solver<'a, T> {
    fn new(settings: &'a Lrcs, views: &'a Views<T>) -> Result<Self, Error> {
        let blocks: DMatrix<f64> = converted(block_diagonal(&views.samples())?);
        let start: DMatrix<T> = converted(Pca { dims: settings.dims }.fit(blocks)?.basis);
        let (dims, features, rho) = (start.ncols(), views.features(), settings.rho.first);
        Ok(Self {
            settings,
            views,
            own_scores: views.project_each(dims, |at| start.rows(at * features, features))?,
            shared_scores: views.project(&block_mean(&start, features))?,
            weights: DMatrix::zeros(views.rank(), views.count()),
            rebuilt: DMatrix::zeros(dims, views.count()),
            errors: Split::new((dims, views.count()), rho),
            differences: Split::new(start.shape(), rho),
            low_rank_weights: Split::new((views.rank(), views.count()), rho),
            low_rank_shared: Split::new(start.shape(), rho),
            own: start.clone(),
            shared: start,
            error_penalty: GroupNorm::new(T::of(settings.error_weight), Groups::Columns)?,
            difference_penalty: L1Norm::new(T::of(settings.own_weight))?,
            tracker: NuclearTracker::default(),
            residual: None,
        })
    }

    /// `Ps'S - B Z`, which `E` has to equal.
    fn unexplained(&self) -> Result<DMatrix<T>, Error> {
        signed_sum(&[&self.own_scores], &[&self.rebuilt])
    }

    /// `Ps - Pt`, which `Es` has to equal.
    fn unshared(&self) -> Result<DMatrix<T>, Error> {
        signed_sum(&[&self.own], &[&self.shared])
    }

    /// `J` and `Q`, by singular value thresholding.
    fn update_low_rank_copies(&mut self) -> Result<(), Error> {
        let allowed = T::of(STEP_ERROR * self.residual.unwrap_or(1.0)).max(T::of(8.0) * T::EPSILON);
        self.low_rank_weights.update_copy_with(&self.weights, &mut |shifted, step, copy| {
            self.tracker.threshold_into(shifted, step, allowed, copy)
        })?;
        self.low_rank_shared.update_copy(&self.shared, &Nuclear::new(T::one())?)
    }

    /// `Z = H + B'(B B' + I)^-1 (K - B H)`, where `H` is the anchor of `Z`, and `K` is `Ps'S` less
    /// the anchor of the errors.
    fn update_weights(&mut self) -> Result<(), Error> {
        let anchor = self.low_rank_weights.anchor();
        let wanted = signed_sum(&[&self.own_scores], &[&self.errors.anchor()])?;
        let unmet = &wanted - product(transposed(&self.shared_scores), &anchor)?;
        let solved = solve_shifted(gram(&self.shared_scores), T::one(), unmet)?;
        self.weights = anchor;
        add_product(&mut self.weights, T::one(), &self.shared_scores, &solved)?;
        self.rebuilt = wanted - solved;
        Ok(())
    }

    /// `Ps -= (S S' + I)^-1 (S G_E' + G_Es)`, view by view. Each `G` is a split's gradient.
    fn update_own(&mut self) -> Result<(), Error> {
        let of_errors = self.errors.gradient(self.unexplained()?)?;
        let of_differences = self.differences.gradient(self.unshared()?)?;
        let features = self.views.features();
        for (at, view) in self.views.each.iter().enumerate() {
            let mut own = self.own.rows_mut(at * features, features);
            own -= view.solve(&of_errors, of_differences.rows(at * features, features))?;
        }
        let own = |at| self.own.rows(at * features, features);
        self.own_scores = self.views.project_each(self.own.ncols(), own)?;
        Ok(())
    }

    /// `Pt += (C C' + 2 I)^-1 (C G_E' + G_Es - G_Q)` with `C = A Z`, and then its polar factor.
    /// All blocks of `C` are alike, so only the blocks' mean needs a system solved.
    fn update_shared(&mut self) -> Result<(), Error> {
        let (pooled, features) = (&self.views.pooled, self.views.features());
        let (two, views) = (T::of(2.0), T::of(self.views.each.len() as f64));
        let cleaned = scale_rows(self.weights.clone(), pooled.values.as_slice());
        let of_errors = self.errors.gradient(self.unexplained()?)?;
        let from_errors = product(&cleaned, transposed(&of_errors))? / views;
        let from_copies = self.differences.gradient(self.unshared()?)?
            - self.low_rank_shared.gradient(&self.shared)?;

        let mean = block_mean(&from_copies, features);
        let solve = |inside: &DMatrix<T>| {
            solve_shifted(gram(transposed(&cleaned)) / views, two, inside + from_errors)
        };
        let common = solve_in_span(&pooled.left, two, mean.clone(), solve)? - mean / two;
        let mut moved = &self.shared + from_copies / two;
        for first in (0..moved.nrows()).step_by(features) {
            let mut block = moved.rows_mut(first, features);
            block += &common;
        }
        self.shared = polar(moved)? * views.sqrt();
        self.shared_scores = self.views.project(&block_mean(&self.shared, features))?;
        self.rebuilt = product(transposed(&self.shared_scores), &self.weights)?;
        Ok(())
    }

    /// Returns the largest entry of any constraint's residual.
    fn update_multipliers(
        &mut self,
        unshared: &DMatrix<T>,
        unexplained: &DMatrix<T>,
    ) -> Result<f64, Error> {
        let next_rho = self.settings.rho.after(self.errors.rho());
        let of_errors = largest_entry(self.errors.update_multiplier(unexplained, next_rho)?);
        let of_differences = largest_entry(self.differences.update_multiplier(unshared, next_rho)?);
        let of_shared =
            largest_entry(self.low_rank_shared.update_multiplier(&self.shared, next_rho)?);
        let of_weights = bound_on_entries(
            &self.views.pooled.right,
            self.low_rank_weights.update_multiplier(&self.weights, next_rho)?,
            T::of(self.settings.stopping.tolerance),
        )?;
        Ok(of_errors.max(of_differences).max(of_shared).max(of_weights).as_f64())
    }
}

/// The mean of blocks of this many rows, which lie one above the other.
fn block_mean<T: Real>(blocks: &DMatrix<T>, rows: usize) -> DMatrix<T> {
    let firsts = (0..blocks.nrows()).step_by(rows);
    let sum = firsts
        .fold(DMatrix::zeros(rows, blocks.ncols()), |sum, first| sum + blocks.rows(first, rows));
    sum / T::of((blocks.nrows() / rows) as f64)
}
