use lowrank_core::{Input, Iteration, Observer, Real, Run, Stop, Stopping, check, unobserved};
use lowrank_linalg::{
    Projection, add_scaled, centred, column_of, dot, l1_norm, l2_norm, product, row_norms,
    scale_rows, soft_threshold, transposed, vectorised,
};
use nalgebra::{DMatrix, DMatrixView};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::components::row_cosines;
use crate::views::checked_means;
use crate::{CcaModel, Error};

/// Rounds without the l1 bounds, which lead a pair to the strongest dense one first.
const DENSE_ROUNDS: usize = 20;

/// Sparse CCA, by the penalised matrix decomposition (Witten, Tibshirani and Hastie, 2009).
///
/// On standardised features it maximises `a' Cxy b`, with `|a| <= 1` and a bound on `|a|_1`, and
/// likewise for `b`. Each pair is taken out of `Cxy` before the next. That matrix is never formed,
/// so a round costs at most two passes over the data. The problem is not convex.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SparseCca {
    /// How many pairs to find.
    pub components: usize,
    /// Each view's bound on the l1 norm, at least 1. A bound `c` leaves `c^2` features or more.
    pub bounds: [f64; 2],
    /// When to stop, for each pair. The tolerance applies to the weights' change.
    pub stopping: Stopping,
}

