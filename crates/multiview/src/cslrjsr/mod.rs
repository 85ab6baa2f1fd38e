//! CSLRJSR: common subspace based low-rank and joint sparse representation.
//!
//! With views `X_i`, it finds one projection `P`, and a dictionary `D_i` and codes `G_i` for each
//! view, that minimise
//!
//! ```text
//! sum_i (|P'X_i - D_i G_i|^2 / 2 + low_rank_weight |G_i|_*) + joint_weight |G|_2,1 + |P|_*
//! ```
//!
//! with `P'P = I` and atoms of norm at most 1. `G` is the codes side by side, and its l2,1 norm
//! is over rows. `docs/algorithms.md` lists where this departs from the printed paper, and why.

mod model;
mod orthonormal;
mod samples;
mod solver;
mod span;
mod start;
mod threshold;
mod view;

use lowrank_core::{Error, Input, Observer, Real, RhoSchedule, Run, Stopping, check, unobserved};
use lowrank_linalg::product;
use nalgebra::DMatrix;

pub use self::model::{CslrjsrModel, Residuals};
pub use self::orthonormal::Orthonormalisation;
use self::solver::Solver;
use self::span::{FEWEST_DIRECTIONS, Pooled, Span};
pub use self::start::Start;

/// The settings of CSLRJSR. The defaults are the paper's.
///
/// The problem is not convex. The solver stops by the paper's test, once the constraints hold,
/// which does not certify a minimum, so its report has no gap. It accepts `f32` and `f64`, and
/// keeps its variables in `f64` for both. Each sample is first scaled to one norm, and rounded to
/// the digits of `f32`.
///
/// ```
/// use multiview::Cslrjsr;
/// use nalgebra::DMatrix;
///
/// let view = |phase: f64| DMatrix::from_fn(30, 20, |i, j| (phase + (i * j) as f64).sin());
/// let views = [view(0.0), view(1.0)];
/// let model = Cslrjsr { dims: 8, ..Default::default() }.fit(&views)?;
/// assert_eq!(model.transform(&views[0])?.shape(), (8, 20));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cslrjsr {
    /// p, the most dimensions to project to. It gets at most nine tenths of the `directions`, or
    /// of the samples' rank.
    #[doc(alias = "n_components")]
    pub dims: usize,
    /// The principal directions that it works in. By default they are three times the dimensions,
    /// but only 24 more than the dimensions for one or two views. `usize::MAX` keeps them all.
    pub directions: Option<usize>,
    /// k, the atoms in each view's dictionary, by default the dimensions over the views. One view
    /// counts as two, since a dictionary that spans the subspace would leave `P` where it started.
    pub atoms: Option<usize>,
    /// λ₁, the weight of each view's nuclear norm.
    #[doc(alias("lambda", "lambda1"))]
    pub low_rank_weight: f64,
    /// λ₂, the weight of the l2,1 norm of all views' codes.
    #[doc(alias("lambda", "lambda2"))]
    pub joint_weight: f64,
    /// How `P` is made orthonormal in each round.
    pub orthonormalisation: Orthonormalisation,
    /// How ρ, the parameter of the augmented Lagrangian, rises.
    pub rho: RhoSchedule,
    /// When to stop. The tolerance applies to the largest of the [`Residuals`].
    pub stopping: Stopping,
    /// Seeds the start.
    pub seed: u64,
}

impl Default for Cslrjsr {
    fn default() -> Self {
        Self {
            dims: 200,
            directions: None,
            atoms: None,
            low_rank_weight: 10.0,
            joint_weight: 0.1,
            orthonormalisation: Orthonormalisation::Qr,
            rho: Self::PAPER,
            stopping: Stopping { tolerance: 1e-5, max_rounds: 600 },
            seed: 0,
        }
    }
}

/// Beyond this rho the constraints hold to rounding, and more growth would only overflow.
const MOST_RHO: f64 = 1e30;

impl Cslrjsr {
    /// The paper's schedule.
    pub const PAPER: RhoSchedule = RhoSchedule { first: 0.9e-4, growth: 1.1, most: MOST_RHO };
    /// A schedule that is as accurate in a fraction of the rounds.
    pub const QUICK: RhoSchedule = RhoSchedule { first: 0.01, growth: 2.0, most: MOST_RHO };

    /// Fits views whose columns are samples. The views may hold different numbers of samples, in
    /// any units. Running out of rounds is an error.
    pub fn fit<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
    ) -> Result<CslrjsrModel<T>, Error> {
        Ok(self.run(views, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel, and an unfinished
    /// model can be kept.
    pub fn run<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
        mut observer: impl Observer,
    ) -> Result<Run<CslrjsrModel<T>>, Error> {
        let _span = tracing::info_span!("cslrjsr").entered();
        let span = Span::leading(self.checked(&Input::all(views))?, self)?;
        let start = Start::draw(&span, self)?;
        Ok(self.solve(&span, start, &mut observer)?.map(CslrjsrModel::cast))
    }

    /// The random start that [`run`](Self::run) iterates from.
    pub fn start<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
    ) -> Result<Start, Error> {
        let span = Span::leading(self.checked(&Input::all(views))?, self)?;
        let start = Start::draw(&span, self)?;
        Ok(Start { projection: product(&span.basis, &start.projection)?, ..start })
    }

    /// Runs the bare iteration from a given `start`, to compare it with another implementation.
    /// The samples are neither scaled nor reduced, so memory grows with the square of the features.
    pub fn run_from<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
        start: Start,
        mut observer: impl Observer,
    ) -> Result<Run<CslrjsrModel<T>>, Error> {
        let span = Span::whole(self.checked(&Input::all(views))?)?;
        Ok(self.solve(&span, start.within(&span)?, &mut observer)?.map(CslrjsrModel::cast))
    }

    fn solve(
        &self,
        span: &Span,
        start: Start,
        observer: &mut dyn Observer,
    ) -> Result<Run<CslrjsrModel>, Error> {
        let mut solver = Solver::new(self, span, start)?;
        let report = self.stopping.iterate(&mut solver, observer)?;
        Ok(Run::new(solver.into_model(span, report)?, report))
    }

    /// The views side by side in `f64`, once they and the settings have passed their checks.
    fn checked<T: Real>(&self, views: &[Input<'_, T>]) -> Result<Pooled, Error> {
        check::count("the number of dimensions", self.dims)?;
        let directions = self.directions.unwrap_or(FEWEST_DIRECTIONS);
        let has_room = directions >= FEWEST_DIRECTIONS;
        check::parameter("the number of directions", directions as f64, "at least 2", has_room)?;
        check::count("the number of atoms", self.atoms.unwrap_or(1))?;
        check::non_negative("the low-rank weight", self.low_rank_weight)?;
        check::non_negative("the joint weight", self.joint_weight)?;
        self.rho.check()?;
        self.stopping.check()?;
        Pooled::new(&Input::views(views))
    }
}

type Matrix = DMatrix<f64>;
