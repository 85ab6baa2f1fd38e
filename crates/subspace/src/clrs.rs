use lowrank_core::{Input, Iteration, Observer, Real, RhoSchedule, Run, Stopping, check};
use lowrank_linalg::{
    accumulate, add_product, frobenius_norm, gram, join_columns, largest_entry, polar, product,
    scale_rows, signed_sum, solve_in_span, solve_shifted, transposed,
};
use lowrank_prox::{GroupNorm, Groups, L1Norm, Nuclear, Prox};
use nalgebra::DMatrix;

use crate::classes::Classes;
use crate::views::Views;
use crate::{Error, Pca, Projection};

/// Collective low-rank subspace (Ding and Fu, 2018).
///
/// It minimises `sum_i (|Z_i|_* + weight |E_i|_2,1 + weight |S_i|_1) + fisher_weight tr(F M F')`
/// with `F = P'X Z`, `P_i'X_i = P'X Z_i + E_i`, `P_i = P + S_i` and `P'P = I`. `M` makes that trace
/// the scatter within the classes, less the scatter between them, plus `eta |F|^2`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Clrs {
    /// The most directions to keep.
    pub dims: usize,
    /// The weight of the errors, and of what each view's projection has of its own.
    pub weight: f64,
    /// The weight of the supervised term.
    pub fisher_weight: f64,
    /// At least 1, which keeps the step for `Z` convex.
    pub eta: f64,
    /// How the penalty on the constraints rises.
    pub penalty: RhoSchedule,
    /// The rounds to run. There is no stopping test.
    pub rounds: usize,
}

impl Default for Clrs {
    fn default() -> Self {
        let penalty = RhoSchedule { first: 0.1, growth: 1.1, most: 1e7 };
        Self { dims: 200, weight: 1e-3, fisher_weight: 10.0, eta: 1.001, penalty, rounds: 10 }
    }
}

impl Clrs {
    /// Fits views whose columns are samples of unit length. `labels` runs through them in order.
    pub fn run<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
        labels: &[usize],
        observer: impl Observer,
    ) -> Result<Run<Projection<T>>, Error> {
        let _span = tracing::info_span!("clrs").entered();
        check::non_negative("the supervised term's weight", self.fisher_weight)?;
        check::parameter("eta", self.eta, "at least 1", self.eta >= 1.0)?;
        self.penalty.check()?;
        let views = Input::all(views);
        let views = Views::new(&views)?;
        let mut solver = Solver::new(self, &views, Classes::new(labels, views.count())?)?;
        let report = Stopping::iterate_exactly(self.rounds, &mut solver, observer)?;
        Ok(Run::new(Projection::linear(solver.shared), report))
    }

    /// `scale M`, by its eigenvalues within classes, between them, and on the mean.
    fn fisher<T: Real>(&self, scale: f64) -> [T; 3] {
        [1.0, -1.0, 0.0].map(|sign| T::of(scale * self.fisher_weight * (self.eta + sign)))
    }
}

/// The views' `Z_i` and `E_i` lie side by side, and `Z` is in the coordinates of the row space of
/// `X`. The multipliers are kept divided by the penalty.
struct Solver<'a, T: Real> {
    settings: &'a Clrs,
    views: &'a Views<'a, T>,
    classes: Classes,
    /// `P`.
    shared: DMatrix<T>,
    own: Vec<Own<T>>,
    /// Each `P_i'X_i`.
    own_features: DMatrix<T>,
    /// `Z`, and `P'X Z`.
    weights: DMatrix<T>,
    rebuilt: DMatrix<T>,
    errors: DMatrix<T>,
    weights_multiplier: DMatrix<T>,
    data_multiplier: DMatrix<T>,
    penalty: f64,
    is_first: bool,
}

/// One view's `P_i` and `S_i`, and the multiplier of `P_i = P + S_i`.
#[derive(Clone)]
struct Own<T: Real> {
    projection: DMatrix<T>,
    difference: DMatrix<T>,
    multiplier: DMatrix<T>,
}

impl<T: Real> Iteration for Solver<'_, T> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let step = T::of(self.penalty.recip());
        if !std::mem::take(&mut self.is_first) {
            self.update_shared()?;
        }
        let copy = self.low_rank_copy(step)?;
        self.update_weights(&copy)?;
        let unexplained =
            signed_sum(&[&self.own_features, &self.data_multiplier], &[&self.rebuilt])?;
        self.outliers()?.prox_into(&unexplained, step, &mut self.errors)?;
        self.update_own(step)?;
        self.update_multipliers(&copy)
    }

    fn objective(&self) -> Result<f64, Error> {
        let scatter = self.classes.weighted_scatter(&self.rebuilt, self.settings.fisher(1.0))?;
        let mut sum = scatter.trace() + self.outliers()?.value(&self.errors)?;
        for (view, own) in self.views.each.iter().zip(&self.own) {
            sum +=
                Nuclear::new(T::one())?.value(self.weights.columns_range(view.columns.clone()))?;
            sum += self.sparsity()?.value(&own.difference)?;
        }
        Ok(sum.as_f64())
    }
}

impl<'a, T: Real> Solver<'a, T> {
    fn new(settings: &'a Clrs, views: &'a Views<'a, T>, classes: Classes) -> Result<Self, Error> {
        let pooled = join_columns(&views.each.iter().map(|view| view.samples).collect::<Vec<_>>())?;
        let shared = Pca { dims: settings.dims }.fit(&pooled)?.basis;
        let zeros = &shared * T::zero();
        let own = Own { projection: shared.clone(), difference: zeros.clone(), multiplier: zeros };
        let features = || DMatrix::zeros(shared.ncols(), views.count());
        let weights = || DMatrix::zeros(views.pooled.values.len(), views.count());
        Ok(Self {
            settings,
            views,
            classes,
            own: vec![own; views.each.len()],
            own_features: product(transposed(&shared), &pooled)?,
            weights: weights(),
            rebuilt: features(),
            errors: features(),
            weights_multiplier: weights(),
            data_multiplier: features(),
            shared,
            penalty: settings.penalty.first,
            is_first: true,
        })
    }

