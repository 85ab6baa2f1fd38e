use lowrank_core::{Input, Observer, Real, RhoSchedule, Run, Stopping, check};
use lowrank_linalg::{
    add_product, centred, cholesky, column_mean, eigh, eigh_leading, gram, product, scale_rows,
    solve_shifted, transposed,
};
use nalgebra::DMatrix;
use rpca::{Lrr, Representation};

use crate::classes::Classes;
use crate::{Error, Projection};

/// The authors' ridge on `X'P P'X`.
const RIDGE: f64 = 1e-4;
/// The authors' factor on the total scatter, which has no counterpart in their objective.
const TOTAL_SCATTER: f64 = 5.0;

/// Supervised regularisation based robust subspace (Li and Fu, 2014), as its authors coded it.
///
/// It is [`Lrr`] with a within-class term in the step for `Z`, whose weight dies out in about ten
/// rounds, followed by a projection that is close to PCA of `X Z`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Srrs {
    /// The most directions to keep.
    pub dims: usize,
    /// The first weight of the within-class term.
    pub supervision: f64,
    /// The weight of `|P'X Z|^2` within that term.
    pub eta: f64,
    /// The low-rank representation.
    pub lrr: Lrr,
}

impl Default for Srrs {
    fn default() -> Self {
        let lrr = Lrr {
            weight: 0.9,
            penalty: RhoSchedule { first: 0.6, growth: 1.3, most: 1e10 },
            stopping: Stopping { tolerance: 1e-8, max_rounds: 300 },
        };
        Self { dims: 200, supervision: 1e-3, eta: 1.5, lrr }
    }
}

/// A fitted [`Srrs`].
#[derive(Debug, Clone, PartialEq)]
pub struct SrrsModel<T: Real> {
    /// `P`.
    pub projection: Projection<T>,
    /// `X Z`. Its projection is the gallery.
    pub cleaned: DMatrix<T>,
}

impl Srrs {
    /// Fits samples of unit length that are columns, with a class number for each.
    pub fn run<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        labels: &[usize],
        observer: impl Observer,
    ) -> Result<Run<SrrsModel<T>>, Error> {
        let samples = samples.into();
        let samples = samples.view();
        check::count("the number of dimensions", self.dims)?;
        check::non_negative("the supervision's weight", self.supervision)?;
        check::non_negative("eta", self.eta)?;
        let (classes, mut weight) = (Classes::new(labels, samples.ncols())?, self.supervision);
        let run = self.lrr.run_with(samples, observer, |state, penalty, right_side| {
            weight /= penalty;
            Ok(self.solve(state, &classes, T::of(weight), right_side)?)
        })?;
        run.try_map(|state| {
            let directions = self.directions(&state.cleaned_coordinates(), &classes)?;
            let projection = Projection::linear(product(&state.factors.left, &directions)?);
            Ok(SrrsModel { projection, cleaned: state.cleaned()? })
        })
    }

    /// Solves `(X'X + I) Z + weight (X'P P'X + ridge I) Z ((1 + eta) I - Hc) = C`.
    ///
    /// Within the loop `P` keeps every direction in which `X Z` varies. So `P P' = I - N N'` for
    /// the few that it lacks, and the system is diagonal but for those.
    fn solve<T: Real>(
        &self,
        state: &Representation<T>,
        classes: &Classes,
        weight: T,
        right_side: DMatrix<T>,
    ) -> Result<DMatrix<T>, lowrank_linalg::Error> {
        let (values, eta) = (&state.factors.values, T::of(self.eta));
        let inverse_diagonal =
            |m: T| values.map(|s| (s * s + T::one() + m * (s * s + T::of(RIDGE))).recip());
        if weight < T::EPSILON {
            return Ok(scale_rows(right_side, inverse_diagonal(T::zero()).as_slice()));
        }
        let lacking =
            scale_rows(constant_directions(&state.cleaned_coordinates())?, values.as_slice());
        let coefficients = [T::one() + eta, eta, eta].map(|share| share * weight);
        classes.map_parts(&right_side, coefficients, |m, part| {
            let inverse = inverse_diagonal(m);
            let mut solved = scale_rows(part, inverse.as_slice());
            if !lacking.is_empty() {
                // Woodbury's identity.
                let scaled = scale_rows(lacking.clone(), inverse.as_slice());
                let core = product(transposed(&lacking), &scaled)? * -m;
                let correction =
                    solve_shifted(core, T::one(), &product(transposed(&lacking), &solved)?)?;
                add_product(&mut solved, m, &scaled, &correction)?;
            }
            Ok(solved)
        })
    }

    /// The leading eigenvectors of `5 St - Sb + eta F F'`, among the directions in which `F` varies.
    fn directions<T: Real>(
        &self,
        cleaned: &DMatrix<T>,
        classes: &Classes,
    ) -> Result<DMatrix<T>, Error> {
        let constant = constant_directions(cleaned)?;
        let varying = cleaned.nrows() - constant.ncols();
        if varying == 0 {
            return Err(Error::NoVariance(0));
        }
        let mut inside = cleaned.clone();
        add_product(&mut inside, -T::one(), &constant, &product(transposed(&constant), cleaned)?)?;
        let weights = [TOTAL_SCATTER + self.eta, TOTAL_SCATTER - 1.0 + self.eta, self.eta];
        let scatter = classes.weighted_scatter(&inside, weights.map(T::of))?;
        Ok(eigh_leading(&scatter, |_| self.dims.min(varying))?.vectors)
    }
}

/// An orthonormal basis of the directions in which the samples do not vary.
fn constant_directions<T: Real>(samples: &DMatrix<T>) -> Result<DMatrix<T>, lowrank_linalg::Error> {
    let mut scatter = gram(transposed(&centred(samples, &column_mean(samples)?)?));
    let noise = scatter.trace() * T::EPSILON * T::of(16.0);
    scatter.set_diagonal(&scatter.diagonal().add_scalar(-noise));
    if cholesky(&scatter).is_ok() {
        return Ok(DMatrix::zeros(samples.nrows(), 0));
    }
    let eigen = eigh(&scatter)?;
    let varying = eigen.values.iter().take_while(|&&value| value > T::zero()).count();
    Ok(eigen.vectors.columns_range(varying..).into_owned())
}
