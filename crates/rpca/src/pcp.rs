use lowrank_core::{Input, Observer, Real, Run, Stopping, check, unobserved};
use lowrank_linalg::{estimate_spectral_norm, frobenius_norm, largest_entry};
use lowrank_prox::NuclearTracker;
use nalgebra::DMatrixView;

use crate::pursuit::{Pursuit, Schedule};
use crate::remainder::Data;
use crate::steps::{FitsFactors, KnownRank};
use crate::{Decomposition, Error};

/// Below this short side, rounds are cheap, and a fast schedule can stall short of the optimum.
const NARROW: usize = 200;

/// Where gross errors may be.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Outliers {
    /// In scattered entries. The penalty is the l1 norm.
    #[default]
    Entries,
    /// In whole columns: outlier pursuit (Xu, Caramanis and Sanghavi, 2010). The penalty is the
    /// sum of the columns' lengths.
    Columns,
    /// Nowhere. With a mask, this is matrix completion.
    None,
}

/// Principal component pursuit (Candès, Li, Ma and Wright, 2011): minimises
/// `|L|_* + weight |S|_1` with `L + S = X`. Its settings and a mask combine freely.
///
/// The solver is the inexact augmented Lagrangian method (Lin, Chen and Ma, 2010). It keeps three
/// matrices of the input's size, and with a mask four.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pcp {
    /// Where gross errors may be.
    pub outliers: Outliers,
    /// The standard deviation of small noise on every entry, which is then left out of both parts:
    /// the stable form (Zhou, Li, Wright, Candès and Ma, 2010).
    pub noise: f64,
    /// The most that the rank can be, if known. The solver then follows only that many directions
    /// and hardly shrinks them, which is faster and less biased, but not convex. To complete noisy
    /// data at a known rank, give the `noise` too, as no exact fit exists.
    pub rank: Option<usize>,
    /// The weight of the outliers. By default it is `1 / sqrt(the longer side * the share
    /// observed)` for entries, and `0.7 sqrt(the shorter side / the columns)` for columns.
    pub weight: Option<f64>,
    /// The penalty's growth in a round: by default 1.5, or 1.25 if a side is under 200. A slower
    /// one ends nearer the optimum, which matters where the errors are barely sparse enough.
    pub growth: Option<f64>,
    /// When to stop. The tolerance applies to `|X - L - S|`, relative to the smaller of `|X|` and
    /// `|L|`, so that huge errors do not hide an inaccurate `L`. In `f32` it is at least 2e-6.
    pub stopping: Stopping,
}

impl Default for Pcp {
    fn default() -> Self {
        Self {
            outliers: Outliers::Entries,
            noise: 0.0,
            rank: None,
            weight: None,
            growth: None,
            stopping: Stopping { tolerance: 1e-7, max_rounds: 2000 },
        }
    }
}

impl Pcp {
    /// Matrix completion: the least nuclear norm that fits the observed entries.
    pub fn completion() -> Self {
        Self { outliers: Outliers::None, ..Self::default() }
    }

    /// The default weight of outlying entries, for a whole matrix of this shape.
    pub fn usual_weight((rows, columns): (usize, usize)) -> f64 {
        (rows.max(columns) as f64).sqrt().recip()
    }

    /// Splits `matrix`. Running out of rounds is an error.
    pub fn fit<'a, T: Real>(
        &self,
        matrix: impl Into<Input<'a, T>>,
    ) -> Result<Decomposition<T>, Error> {
        Ok(self.run(matrix, None, unobserved)?.converged()?)
    }

    /// Splits the `observed` entries, and fills the others in the low-rank part. Those others are
    /// never read, and may be NaN.
    pub fn fit_masked<'a, 'm, T: Real>(
        &self,
        matrix: impl Into<Input<'a, T>>,
        observed: impl Into<Input<'m, bool>>,
    ) -> Result<Decomposition<T>, Error> {
        Ok(self.run(matrix, Some(observed.into().view()), unobserved)?.converged()?)
    }

    /// Like the two fits, but `observer` sees each round and may cancel, and an unfinished answer
    /// can be kept.
    pub fn run<'a, T: Real>(
        &self,
        matrix: impl Into<Input<'a, T>>,
        observed: Option<DMatrixView<'_, bool>>,
        observer: impl Observer,
    ) -> Result<Run<Decomposition<T>>, Error> {
        let matrix = matrix.into();
        let matrix = matrix.view();
        let _span = tracing::info_span!("pcp", shape = ?matrix.shape()).entered();
        let data = Data::new(matrix, observed)?;
        data.check_rows()?;
        match self.rank {
            None => self.pursue(&data, NuclearTracker::default(), observer),
            Some(rank) => self.pursue(&data, KnownRank::new(rank, matrix.shape())?, observer),
        }
    }

    fn pursue<T: Real>(
        &self,
        data: &Data<'_, T>,
        step: impl FitsFactors<T>,
        observer: impl Observer,
    ) -> Result<Run<Decomposition<T>>, Error> {
        let schedule = self.schedule(data)?;
        let mut pursuit = Pursuit::new(data, step, schedule);
        let report = schedule.stopping.iterate(&mut pursuit, observer)?;
        let (parts, step) = pursuit.finish();
        let factors = step.factors(&parts.low_rank)?;
        Ok(Run::new(Decomposition { parts, factors, report, schedule }, report))
    }

    fn schedule<T: Real>(&self, data: &Data<'_, T>) -> Result<Schedule<T>, Error> {
        let (matrix, share) = (data.values(), data.share_observed);
        check::non_negative("the matrix's norm", frobenius_norm(matrix))?;
        check::non_negative("the noise", T::of(self.noise))?;
        self.stopping.check()?;
        let (rows, columns) = (matrix.nrows() as f64, matrix.ncols() as f64);
        let weight = T::of(self.weight.unwrap_or(match self.outliers {
            Outliers::Columns => 0.7 * (rows / columns).min(1.0).sqrt(),
            _ => Self::usual_weight(matrix.shape()) / share.sqrt(),
        }));
        let growth =
            self.growth.unwrap_or(if rows.min(columns) < NARROW as f64 { 1.25 } else { 1.5 });
        check::positive("the weight", weight)?;
        check::parameter("the penalty's growth", growth, "above 1", growth > 1.0)?;

        let norm = estimate_spectral_norm(matrix)?.max(T::MIN_POSITIVE);
        let threshold = norm / T::of(1.25);
        Ok(Schedule {
            outliers: self.outliers,
            weight,
            // About the largest singular value of the noise alone.
            noise_level: T::of(self.noise * (rows.sqrt() + columns.sqrt()) * share.sqrt()),
            threshold,
            // The largest multiple of X that is feasible in the dual problem.
            first_multiplier: match self.outliers {
                Outliers::Entries => threshold / norm.max(largest_entry(matrix) / weight),
                Outliers::Columns | Outliers::None => T::zero(),
            },
            growth: T::of(growth),
            stopping: self.stopping.within_precision::<T>(),
        })
    }
}