    fn outliers(&self) -> Result<GroupNorm<T>, Error> {
        Ok(GroupNorm::new(T::of(self.settings.weight), Groups::Columns)?)
    }

    fn sparsity(&self) -> Result<L1Norm<T>, Error> {
        Ok(L1Norm::new(T::of(self.settings.weight))?)
    }

    /// `P_i'X_i - E_i + Q_i / mu`: what `P'X Z` should be.
    fn wanted(&self) -> Result<DMatrix<T>, Error> {
        Ok(signed_sum(&[&self.own_features, &self.data_multiplier], &[&self.errors])?)
    }

    /// `P = polar((V I + C (2 M / mu + I) C')^-1 (C wanted' + sum_i (P_i - S_i + Y_i / mu)))`,
    /// with `C = X Z` and `V` views.
    fn update_shared(&mut self) -> Result<(), Error> {
        let (pooled, views) = (&self.views.pooled, T::of(self.own.len() as f64));
        let rebuilt = scale_rows(self.weights.clone(), pooled.values.as_slice());
        let fisher = self.settings.fisher::<T>(2.0 / self.penalty).map(|weight| weight + T::one());
        let scatter = self.classes.weighted_scatter(&rebuilt, fisher)?;
        let from_features = product(&rebuilt, transposed(&self.wanted()?))?;
        let pull =
            self.own.iter().map(|own| &own.projection - &own.difference + &own.multiplier).sum();
        let solve = |inside: &DMatrix<T>| solve_shifted(scatter, views, &(inside + from_features));
        self.shared = polar(&solve_in_span(&pooled.left, views, pull, solve)?)?;
        Ok(())
    }

    /// Each `J_i = svt(Z_i + F_i / mu)`.
    fn low_rank_copy(&self, step: T) -> Result<DMatrix<T>, Error> {
        let target = signed_sum(&[&self.weights, &self.weights_multiplier], &[])?;
        let mut copy = DMatrix::zeros(target.nrows(), target.ncols());
        for columns in self.views.each.iter().map(|view| view.columns.clone()) {
            let own = target.columns_range(columns.clone());
            Nuclear::new(T::one())?.prox_into(own, step, copy.columns_range_mut(columns))?;
        }
        Ok(copy)
    }

    /// `(B'B + I) Z + B'B Z (2 M / mu) = B' wanted + J - F / mu`, with `B = P'X`.
    fn update_weights(&mut self, copy: &DMatrix<T>) -> Result<(), Error> {
        let features = self.views.features(&self.shared)?;
        let mut right_side = signed_sum(&[copy], &[&self.weights_multiplier])?;
        add_product(&mut right_side, T::one(), &features, &self.wanted()?)?;
        // (I + c B'B)^-1 = I - B'(B B' + I / c)^-1 B, with one c for each eigenvalue of M.
        let (inner, seen) = (gram(&features), product(transposed(&features), &right_side)?);
        let solve =
            |m: T, part: DMatrix<T>| solve_shifted(inner.clone(), (T::one() + m).recip(), &part);
        let solved =
            self.classes.map_parts(&seen, self.settings.fisher(2.0 / self.penalty), solve)?;
        add_product(&mut right_side, -T::one(), &features, &solved)?;
        self.rebuilt = product(transposed(&features), &right_side)?;
        self.weights = right_side;
        Ok(())
    }

    /// `S_i = soft(P_i - P + Y_i / mu)`, and then
    /// `P_i = (X_i X_i' + I)^-1 (X_i (P'X Z_i + E_i - Q_i / mu)' + P + S_i - Y_i / mu)`.
    fn update_own(&mut self, step: T) -> Result<(), Error> {
        let features = signed_sum(&[&self.rebuilt, &self.errors], &[&self.data_multiplier])?;
        let sparsity = self.sparsity()?;
        for (view, own) in self.views.each.iter().zip(&mut self.own) {
            own.difference =
                sparsity.prox(&(&own.projection - &self.shared + &own.multiplier), step)?;
            let pull = &self.shared + &own.difference - &own.multiplier;
            own.projection = view.solve(&features, pull.as_view())?;
        }
        self.own_features =
            self.views.project_each(features.nrows(), |at| self.own[at].projection.as_view())?;
        Ok(())
    }

    /// Returns the largest entry of the constraints on `P_i`, or the norm of `Z - J`.
    fn update_multipliers(&mut self, copy: &DMatrix<T>) -> Result<f64, Error> {
        let decay = T::of(self.settings.penalty.raise(&mut self.penalty));
        let weights_gap = signed_sum(&[&self.weights], &[copy])?;
        let data_gap = signed_sum(&[&self.own_features], &[&self.rebuilt, &self.errors])?;
        accumulate(&mut self.weights_multiplier, &[&weights_gap], &[], decay)?;
        accumulate(&mut self.data_multiplier, &[&data_gap], &[], decay)?;
        let mut residual = frobenius_norm(&weights_gap).max(largest_entry(&data_gap));
        for own in &mut self.own {
            let gap = signed_sum(&[&own.projection], &[&self.shared, &own.difference])?;
            accumulate(&mut own.multiplier, &[&gap], &[], decay)?;
            residual = residual.max(largest_entry(&gap));
        }
        Ok(residual.as_f64())
    }
}
