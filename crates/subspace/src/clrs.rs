use lowrank_core::{
    Input, Iteration, Observer, Real, RhoSchedule, Run, Stopping, check, unobserved,
};
use lowrank_linalg::{
    converted, frobenius_norm, join_columns, largest_entry, polar, product, solve_shifted,
};
use lowrank_prox::{GroupNorm, Groups, L1Norm, Prox, Split};
use nalgebra::{DMatrix, DMatrixView};

use crate::classes::Classes;
use crate::factored::Factored;
use crate::residual::difference;
use crate::thresholder::Thresholder;
use crate::views::Views;
use crate::weights::Weights;
use crate::{Error, Pca, Projection};

/// Collective low-rank subspace (Ding and Fu, 2018).
///
/// It minimises `sum_i (|Z_i|_* + weight |E_i|_2,1 + weight |S_i|_1) + fisher_weight tr(F M F')`
/// with `F = P'X Z`, `P_i'X_i = P'X Z_i + E_i`, `P_i = P + S_i` and `P'P = I`. `M` makes that trace
/// the scatter within the classes, less the scatter between them, plus `eta |F|^2`. Each sample is
/// first scaled to unit norm, which the weights assume.
///
/// The problem is not convex, and the method runs a fixed number of rounds. `Completed` certifies
/// neither a minimum nor the constraints, other than `P'P = I`. The report has their residual.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Clrs {
    /// p, the most directions to keep.
    #[doc(alias = "n_components")]
    pub dims: usize,
    /// λ, the weight of the errors, and of what each view's projection has of its own.
    #[doc(alias = "lambda")]
    pub weight: f64,
    /// λ₃, the weight of the supervised term.
    #[doc(alias = "lambda3")]
    pub fisher_weight: f64,
    /// η. It is at least 1, which keeps the step for `Z` convex.
    pub eta: f64,
    /// How ρ, the parameter of the augmented Lagrangian, rises.
    #[doc(alias = "mu")]
    pub rho: RhoSchedule,
    /// The rounds to run. There is no stopping test.
    #[doc(alias = "max_iter")]
    pub rounds: usize,
}

impl Default for Clrs {
    fn default() -> Self {
        let rho = RhoSchedule { first: 0.1, growth: 1.1, most: 1e7 };
        Self { dims: 200, weight: 1e-3, fisher_weight: 10.0, eta: 1.001, rho, rounds: 10 }
    }
}

impl Clrs {
    /// Fits views whose columns are samples. `labels` runs through them in order.
    pub fn fit<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
        labels: &[usize],
    ) -> Result<Projection<T>, Error> {
        Ok(self.run(views, labels, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel.
    pub fn run<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
        labels: &[usize],
        mut observer: impl Observer,
    ) -> Result<Run<Projection<T>>, Error> {
        self.solve(&Input::views(&Input::all(views)), labels, &mut observer)
    }

    fn solve<T: Real>(
        &self,
        views: &[DMatrixView<'_, T>],
        labels: &[usize],
        observer: &mut dyn Observer,
    ) -> Result<Run<Projection<T>>, Error> {
        let _span = tracing::info_span!("clrs").entered();
        check::non_negative("the supervised term's weight", self.fisher_weight)?;
        check::parameter("eta", self.eta, "at least 1", self.eta >= 1.0)?;
        self.rho.check()?;
        let views = Views::new(views)?;
        let mut solver = Solver::new(self, &views, Classes::new(labels, views.count())?)?;
        let report = Stopping::iterate_exactly(self.rounds, &mut solver, observer)?;
        Ok(Run::new(Projection::linear(solver.shared), report))
    }

    /// `scale M`, by its eigenvalues within classes, between them, and on the mean.
    fn fisher<T: Real>(&self, scale: f64) -> [T; 3] {
        [1.0, -1.0, 0.0].map(|sign| T::of(scale * self.fisher_weight * (self.eta + sign)))
    }
}

/// The views' `Z_i` and `E_i` lie side by side.
struct Solver<'a, T: Real> {
    settings: &'a Clrs,
    views: &'a Views<T>,
    classes: Classes,
    /// `P`.
    shared: DMatrix<T>,
    own: Vec<Own<T>>,
    /// Each `P_i'X_i`.
    own_scores: DMatrix<T>,
    /// `Z` with each `J_i = Z_i`, and `P'X Z`.
    weights: Weights<T>,
    rebuilt: DMatrix<T>,
    /// `E_i = P_i'X_i - P'X Z_i`.
    errors: Split<T>,
    error_penalty: GroupNorm<T>,
    difference_penalty: L1Norm<T>,
    is_first: bool,
}

/// One view's `P_i`, `S_i = P_i - P`, and the step for `J_i`.
#[derive(Clone)]
struct Own<T: Real> {
    projection: DMatrix<T>,
    difference: Split<T>,
    thresholder: Thresholder<T>,
}

impl<T: Real> Iteration for Solver<'_, T> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        if !std::mem::take(&mut self.is_first) {
            self.update_shared()?;
        }
        self.update_low_rank_copy()?;
        self.update_weights()?;
        self.errors.update_copy(&self.unexplained(), &self.error_penalty)?;
        self.update_own()?;
        self.update_multipliers()
    }

    fn objective(&self) -> Result<f64, Error> {
        let scatter = self.classes.weighted_scatter(&self.rebuilt, self.settings.fisher(1.0))?;
        let mut sum = scatter.trace() + self.error_penalty.value(self.errors.copy())?;
        for (view, own) in self.views.each.iter().zip(&self.own) {
            sum += self.weights.value().columns(view.columns.clone())?.nuclear_norm()?;
            sum += self.difference_penalty.value(own.difference.copy())?;
        }
        Ok(sum.as_f64())
    }
}

