use lowrank_core::{Input, Iteration, Observer, Real, RhoSchedule, Run, Stopping, check};
use lowrank_linalg::{
    accumulate, add_product, bound_largest_entry, gram, largest_entry, polar, product, scale_rows,
    signed_sum, solve_in_span, solve_shifted, transposed,
};
use lowrank_prox::{GroupNorm, Groups, L1Norm, Nuclear, NuclearTracker, Prox};
use nalgebra::DMatrix;

use crate::views::Views;
use crate::{Error, Pca, Projection, block_diagonal};

/// The step for `J` may be off by this share of the last residual.
const STEP_ERROR: f64 = 1e-2;

/// Low-rank common subspace (Ding and Fu, 2014). It uses no labels.
///
/// With `S = blockdiag(X_i)` and `A` the pooled samples repeated for each view and divided by their
/// number, it minimises `|Z|_* + |Pt|_* + error_weight |E|_2,1 + own_weight |Es|_1` with
/// `Ps'S = Pt'A Z + E` and `Ps = Pt + Es`. The answer is the sum of the blocks of `Pt`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lrcs {
    /// The most directions to keep.
    pub dims: usize,
    /// The weight of the samples' errors.
    pub error_weight: f64,
    /// The weight of what each view's projection has of its own.
    pub own_weight: f64,
    /// How the penalty on the constraints rises.
    pub penalty: RhoSchedule,
    /// When to stop. The tolerance applies to each entry of the four constraints.
    pub stopping: Stopping,
}

impl Default for Lrcs {
    fn default() -> Self {
        Self {
            dims: 200,
            error_weight: 0.1,
            own_weight: 0.01,
            penalty: RhoSchedule { first: 1e-5, growth: 1.2, most: 1e6 },
            stopping: Stopping { tolerance: 1e-6, max_rounds: 200 },
        }
    }
}

impl Lrcs {
    /// Fits views whose columns are samples of unit length.
    pub fn run<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
        observer: impl Observer,
    ) -> Result<Run<Projection<T>>, Error> {
        let _span = tracing::info_span!("lrcs").entered();
        check::count("the number of dimensions", self.dims)?;
        self.penalty.check()?;
        let views = Input::all(views);
        let views = Views::new(&views)?;
        let mut solver = Solver::new(self, &views)?;
        let report = self.stopping.iterate(&mut solver, observer)?;
        let sum = block_mean(&solver.shared, views.length()) * T::of(views.each.len() as f64);
        Ok(Run::new(Projection::linear(sum), report))
    }
}

/// `Z` lies in the row space of `X`, and is kept in its coordinates. The multipliers are kept
/// divided by the penalty. The steps for `Ps` and `Pt` are written as corrections, which keeps their
/// rounding in proportion to the residuals, so single precision reaches the tolerance.
struct Solver<'a, T: Real> {
    settings: &'a Lrcs,
    views: &'a Views<'a, T>,
    /// `Ps`, and `Ps'S`.
    own: DMatrix<T>,
    own_features: DMatrix<T>,
    /// `Pt`, and the transpose of `B = Pt'A`.
    shared: DMatrix<T>,
    shared_features: DMatrix<T>,
    /// `Z`, and `B Z`.
    weights: DMatrix<T>,
    rebuilt: DMatrix<T>,
    /// `E` and `Es`.
    errors: DMatrix<T>,
    differences: DMatrix<T>,
    /// `J` and `Q`, the copies of `Z` and `Pt` that carry their nuclear norms.
    weights_copy: DMatrix<T>,
    shared_copy: DMatrix<T>,
    /// Of the constraints on `E`, `Es`, `J` and `Q`.
    multipliers: [DMatrix<T>; 4],
    tracker: NuclearTracker<T>,
    penalty: f64,
    residual: Option<f64>,
}

