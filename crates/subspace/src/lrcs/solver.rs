//! The authors' augmented Lagrangian loop. The steps for `Ps` and `Pt` are written as corrections,
//! which keeps their rounding in proportion to the residuals, so single precision reaches the
//! tolerance.

use lowrank_core::{Error, Iteration, Real};
use lowrank_linalg::{
    add_scaled, column_of, converted, gram, largest_entry, polar, solve_shifted, transposed,
};
use lowrank_prox::{GroupNorm, Groups, L1Norm, Nuclear, Prox, Split};
use nalgebra::DMatrix;

use super::Lrcs;
use super::start::principal_directions;
use crate::residual::{bound_on_entries, difference};
use crate::thresholder::Thresholder;
use crate::views::Views;
use crate::weights::Weights;

pub(super) struct Solver<'a, T: Real> {
    settings: &'a Lrcs,
    views: &'a Views<T>,
    /// `Ps`, and `Ps'S`.
    own: DMatrix<T>,
    own_scores: DMatrix<T>,
    /// `Pt`.
    shared: DMatrix<T>,
    /// `Z` with `J = Z`, and `B Z` with `B = Pt'A`.
    weights: Weights<T>,
    rebuilt: DMatrix<T>,
    /// `E = Ps'S - B Z`.
    errors: Split<T>,
    /// `Es = Ps - Pt`.
    differences: Split<T>,
    /// `Q = Pt`.
    low_rank_shared: Split<T>,
    error_penalty: GroupNorm<T>,
    difference_penalty: L1Norm<T>,
    thresholder: Thresholder<T>,
    is_first: bool,
}

impl<T: Real> Iteration for Solver<'_, T> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        self.update_low_rank_copies()?;
        self.update_weights()?;
        // The first round keeps the projections at their start.
        if !std::mem::take(&mut self.is_first) {
            self.update_own()?;
            self.update_shared()?;
        }
        self.weights.project(self.views, &block_mean(&self.shared, self.views.features()))?;
        self.rebuilt = self.weights.projected_value()?;
        let (unshared, unexplained) = (self.unshared(), self.unexplained());
        self.differences.update_copy(&unshared, &self.difference_penalty)?;
        self.errors.update_copy(&unexplained, &self.error_penalty)?;
        self.update_multipliers(&unshared, &unexplained)
    }

    fn objective(&self) -> Result<f64, Error> {
        let of_weights = self.thresholder.nuclear_norm();
        let of_shared = Nuclear::new(T::one())?.value(&self.shared)?;
        let of_errors = self.error_penalty.value(self.errors.copy())?;
        let of_differences = self.difference_penalty.value(self.differences.copy())?;
        Ok((of_weights + of_shared + of_errors + of_differences).as_f64())
    }
}

impl<'a, T: Real> Solver<'a, T> {
    pub fn new(settings: &'a Lrcs, views: &'a Views<T>) -> Result<Self, Error> {
        let start: DMatrix<T> = converted(principal_directions(&views.widened(), settings.dims)?);
        let (dims, features, rho) = (start.ncols(), views.features(), settings.rho.first);
        let mut weights = Weights::new(views);
        weights.project(views, &block_mean(&start, features))?;
        Ok(Self {
            settings,
            views,
            own_scores: views.project_each(dims, |at| start.rows(at * features, features))?,
            weights,
            rebuilt: DMatrix::zeros(dims, views.count()),
            errors: Split::new((dims, views.count()), rho),
            differences: Split::new(start.shape(), rho),
            low_rank_shared: Split::new(start.shape(), rho),
            own: start.clone(),
            shared: start,
            error_penalty: GroupNorm::new(T::of(settings.error_weight), Groups::Columns)?,
            difference_penalty: L1Norm::new(T::of(settings.own_weight))?,
            thresholder: Thresholder::default(),
            is_first: true,
        })
    }

    /// The sum of the blocks of `Pt`.
    pub fn projection(&self) -> DMatrix<T> {
        block_mean(&self.shared, self.views.features()) * T::of(self.views.each.len() as f64)
    }

    /// `Ps'S - B Z`, which `E` has to equal.
    fn unexplained(&self) -> DMatrix<T> {
        difference(&self.own_scores, &self.rebuilt)
    }

    /// `Ps - Pt`, which `Es` has to equal.
    fn unshared(&self) -> DMatrix<T> {
        difference(&self.own, &self.shared)
    }

