//! Low-rank representation.

mod ellipsoid;
mod solver;

use lowrank_core::{Input, Observer, Place, Real, Run, Stopping, check, memory, unobserved};
use lowrank_linalg::{
    Svd, column_of, converted, l2_norm, leading_svd, product, rounding_level, scale_rows,
};
use nalgebra::DMatrix;

use self::solver::Solver;
use crate::Error;

/// The share of a sample that the SVD's rounding may take.
const LARGEST_LOSS: f64 = 1e-4;

/// Low-rank representation (Liu, Lin and Yu, 2010): minimises `|Z|_* + weight |E|_2,1` with
/// `X = X Z + E`. Each sample is rebuilt from the others, and whole columns may be outliers.
///
/// With `X = U S Q'`, the minimiser is `Z = Q W`, where `W` minimises
/// `|W|_* + weight |S (Q' - W)|_2,1`. The solver is ADMM on those two terms, and stops on the
/// duality gap. It forms no matrix larger than `X`. It accepts `f32` and `f64`, and works in `f64`
/// for both.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "subspace_clustering")]
pub struct Lrr {
    /// λ, the weight of the errors, above 0. The default suits samples of unit norm. Samples that
    /// are `s` times as large give the same `Z` with the weight `λ / s`.
    #[doc(alias = "lambda")]
    pub weight: f64,
    /// When to stop. The tolerance applies to the relative duality gap.
    pub stopping: Stopping,
}

impl Default for Lrr {
    fn default() -> Self {
        Self { weight: 0.1, stopping: Stopping { tolerance: 1e-6, max_rounds: 1000 } }
    }
}

/// A fitted [`Lrr`].
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Representation<T: Real> {
    /// `X = U S Q'`, at its numerical rank in `f64`.
    pub factors: Svd<T>,
    /// `Q'Z`.
    pub coefficients: DMatrix<T>,
    /// `U'E`.
    pub errors: DMatrix<T>,
}

impl<T: Real> Representation<T> {
    /// `U'X Z`.
    pub fn cleaned_coordinates(&self) -> DMatrix<T> {
        scale_rows(self.coefficients.clone(), self.factors.values.as_slice())
    }

    /// `X Z`: the samples without their errors.
    pub fn cleaned(&self) -> Result<DMatrix<T>, Error> {
        product(&self.factors.left, &self.cleaned_coordinates())
    }

    /// `Z`, with a row and a column for each sample.
    pub fn weights(&self) -> Result<DMatrix<T>, Error> {
        memory::check::<T>(self.coefficients.ncols().saturating_pow(2))?;
        product(&self.factors.right, &self.coefficients)
    }

    /// The norm of each sample's error. Outliers have large ones.
    pub fn error_norms(&self) -> Vec<T> {
        column_norms(&self.errors).collect()
    }
}

impl Lrr {
    /// Fits samples that are columns. Running out of rounds is an error.
    pub fn fit<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
    ) -> Result<Representation<T>, Error> {
        Ok(self.run(samples, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel.
    pub fn run<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<Representation<T>>, Error> {
        self.solve(converted(samples), &mut observer)?.try_map(cast)
    }

    fn solve(
        &self,
        samples: DMatrix<f64>,
        observer: &mut dyn Observer,
    ) -> Result<Run<Representation<f64>>, Error> {
        let _span = tracing::info_span!("lrr", shape = ?samples.shape()).entered();
        check::data("the samples", samples.as_view())?;
        check::positive("the weight", self.weight)?;
        self.stopping.check()?;
        let (features, count) = samples.shape();
        // The SVD and its copies, and then the solver's variables.
        memory::check::<f64>(count.saturating_mul(3 * features + 12 * features.min(count)))?;
        let factors = self.factors(samples)?;
        let mut solver = Solver::new(&factors, self.weight)?;
        let report = self.stopping.iterate(&mut solver, observer)?;
        let (coefficients, errors) = solver.into_coefficients_and_errors();
        Ok(Run::new(Representation { factors, coefficients, errors }, report))
    }

    /// The SVD of the samples, unless a huge sample leaves too few digits for one that matters.
    fn factors(&self, samples: DMatrix<f64>) -> Result<Svd<f64>, Error> {
        let factors = leading_svd(&samples, usize::MAX)?;
        if factors.values.is_empty() {
            return Err(Error::LowRank { rank: 0, samples: samples.ncols(), needed: 1 });
        }
        let rounding = rounding_level(factors.values.as_slice(), samples.shape());
        let is_lost = |norm: f64| rounding.min(norm) > LARGEST_LOSS * norm.max(self.weight.recip());
        let norms = Vec::from_iter(column_norms(&samples));
        if norms.iter().copied().any(is_lost) {
            let largest = (0..norms.len()).max_by(|&a, &b| norms[a].total_cmp(&norms[b]));
            return Err(Error::OutOfRange(Place::Sample(largest.unwrap_or_default())));
        }
        Ok(factors)
    }
}

fn cast<T: Real>(found: Representation<f64>) -> Result<Representation<T>, Error> {
    let Representation { factors: Svd { left, values, right }, coefficients, errors } = found;
    let values = values.map(T::of);
    if !values[0].is_finite() {
        return Err(Error::OutOfRange(Place::View(0)));
    }
    Ok(Representation {
        factors: Svd { left: converted(left), values, right: converted(right) },
        coefficients: converted(coefficients),
        errors: converted(errors),
    })
}

fn column_norms<T: Real>(matrix: &DMatrix<T>) -> impl Iterator<Item = T> {
    (0..matrix.ncols()).map(|at| l2_norm(column_of(matrix.as_view(), at)))
}