impl<T: Real> Iteration for Solver<'_, T> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let step = T::of(self.penalty.recip());
        self.update_copies(step)?;
        self.update_weights()?;
        if self.residual.is_some() {
            self.update_own()?;
            self.update_shared()?;
            let unshared = signed_sum(&[&self.own, &self.multipliers[1]], &[&self.shared])?;
            self.sparsity()?.prox_into(&unshared, step, &mut self.differences)?;
        }
        let unexplained =
            signed_sum(&[&self.own_features, &self.multipliers[0]], &[&self.rebuilt])?;
        self.outliers()?.prox_into(&unexplained, step, &mut self.errors)?;
        let residual = self.update_multipliers()?;
        Ok(*self.residual.insert(residual))
    }

    fn objective(&self) -> Result<f64, Error> {
        let of_weights: T = self.tracker.values().iter().copied().sum();
        let of_shared = Nuclear::new(T::one())?.value(&self.shared)?;
        let of_errors =
            self.outliers()?.value(&self.errors)? + self.sparsity()?.value(&self.differences)?;
        Ok((of_weights + of_shared + of_errors).as_f64())
    }
}

impl<'a, T: Real> Solver<'a, T> {
    fn new(settings: &'a Lrcs, views: &'a Views<'a, T>) -> Result<Self, Error> {
        let blocks: Vec<_> = views.each.iter().map(|view| view.samples).collect();
        let start =
            Pca { dims: settings.dims }.fit(&block_diagonal(&blocks).map(T::as_f64))?.cast().basis;
        let ((height, dims), length) = (start.shape(), views.length());
        let features = || DMatrix::zeros(dims, views.count());
        let weights = || DMatrix::zeros(views.pooled.values.len(), views.count());
        let projection = || DMatrix::zeros(height, dims);
        Ok(Self {
            settings,
            views,
            own_features: views.project_each(dims, |at| start.rows(at * length, length))?,
            shared_features: views.features(&block_mean(&start, length))?,
            own: start.clone(),
            shared: start,
            weights: weights(),
            rebuilt: features(),
            errors: features(),
            differences: projection(),
            weights_copy: weights(),
            shared_copy: projection(),
            multipliers: [features(), projection(), weights(), projection()],
            tracker: NuclearTracker::default(),
            penalty: settings.penalty.first,
            residual: None,
        })
    }

    fn outliers(&self) -> Result<GroupNorm<T>, Error> {
        Ok(GroupNorm::new(T::of(self.settings.error_weight), Groups::Columns)?)
    }

    fn sparsity(&self) -> Result<L1Norm<T>, Error> {
        Ok(L1Norm::new(T::of(self.settings.own_weight))?)
    }

    /// `J = svt(Z + Y3 / mu)` and `Q = svt(Pt + Y4 / mu)`.
    fn update_copies(&mut self, step: T) -> Result<(), Error> {
        let allowed = T::of(STEP_ERROR * self.residual.unwrap_or(1.0)).max(T::of(8.0) * T::EPSILON);
        let target = signed_sum(&[&self.weights, &self.multipliers[2]], &[])?;
        self.tracker.threshold_into(&target, step, allowed, &mut self.weights_copy)?;
        let target = signed_sum(&[&self.shared, &self.multipliers[3]], &[])?;
        Ok(Nuclear::new(T::one())?.prox_into(&target, step, &mut self.shared_copy)?)
    }

    /// `Z = H + B'(B B' + I)^-1 (K - B H)`, with `H = J - Y3 / mu` and `K = Ps'S - E + Y1 / mu`.
    fn update_weights(&mut self) -> Result<(), Error> {
        self.weights = signed_sum(&[&self.weights_copy], &[&self.multipliers[2]])?;
        let wanted = signed_sum(&[&self.own_features, &self.multipliers[0]], &[&self.errors])?;
        let unmet = &wanted - product(transposed(&self.shared_features), &self.weights)?;
        let solved = solve_shifted(gram(&self.shared_features), T::one(), &unmet)?;
        add_product(&mut self.weights, T::one(), &self.shared_features, &solved)?;
        self.rebuilt = wanted - solved;
        Ok(())
    }

