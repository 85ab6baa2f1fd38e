use lowrank_core::{
    Input, Iteration, Observer, Real, Run, Stop, Stopping, check, threads, unobserved,
};
use lowrank_linalg::{
    Projection, add_scaled, column_of, dot, dot_columns, l1_norm, l2_norm, product, scale_columns,
    scale_rows, soft_threshold, vectorised,
};
use nalgebra::{DMatrix, DMatrixView, DVector};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::components::cosines;
use crate::views::{centred, checked_means, unit_scales};
use crate::{CcaModel, Error};

/// Rounds without the l1 bounds, which lead a pair to the strongest dense one first.
const DENSE_ROUNDS: usize = 20;

/// Sparse CCA, by the penalised matrix decomposition (Witten, Tibshirani and Hastie, 2009).
///
/// On standardised features it maximises `a' Cxy b`, with `|a| <= 1` and a bound on `|a|_1`, and
/// likewise for `b`. Each pair is taken out of `Cxy` before the next. That matrix is never formed,
/// so a round costs at most two passes over the data. It works in `f64`, whatever the samples'
/// precision. The problem is not convex: each side's weights are the best for the other's, but
/// another pair may be better.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SparseCca {
    /// k: how many pairs to find.
    #[doc(alias = "n_components")]
    pub components: usize,
    /// c₁ and c₂: each view's bound on the l1 norm, at least 1. A bound `c` leaves `c^2` features or more.
    pub bounds: [f64; 2],
    /// If false, the features keep their units, so those of large variance are favoured.
    #[doc(alias("scale", "standardize"))]
    pub standardise: bool,
    /// When to stop, for each pair. The tolerance applies to the optimality conditions: how far
    /// each side's weights are from the best ones for the other side's.
    pub stopping: Stopping,
}

impl SparseCca {
    /// On standardised features, with a tolerance of 1e-7.
    pub fn new(components: usize, bounds: [f64; 2]) -> Self {
        let stopping = Stopping { tolerance: 1e-7, max_rounds: 10_000 };
        Self { components, bounds, standardise: true, stopping }
    }