impl SparseCca {
    /// With a tolerance of 1e-7.
    pub fn new(components: usize, bounds: [f64; 2]) -> Self {
        Self { components, bounds, stopping: Stopping { tolerance: 1e-7, max_rounds: 10_000 } }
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
        let (x, y) = (x.into(), y.into());
        let (x, y) = (x.view(), y.view());
        let views: [DMatrixView<'_, T>; 2] = [x, y];
        let means = checked_means(&views)?;
        self.check(x.nrows().min(y.nrows()).min(x.ncols() - 1))?;
        let side =
            |view: usize| Side::new(view, centred(views[view], &means[view])?, self.bounds[view]);
        let (first, second) = rayon::join(|| side(0), || side(1));
        let mut pursuit =
            Pursuit { sides: [first?, second?], values: Vec::new(), value: T::zero() };
        let report = loop {
            pursuit.start();
            let report =
                self.stopping.within_precision::<T>().iterate(&mut pursuit, &mut observer)?;
            pursuit.keep();
            if report.stop != Stop::Converged || pursuit.values.len() == self.components {
                break report;
            }
        };

        let mut order: Vec<usize> = (0..pursuit.values.len()).collect();
        order.sort_by(|&a, &b| pursuit.values[b].as_f64().total_cmp(&pursuit.values[a].as_f64()));
        let (mut maps, mut scores) = (Vec::new(), Vec::new());
        for (side, mean) in pursuit.sides.iter().zip(means) {
            let found =
                DMatrix::from_fn(mean.len(), order.len(), |row, at| side.found[order[at]][row]);
            scores.push(product(transposed(&found), transposed(&side.features))?);
            let root = T::of(x.ncols() as f64 - 1.0).sqrt();
            maps.push(Projection { mean, basis: scale_rows(found, &side.scales) * root });
        }
        let mut correlations = row_cosines(&scores[0], &scores[1]);
        for (at, correlation) in
            correlations.iter_mut().enumerate().filter(|(_, r)| **r < T::zero())
        {
            *correlation = -*correlation;
            maps[1].basis.column_mut(at).neg_mut();
        }
        let objectives = order.iter().map(|&at| pursuit.values[at]).collect();
        Ok(Run::new(CcaModel::signed(maps, correlations, objectives), report))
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

struct Side<T: Real> {
    /// A feature in each column, centred and of length 1 unless it is constant.
    features: DMatrix<T>,
    scales: Vec<T>,
    bound: T,
    weights: Vec<T>,
    found: Vec<Vec<T>>,
}

impl<T: Real> Side<T> {
    fn new(view: usize, centred: DMatrix<T>, bound: f64) -> Result<Self, Error> {
        let inverse = |length: T| if length.is_zero() { length } else { length.recip() };
        let scales: Vec<T> = row_norms(&centred).into_iter().map(inverse).collect();
        if scales.iter().all(T::is_zero) {
            return Err(Error::NoVariance(view));
        }
        let features = scale_rows(centred, &scales).transpose();
        Ok(Self {
            features,
            weights: scales.clone(),
            scales,
            bound: T::of(bound),
            found: Vec::new(),
        })
    }
}

struct Pursuit<T: Real> {
    sides: [Side<T>; 2],
    /// The covariance of each pair found, and of the present one.
    values: Vec<T>,
    value: T,
}

impl<T: Real> Pursuit<T> {
    fn start(&mut self) {
        let mut rng = ChaCha8Rng::seed_from_u64(self.values.len() as u64);
        self.sides[1].weights.fill_with(|| T::of(rng.random_range(-1.0..1.0)));
        for own in (0..DENSE_ROUNDS).flat_map(|_| [0, 1]) {
            self.sides[own].weights = unit(self.pull(own));
        }
    }

    fn keep(&mut self) {
        self.values.push(self.value);
        self.sides.iter_mut().for_each(|side| side.found.push(side.weights.clone()));
    }

    /// What is left of the cross-covariance, times the other side's weights.
    fn pull(&self, own: usize) -> Vec<T> {
        let (side, other) = (&self.sides[own], &self.sides[1 - own]);
        let mut scores = vec![T::zero(); other.features.nrows()];
        vectorised(
            #[inline(always)]
            || {
                for (at, &weight) in other.weights.iter().enumerate().filter(|(_, w)| !w.is_zero())
                {
                    add_scaled(&mut scores, weight, column_of(other.features.as_view(), at));
                }
            },
        );
        let mut pull = lowrank_linalg::dot_columns(side.features.as_view(), &scores);
        for ((&value, mine), theirs) in self.values.iter().zip(&side.found).zip(&other.found) {
            add_scaled(&mut pull, -value * dot(theirs, &other.weights), mine);
        }
        pull
    }
}

impl<T: Real> Iteration for Pursuit<T> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let mut change = T::zero();
        for own in [0, 1] {
            let (pull, side) = (self.pull(own), &mut self.sides[own]);
            let mut old = std::mem::replace(&mut side.weights, best_weights(&pull, side.bound));
            self.value = dot(&pull, &side.weights);
            add_scaled(&mut old, -T::one(), &side.weights);
            change = change.max(l2_norm(&old));
        }
        Ok(change.as_f64())
    }

    fn objective(&self) -> Result<f64, Error> {
        Ok(-self.value.as_f64())
    }
}

/// The weights most aligned with `pull` within both bounds: `pull` soft-thresholded, at length 1.
fn best_weights<T: Real>(pull: &[T], bound: T) -> Vec<T> {
    if l1_norm(pull) <= bound * l2_norm(pull) {
        return unit(pull.into());
    }
    let mut sizes: Vec<f64> = pull.iter().map(|entry| entry.abs().as_f64()).collect();
    sizes.sort_unstable_by(|a, b| b.total_cmp(a));
    let (square, mut mean, mut scatter) = (bound.as_f64().powi(2), 0.0, 0.0);
    let mut level = 0.0;
    for (at, &size) in sizes.iter().enumerate() {
        let (count, departure) = (at as f64 + 1.0, size - mean);
        mean += departure / count;
        scatter += departure * (size - mean);
        // The level at which the largest `count` entries alone would meet the bound.
        level = mean - (square * scatter / (count * (count - square))).sqrt();
        if count > square && level >= sizes.get(at + 1).copied().unwrap_or(0.0) {
            break;
        }
    }
    let top = T::of(sizes[0] * (1.0 - T::EPSILON.as_f64().sqrt()));
    let level = T::of(level).min(top);
    let weights = unit(pull.iter().map(|&entry| soft_threshold(entry, level)).collect());
    // Tied entries cannot be told apart, so they share the bound at a length below 1.
    let share = (bound / l1_norm(&weights)).min(T::one());
    weights.into_iter().map(|weight| weight * share).collect()
}

fn unit<T: Real>(mut vector: Vec<T>) -> Vec<T> {
    let length = l2_norm(&vector).max(T::MIN_POSITIVE);
    vector.iter_mut().for_each(|entry| *entry /= length);
    vector
}