impl<'a, T: Real> Solver<'a, T> {
    fn new(settings: &'a Clrs, views: &'a Views<T>, classes: Classes) -> Result<Self, Error> {
        let (samples, rho) = (views.widened(), settings.rho.first);
        let pooled = join_columns(&Vec::from_iter(samples.iter().map(Into::into)))?;
        let shared: DMatrix<T> = converted(Pca { dims: settings.dims }.fit(pooled)?.basis);
        let own = Own {
            projection: shared.clone(),
            difference: Split::new(shared.shape(), rho),
            thresholder: Thresholder::default(),
        };
        Ok(Self {
            settings,
            views,
            classes,
            own: vec![own; views.each.len()],
            own_scores: views.project_each(shared.ncols(), |_| shared.as_view())?,
            weights: Weights::new(views),
            rebuilt: DMatrix::zeros(shared.ncols(), views.count()),
            errors: Split::new((shared.ncols(), views.count()), rho),
            shared,
            error_penalty: GroupNorm::new(T::of(settings.weight), Groups::Columns)?,
            difference_penalty: L1Norm::new(T::of(settings.weight))?,
            is_first: true,
        })
    }

    /// `P_i'X_i - P'X Z_i`, which `E_i` has to equal.
    fn unexplained(&self) -> DMatrix<T> {
        difference(&self.own_scores, &self.rebuilt)
    }

    /// `K`, which `P'X Z` should be: each `P_i'X_i`, less the anchor of the errors.
    fn wanted(&self) -> DMatrix<T> {
        &self.own_scores - self.errors.anchor()
    }

    /// `2 M / rho`.
    fn fisher(&self) -> [T; 3] {
        self.settings.fisher(2.0 / self.errors.rho())
    }

    /// `P = polar((V I + C (2 M / rho + I) C')^-1 (C K' + sum_i (P_i - the anchor of S_i)))`,
    /// with `C = X Z` and `V` views.
    fn update_shared(&mut self) -> Result<(), Error> {
        let coefficients = self.fisher().map(|weight| weight + T::one());
        let scatter = self.classes.weighted_scatter(&self.weights.value().right, coefficients)?;
        let system = (scatter, T::of(self.own.len() as f64));
        let from_views = self.own.iter().map(|own| &own.projection - own.difference.anchor()).sum();
        self.shared =
            polar(self.weights.regress(self.views, system, &self.wanted(), from_views)?)?;
        Ok(())
    }

    /// Each `J_i`, by singular value thresholding.
    fn update_low_rank_copy(&mut self) -> Result<(), Error> {
        let (threshold, count) = (T::of(self.errors.rho().recip()), self.views.count());
        self.weights.update_copy(|shifted| {
            let mut copy = Factored::zeros(shifted.left.nrows(), count);
            for (view, own) in self.views.each.iter().zip(&mut self.own) {
                let part =
                    own.thresholder.settle(&shifted.columns(view.columns.clone())?, threshold)?;
                let part = part.placed_at(view.columns.clone(), count);
                copy = Factored::sum(&[(1.0, &copy), (1.0, &part)])?;
            }
            Ok(copy)
        })
    }

    /// `(B'B + I) Z + B'B Z N = B'K + H`, with `B = P'X`, `N = 2 M / rho` and `H` the anchor of `Z`.
    /// So `Z = H + B'W`, where `B B'W (N + I) + W = K - B H (N + I)`.
    fn update_weights(&mut self) -> Result<(), Error> {
        let (wanted, coefficients) = (self.wanted(), self.fisher().map(|weight| weight + T::one()));
        self.weights.project(self.views, &self.shared)?;
        self.weights.update_value(|inner, anchored| {
            let weighted =
                self.classes.map_parts(&anchored, coefficients, |m, part| Ok(part * m))?;
            let solve = |m: T, part: DMatrix<T>| solve_shifted(&inner * m, T::one(), part);
            let step = self.classes.map_parts(&(wanted - weighted), coefficients, solve)?;
            self.rebuilt = anchored + product(&inner, &step)?;
            Ok(step)
        })
    }

    /// `S_i` by soft thresholding, and then
    /// `P_i = (X_i X_i' + I)^-1 (X_i (P'X Z_i + the anchor of E_i)' + P + the anchor of S_i)`.
    fn update_own(&mut self) -> Result<(), Error> {
        self.own_scores = self.errors.anchor() + &self.rebuilt;
        for (view, own) in self.views.each.iter().zip(&mut self.own) {
            let unshared = &own.projection - &self.shared;
            own.difference.update_copy(&unshared, &self.difference_penalty)?;
            own.projection = own.difference.anchor() + &self.shared;
            view.reconcile(own.projection.as_view_mut(), &mut self.own_scores)?;
        }
        Ok(())
    }

    /// Returns the largest entry of the constraints on `P_i`, or the norm of `Z - J`.
    fn update_multipliers(&mut self) -> Result<f64, Error> {
        let next_rho = self.settings.rho.after(self.errors.rho());
        let of_weights = frobenius_norm(self.weights.residual()?);
        self.weights.update_multiplier(self.errors.rho(), next_rho)?;
        let unexplained = self.unexplained();
        let of_errors = largest_entry(self.errors.update_multiplier(&unexplained, next_rho)?);
        let mut residual = of_weights.max(of_errors);
        for Own { projection, difference, .. } in &mut self.own {
            let unshared = &*projection - &self.shared;
            residual =
                residual.max(largest_entry(difference.update_multiplier(&unshared, next_rho)?));
        }
        Ok(residual.as_f64())
    }
}