    /// Fits two views whose columns are the same samples. Running out of rounds is an error.
    pub fn fit<'x, 'y, T: Real>(
        &self,
        x: impl Into<Input<'x, T>>,
        y: impl Into<Input<'y, T>>,
    ) -> Result<CcaModel<T>, Error> {
        Ok(self.run(x, y, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round of each pair and may cancel. The
    /// report is the last pair's. A pair that does not converge is the last.
    pub fn run<'x, 'y, T: Real>(
        &self,
        x: impl Into<Input<'x, T>>,
        y: impl Into<Input<'y, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<CcaModel<T>>, Error> {
        self.solve([x.into().view(), y.into().view()], &mut observer)
    }

    fn solve<T: Real>(
        &self,
        views: [DMatrixView<'_, T>; 2],
        observer: &mut dyn Observer,
    ) -> Result<Run<CcaModel<T>>, Error> {
        let ([x, y], means) = (views, checked_means(&views)?);
        self.check(x.nrows().min(y.nrows()).min(x.ncols() - 1))?;
        let side = |at: usize| {
            let (mean, bound) = (means[at].map(T::as_f64), self.bounds[at]);
            Side::new(at, mean, centred(views[at], &means[at])?, bound, self.standardise)
        };
        let (first, second) = threads::join(|| side(0), || side(1));
        self.find_pairs([first?, second?], observer)?.try_map(CcaModel::cast)
    }

    fn find_pairs(
        &self,
        sides: [Side; 2],
        observer: &mut dyn Observer,
    ) -> Result<Run<CcaModel<f64>>, Error> {
        let mut pursuit = Pursuit { sides, values: Vec::new(), value: 0.0 };
        let report = loop {
            pursuit.start();
            let report =
                self.stopping.within_precision::<f64>().iterate(&mut pursuit, &mut *observer)?;
            pursuit.keep();
            if report.stop != Stop::Converged || pursuit.values.len() == self.components {
                break report;
            }
        };
        Ok(Run::new(pursuit.into_model()?, report))
    }

    fn check(&self, available: usize) -> Result<(), Error> {
        check::count("the number of components", self.components)?;
        for bound in self.bounds {
            check::parameter("a bound", bound, "at least 1", bound >= 1.0)?;
        }
        if self.components > available {
            return Err(Error::TooManyComponents { asked: self.components, available });
        }
        Ok(())
    }
}

struct Side {
    /// A feature in each column, centred and scaled.
    features: DMatrix<f64>,
    mean: DVector<f64>,
    scales: Vec<f64>,
    bound: f64,
    weights: Vec<f64>,
    found: Vec<Vec<f64>>,
}

impl Side {
    fn new(
        view: usize,
        mean: DVector<f64>,
        centred: DMatrix<f64>,
        bound: f64,
        standardise: bool,
    ) -> Result<Self, Error> {
        let scales = unit_scales(&centred, standardise, view)?;
        if scales.iter().all(|&scale| scale == 0.0) {
            return Err(Error::NoVariance(view));
        }
        let (features, weights) = (scale_rows(centred, &scales).transpose(), vec![0.0; mean.len()]);
        Ok(Self { features, mean, scales, bound, weights, found: Vec::new() })
    }
}

struct Pursuit {
    sides: [Side; 2],
    /// The covariance of each pair found, and of the present one.
    values: Vec<f64>,
    value: f64,
}

impl Pursuit {
    fn start(&mut self) {
        let mut rng = ChaCha8Rng::seed_from_u64(self.values.len() as u64);
        self.sides[1].weights.fill_with(|| rng.random_range(-1.0..1.0));
        for own in (0..DENSE_ROUNDS).flat_map(|_| [0, 1]) {
            self.sides[own].weights = unit(self.gradient(own));
        }
    }

    fn keep(&mut self) {
        self.values.push(self.value);
        self.sides.iter_mut().for_each(|side| side.found.push(side.weights.clone()));
    }

    /// The pairs found, in order of their covariance.
    fn into_model(self) -> Result<CcaModel<f64>, Error> {
        let mut order = Vec::from_iter(0..self.values.len());
        order.sort_by(|&a, &b| self.values[b].total_cmp(&self.values[a]));
        let [(x_scores, x), (y_scores, mut y)] =
            self.sides.map(|Side { features, mean, scales, found, .. }| {
                let weights =
                    DMatrix::from_fn(mean.len(), order.len(), |row, at| found[order[at]][row]);
                let (scores, root) =
                    (product(&features, &weights), (features.nrows() as f64 - 1.0).sqrt());
                (scores, Projection { mean, basis: scale_rows(weights, &scales) * root })
            });
        let correlations = cosines(x_scores?, y_scores?);
        y.basis = scale_columns(y.basis, correlations.iter().map(|it| it.signum()));
        let objectives = order.iter().map(|&at| self.values[at]).collect();
        CcaModel::signed(vec![x, y], correlations.into_iter().map(f64::abs).collect(), objectives)
    }

    /// What is left of the cross-covariance, times the other side's weights.
    fn gradient(&self, own: usize) -> Vec<f64> {
        let (side, other) = (&self.sides[own], &self.sides[1 - own]);
        let mut scores = vec![0.0; other.features.nrows()];
        vectorised(
            #[inline(always)]
            || {
                for (at, &weight) in other.weights.iter().enumerate().filter(|(_, w)| **w != 0.0) {
                    add_scaled(&mut scores, weight, column_of(other.features.as_view(), at));
                }
            },
        );
        let mut gradient = dot_columns(side.features.as_view(), &scores);
        for ((&value, mine), theirs) in self.values.iter().zip(&side.found).zip(&other.found) {
            add_scaled(&mut gradient, -value * dot(theirs, &other.weights), mine);
        }
        gradient
    }
}

impl Iteration for Pursuit {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let mut change: f64 = 0.0;
        for own in [0, 1] {
            let (gradient, side) = (self.gradient(own), &mut self.sides[own]);
            let best = best_weights(&gradient, side.bound);
            let squares = best.iter().zip(&side.weights).map(|(best, old)| (best - old).powi(2));
            change = change.max(squares.sum::<f64>().sqrt());
            (self.value, side.weights) = (dot(&gradient, &best), best);
        }
        Ok(change)
    }

    fn objective(&self) -> Result<f64, Error> {
        Ok(-self.value)
    }
}

/// The weights most aligned with `gradient` within both bounds: `gradient` soft-thresholded, at unit norm.
fn best_weights(gradient: &[f64], bound: f64) -> Vec<f64> {
    if l1_norm(gradient) <= bound * l2_norm(gradient) {
        return unit(gradient.into());
    }
    let mut magnitudes: Vec<f64> = gradient.iter().map(|entry| entry.abs()).collect();
    magnitudes.sort_unstable_by(|a, b| b.total_cmp(a));
    let (square, mut mean, mut scatter) = (bound.powi(2), 0.0, 0.0);
    let mut level: f64 = 0.0;
    for (at, &magnitude) in magnitudes.iter().enumerate() {
        let (count, departure) = (at as f64 + 1.0, magnitude - mean);
        mean += departure / count;
        scatter += departure * (magnitude - mean);
        // The level at which the largest `count` entries alone would meet the bound.
        level = mean - (square * scatter / (count * (count - square))).sqrt();
        if count > square && level >= magnitudes.get(at + 1).copied().unwrap_or(0.0) {
            break;
        }
    }
    let top = magnitudes[0] * (1.0 - f64::EPSILON.sqrt());
    let level = level.min(top);
    let weights = unit(gradient.iter().map(|&entry| soft_threshold(entry, level)).collect());
    // Tied entries cannot be told apart, so they share the bound at a norm below 1.
    let share = (bound / l1_norm(&weights)).min(1.0);
    weights.into_iter().map(|weight| weight * share).collect()
}

fn unit(mut vector: Vec<f64>) -> Vec<f64> {
    let norm = l2_norm(&vector).max(f64::MIN_POSITIVE);
    vector.iter_mut().for_each(|entry| *entry /= norm);
    vector
}