    /// `J` and `Q`, by singular value thresholding.
    fn update_low_rank_copies(&mut self) -> Result<(), Error> {
        let threshold = T::of(self.errors.rho().recip());
        self.weights.update_copy(|shifted| self.thresholder.follow(shifted, threshold))?;
        self.low_rank_shared.update_copy(&self.shared, &Nuclear::new(T::one())?)
    }

    /// `Z = H + B'(B B' + I)^-1 (K - B H)`, where `H` is the anchor of `Z`, and `K` is `Ps'S` less
    /// the anchor of the errors.
    fn update_weights(&mut self) -> Result<(), Error> {
        self.weights.update_value(|inner, projected_anchor| {
            let wanted = &self.own_scores - self.errors.anchor();
            let step = solve_shifted(inner, T::one(), &wanted - projected_anchor)?;
            self.rebuilt = wanted - &step;
            Ok(step)
        })
    }

    /// `Ps = (S S' + I)^-1 (S (B Z + the anchor of E)' + Pt + the anchor of Es)`, view by view.
    fn update_own(&mut self) -> Result<(), Error> {
        self.own = self.differences.anchor() + &self.shared;
        self.own_scores = self.errors.anchor() + &self.rebuilt;
        let features = self.views.features();
        for (at, view) in self.views.each.iter().enumerate() {
            view.reconcile(self.own.rows_mut(at * features, features), &mut self.own_scores)?;
        }
        Ok(())
    }

    /// `Pt += (C C' + 2 I)^-1 (C G_E' + G_Es - G_Q)` with `C = A Z`, and then its polar factor.
    /// Each `G` is a split's gradient. All blocks of `C` are alike, so only the blocks' mean needs a
    /// system solved.
    fn update_shared(&mut self) -> Result<(), Error> {
        let (two, views) = (T::of(2.0), T::of(self.views.each.len() as f64));
        let of_errors = self.errors.gradient(self.unexplained())?;
        let from_copies = self.differences.gradient(self.unshared())?
            - self.low_rank_shared.gradient(self.shared.clone())?;

        let features = self.views.features();
        let mean = block_mean(&from_copies, features);
        let system = (gram(transposed(&self.weights.value().right)), two * views);
        let common =
            self.weights.regress(self.views, system, &of_errors, &mean * views)? - mean / two;
        let mut moved = from_copies / two + &self.shared;
        let blocks = moved.as_mut_slice().chunks_exact_mut(features);
        for (at, block) in blocks.enumerate() {
            add_scaled(block, T::one(), column_of(common.as_view(), at / self.views.each.len()));
        }
        self.shared = polar(moved)? * views.sqrt();
        Ok(())
    }

    /// Returns the largest entry of the constraints' residuals.
    fn update_multipliers(
        &mut self,
        unshared: &DMatrix<T>,
        unexplained: &DMatrix<T>,
    ) -> Result<f64, Error> {
        let (rho, tolerance) = (self.errors.rho(), self.settings.stopping.tolerance);
        let next_rho = self.settings.rho.after(rho);
        let of_errors = largest_entry(self.errors.update_multiplier(unexplained, next_rho)?);
        let of_differences = largest_entry(self.differences.update_multiplier(unshared, next_rho)?);
        let of_shared =
            largest_entry(self.low_rank_shared.update_multiplier(&self.shared, next_rho)?);
        let mut residual = of_errors.max(of_differences).max(of_shared);
        if residual.as_f64() < tolerance {
            let (basis, of_weights) = (&self.views.row_space, self.weights.residual()?);
            residual = residual.max(bound_on_entries(&[(basis, &of_weights)], T::of(tolerance))?);
        }
        self.weights.update_multiplier(rho, next_rho)?;
        Ok(residual.as_f64())
    }
}

/// The mean of blocks of this many rows, which lie one above the other.
fn block_mean<T: Real>(blocks: &DMatrix<T>, rows: usize) -> DMatrix<T> {
    let mut mean = DMatrix::zeros(rows, blocks.ncols());
    let share = T::of(rows as f64 / blocks.nrows() as f64);
    for (at, mean) in mean.as_mut_slice().chunks_exact_mut(rows).enumerate() {
        let blocks = column_of(blocks.as_view(), at).chunks_exact(rows);
        blocks.for_each(|block| add_scaled(mean, share, block));
    }
    mean
}
