use lowrank_core::{Input, Observer, Real, Run, Stopping, unobserved};
use nalgebra::DMatrixView;

use crate::{Decomposition, Error, Outliers};

/// Principal component pursuit (Candès, Li, Ma and Wright, 2011): minimises
/// `|L|_* + weight |S|_1` with `L + S = X`. Its settings and a mask combine freely.
///
/// The solver is ADMM. It converges only once the duality gap, which the report holds, proves that
/// the objective is near its minimum: within 0.1% where `L` fits the inliers exactly, and otherwise
/// within 1%, once `L` has settled. It keeps three matrices of the input's size, and with a mask
/// four.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("RobustPCA", "ialm"))]
pub struct Pcp {
    /// Where gross errors may be.
    pub outliers: Outliers,
    /// σ: the standard deviation of small noise on every entry, which is then left out of both
    /// parts. This is the stable form (Zhou, Li, Wright, Candès and Ma, 2010).
    #[doc(alias = "sigma")]
    pub noise: f64,
    /// r: the most that the rank can be, if known. The solver then follows only that many
    /// directions and hardly shrinks them. That is faster and less biased, but it is not convex,
    /// so there is no duality gap. To complete noisy data at a known rank, give the `noise` too.
    #[doc(alias = "n_components")]
    pub rank: Option<usize>,
    /// λ: the weight of the outliers. By default it is `1 / sqrt(the longer side * the share
    /// observed)` for entries, and `0.7 sqrt(the shorter side / the columns)` for columns.
    #[doc(alias = "lambda")]
    pub weight: Option<f64>,
    /// The factor by which ADMM's parameter ρ grows in a round, for as long as that is safe. By
    /// default it is 1.5.
    #[doc(alias = "rho")]
    pub growth: Option<f64>,
    /// When to stop. The tolerance applies to the norm of `X - L - S` and to the last change of
    /// `L`, both relative to the norm of `L`. Neither huge errors nor a common offset loosen it. In
    /// `f32` it is at least 2e-6.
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
        mut observer: impl Observer,
    ) -> Result<Run<Decomposition<T>>, Error> {
        self.solve(matrix.into().view(), observed, false, &mut observer)
    }
}
