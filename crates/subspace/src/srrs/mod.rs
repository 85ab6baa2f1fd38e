//! Supervised regularisation based robust subspace.

mod solver;

use lowrank_core::{Input, Observer, Real, RhoSchedule, Run, Stopping, check, unobserved};
use lowrank_linalg::{
    ShortGram, Svd, converted, eigh_leading, l2_norm, leading_svd, numerical_svd, product,
    scale_columns, transposed, unit_columns,
};
use nalgebra::DMatrix;

use self::solver::{Solver, scatter_beyond_rounding};
use crate::axes::within_range;
use crate::classes::Classes;
use crate::views::check_pooled;
use crate::{Error, Projection};

type Matrix = DMatrix<f64>;

/// The authors' factor on the total scatter, which has no counterpart in their objective.
const TOTAL_SCATTER: f64 = 5.0;

/// Supervised regularisation based robust subspace (Li and Fu, 2014), as its authors coded it.
///
/// It is low-rank representation, `X = X Z + E`, with a within-class term in the step for `Z`, whose
/// weight dies out in about ten rounds. A projection that is close to PCA of `X Z` follows. Each
/// sample is first scaled to unit norm, which the weights assume.
///
/// `Converged` is the authors' test: the constraints hold to the tolerance. That does not certify a
/// minimum, so the report has no gap. It accepts `f32` and `f64`, and works in `f64` for both.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Srrs {
    /// p, the most directions to keep.
    #[doc(alias = "n_components")]
    pub dims: usize,
    /// λ₁, the first weight of the within-class term.
    #[doc(alias("lambda", "lambda1"))]
    pub supervision: f64,
    /// λ₂, the weight of the errors' l2,1 norm.
    #[doc(alias("lambda", "lambda2"))]
    pub error_weight: f64,
    /// η, the weight of `|P'X Z|^2` within the supervised term.
    pub eta: f64,
    /// How ρ, the parameter of the augmented Lagrangian, rises.
    #[doc(alias = "mu")]
    pub rho: RhoSchedule,
    /// When to stop. The tolerance applies to each entry of `X - X Z - E` and of `Z - J`.
    pub stopping: Stopping,
}

impl Default for Srrs {
    fn default() -> Self {
        Self {
            dims: 200,
            supervision: 1e-3,
            error_weight: 0.9,
            eta: 1.5,
            rho: RhoSchedule { first: 0.6, growth: 1.3, most: 1e10 },
            stopping: Stopping { tolerance: 1e-8, max_rounds: 300 },
        }
    }
}

/// A fitted [`Srrs`].
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SrrsModel<T: Real> {
    /// `P`.
    pub projection: Projection<T>,
    /// `X Z`, with each column back at its sample's scale. Its projection is the gallery.
    pub cleaned: DMatrix<T>,
}

impl<T: Real> SrrsModel<T> {
    /// The features `P'x` of each sample.
    pub fn transform<'a>(&self, samples: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
        self.projection.transform(samples)
    }
}

impl Srrs {
    /// Fits samples that are columns, with a class number for each. Running out of rounds is an
    /// error.
    pub fn fit<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        labels: &[usize],
    ) -> Result<SrrsModel<T>, Error> {
        Ok(self.run(samples, labels, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel, and an unfinished
    /// model can be kept.
    pub fn run<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        labels: &[usize],
        mut observer: impl Observer,
    ) -> Result<Run<SrrsModel<T>>, Error> {
        self.solve(converted(samples), labels, &mut observer)?.try_map(|model| {
            let cleaned = converted(model.cleaned);
            within_range(cleaned.as_slice())?;
            Ok(SrrsModel { projection: model.projection.cast(), cleaned })
        })
    }

    fn solve(
        &self,
        samples: Matrix,
        labels: &[usize],
        observer: &mut dyn Observer,
    ) -> Result<Run<SrrsModel<f64>>, Error> {
        let _span = tracing::info_span!("srrs").entered();
        check::data("the samples", samples.as_view())?;
        check::count("the number of dimensions", self.dims)?;
        check::non_negative("the supervision's weight", self.supervision)?;
        check::non_negative("eta", self.eta)?;
        self.rho.check()?;
        let classes = Classes::new(labels, samples.ncols())?;
        let norms = Vec::from_iter(samples.as_slice().chunks(samples.nrows()).map(l2_norm));
        let factors = factored(&unit_columns(samples))?;
        let mut solver = Solver::new(self, &factors, &classes)?;
        let report = self.stopping.iterate(&mut solver, observer)?;

        let cleaned = solver.cleaned();
        let basis = product(&factors.left, &self.directions(&cleaned, &classes)?)?;
        let cleaned = product(&factors.left, &scale_columns(cleaned, norms))?;
        Ok(Run::new(SrrsModel { projection: Projection::linear(basis), cleaned }, report))
    }

    /// The leading eigenvectors of `5 St - Sb + eta F F'`, among the directions in which `F` varies.
    fn directions(&self, cleaned: &Matrix, classes: &Classes) -> Result<Matrix, Error> {
        let count = |values: &[f64]| values.iter().take_while(|&&value| value > 0.0).count();
        let varying = eigh_leading(scatter_beyond_rounding(cleaned)?, count)?.vectors;
        if varying.is_empty() {
            return Err(Error::NoVariance(0));
        }
        let weights = [TOTAL_SCATTER + self.eta, TOTAL_SCATTER - 1.0 + self.eta, self.eta];
        let scatter =
            classes.weighted_scatter(&product(transposed(&varying), cleaned)?, weights)?;
        product(&varying, &eigh_leading(scatter, |_| self.dims)?.vectors)
    }
}

/// `X = U S Q'` at the samples' numerical rank.
fn factored(samples: &Matrix) -> Result<Svd<f64>, Error> {
    check_pooled(samples, 14)?;
    if samples.ncols() < samples.nrows() {
        return leading_svd(samples, usize::MAX);
    }
    // From `X X'`, `U` is exact and only the weakest columns of `Q` are off, where `Z` is all but
    // zero. So a third of the digits is enough for them.
    let estimate = ShortGram::new(samples.as_view())?.estimate()?;
    let values = estimate.values();
    match values.iter().all(|&value| value > values[0] * f64::EPSILON.cbrt()) {
        true => estimate.to_svd(values.len()),
        false => numerical_svd(samples),
    }
}