    /// The first two constraints' residuals, each plus its multiplier.
    fn pulls(&self) -> Result<[DMatrix<T>; 2], Error> {
        Ok([
            signed_sum(
                &[&self.own_features, &self.multipliers[0]],
                &[&self.rebuilt, &self.errors],
            )?,
            signed_sum(&[&self.own, &self.multipliers[1]], &[&self.shared, &self.differences])?,
        ])
    }

    /// `Ps -= (S S' + I)^-1 (S R1' + R2)`, view by view.
    fn update_own(&mut self) -> Result<(), Error> {
        let ([on_features, on_own], length) = (self.pulls()?, self.views.length());
        for (at, view) in self.views.each.iter().enumerate() {
            let mut own = self.own.rows_mut(at * length, length);
            own -= view.solve(&on_features, on_own.rows(at * length, length))?;
        }
        self.own_features =
            self.views.project_each(self.own.ncols(), |at| self.own.rows(at * length, length))?;
        Ok(())
    }

    /// `Pt += (C C' + 2 I)^-1 (C R1' + R2 - R4)` with `C = A Z`, and then its polar factor.
    /// All blocks of `C` are alike, so only the blocks' mean needs a system solved.
    fn update_shared(&mut self) -> Result<(), Error> {
        let ([on_features, mut pull], length) = (self.pulls()?, self.views.length());
        accumulate(
            &mut pull,
            &[&self.shared_copy],
            &[&self.shared, &self.multipliers[3]],
            T::one(),
        )?;
        let (pooled, two, views) =
            (&self.views.pooled, T::of(2.0), T::of(self.views.each.len() as f64));
        let rebuilt = scale_rows(self.weights.clone(), pooled.values.as_slice());
        let from_features = product(&rebuilt, transposed(&on_features))? / views;
        let mean = block_mean(&pull, length);
        let solve = |inside: &DMatrix<T>| {
            solve_shifted(gram(transposed(&rebuilt)) / views, two, &(inside + from_features))
        };
        let common = solve_in_span(&pooled.left, two, mean.clone(), solve)? - mean / two;

        let mut moved = &self.shared + pull / two;
        for first in (0..moved.nrows()).step_by(length) {
            let mut block = moved.rows_mut(first, length);
            block += &common;
        }
        self.shared = polar(&moved)? * views.sqrt();
        self.shared_features = self.views.features(&block_mean(&self.shared, length))?;
        self.rebuilt = product(transposed(&self.shared_features), &self.weights)?;
        Ok(())
    }

    /// Returns the largest entry of any constraint's residual.
    fn update_multipliers(&mut self) -> Result<f64, Error> {
        let gaps = [
            signed_sum(&[&self.own_features], &[&self.rebuilt, &self.errors])?,
            signed_sum(&[&self.own], &[&self.shared, &self.differences])?,
            signed_sum(&[&self.weights], &[&self.weights_copy])?,
            signed_sum(&[&self.shared], &[&self.shared_copy])?,
        ];
        let decay = T::of(self.settings.penalty.raise(&mut self.penalty));
        for (multiplier, gap) in self.multipliers.iter_mut().zip(&gaps) {
            accumulate(multiplier, &[gap], &[], decay)?;
        }
        let tolerance = T::of(self.settings.stopping.tolerance);
        let of_weights = bound_largest_entry(&self.views.pooled.right, &gaps[2], tolerance)?;
        Ok([0, 1, 3]
            .map(|at| largest_entry(&gaps[at]))
            .into_iter()
            .fold(of_weights, T::max)
            .as_f64())
    }
}

fn block_mean<T: Real>(blocks: &DMatrix<T>, length: usize) -> DMatrix<T> {
    let firsts = (0..blocks.nrows()).step_by(length);
    let sum = firsts.fold(DMatrix::zeros(length, blocks.ncols()), |sum, first| {
        sum + blocks.rows(first, length)
    });
    sum / T::of((blocks.nrows() / length) as f64)
}
