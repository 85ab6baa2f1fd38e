//! CSLRJSR: common subspace based low-rank and joint sparse representation.
//!
//! With views `X_i`, it finds one projection `P`, and a dictionary `D_i` and codes `G_i` for each
//! view, that minimise
//!
//! ```text
//! sum_i (|P'X_i - D_i G_i|^2 / 2 + low_rank_weight |G_i|_*) + joint_weight |G|_2,1 + |P|_*
//! ```
//!
//! with `P'P = I` and atoms of length at most 1. `G` is the codes side by side, and its l2,1 norm
//! is over rows. `docs/algorithms.md` lists where this departs from the printed paper, and why.

mod model;
mod samples;
mod solver;
mod span;
mod split;
mod start;
mod view;

use lowrank_core::{Input, Observer, RhoSchedule, Run, Stopping, check, unobserved, view_name};
use nalgebra::{DMatrix, DMatrixView};

pub use self::model::{CslrjsrModel, Residuals};
use self::solver::Solver;
use self::span::Span;
pub use self::start::Start;
use lowrank_core::Error;

/// The settings of CSLRJSR. The defaults are the paper's.
///
/// ```
/// use multiview::Cslrjsr;
/// use nalgebra::DMatrix;
///
/// let view = |phase: f64| DMatrix::from_fn(30, 20, |i, j| (phase + (i * j) as f64).sin());
/// let views = [view(0.0), view(1.0)];
/// let model = Cslrjsr { dims: 8, ..Default::default() }.fit(&views)?;
/// assert_eq!(model.transform(&views[0])?.shape(), (8, 20));
/// # Ok::<(), multiview::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Cslrjsr {
    /// The most dimensions to project to. Small sets get a third of their rank.
    pub dims: usize,
    /// It works in this many principal directions for each dimension. `usize::MAX` keeps them all.
    pub directions_per_dim: usize,
    /// The atoms in each view's dictionary, by default half the dimensions.
    pub atoms: Option<usize>,
    /// The weight of each view's nuclear norm: the paper's lambda 1.
    pub low_rank_weight: f64,
    /// The weight of the rows' lengths across views: the paper's lambda 2.
    pub joint_weight: f64,
    /// How the penalty on the constraints rises.
    pub penalty: RhoSchedule,
    /// When to stop. The tolerance applies to the largest of the [`Residuals`].
    pub stopping: Stopping,
    /// Seeds the start.
    pub seed: u64,
}

impl Default for Cslrjsr {
    fn default() -> Self {
        Self {
            dims: 200,
            directions_per_dim: 3,
            atoms: None,
            low_rank_weight: 10.0,
            joint_weight: 0.1,
            penalty: Self::PAPER,
            stopping: Stopping { tolerance: 1e-5, max_rounds: 400 },
            seed: 0,
        }
    }
}

/// Beyond this penalty the constraints hold to rounding, and more growth would only overflow.
const MOST_PENALTY: f64 = 1e30;

impl Cslrjsr {
    /// The paper's penalty.
    pub const PAPER: RhoSchedule = RhoSchedule { first: 0.9e-4, growth: 1.1, most: MOST_PENALTY };
    /// A penalty that is as accurate in a fraction of the rounds.
    pub const QUICK: RhoSchedule = RhoSchedule { first: 0.01, growth: 2.0, most: MOST_PENALTY };

    /// Fits views whose columns are samples. The views may hold different numbers of samples, in
    /// any units. Running out of rounds is an error.
    pub fn fit<'a>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, f64>>>,
    ) -> Result<CslrjsrModel, Error> {
        Ok(self.run(views, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel, and an unfinished
    /// model can be kept.
    pub fn run<'a>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, f64>>>,
        observer: impl Observer,
    ) -> Result<Run<CslrjsrModel>, Error> {
        let _span = tracing::info_span!("cslrjsr").entered();
        let span = Span::leading(&self.checked(&Input::all(views))?, self)?;
        let start = Start::draw(&span, self)?;
        self.solve(&span, start, observer)
    }

    /// The random start that [`run`](Self::run) iterates from.
    pub fn start<'a>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, f64>>>,
    ) -> Result<Start, Error> {
        let span = Span::leading(&self.checked(&Input::all(views))?, self)?;
        let start = Start::draw(&span, self)?;
        Ok(Start { projection: lowrank_linalg::product(&span.basis, &start.projection)?, ..start })
    }

    /// Runs the bare iteration from a given `start`, to compare it with another implementation.
    /// The samples are neither scaled nor reduced, so memory grows with their length squared.
    pub fn run_from<'a>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, f64>>>,
        start: Start,
        observer: impl Observer,
    ) -> Result<Run<CslrjsrModel>, Error> {
        let span = Span::whole(&self.checked(&Input::all(views))?)?;
        self.solve(&span, start.within(&span)?, observer)
    }

    fn solve(
        &self,
        span: &Span,
        start: Start,
        observer: impl Observer,
    ) -> Result<Run<CslrjsrModel>, Error> {
        let mut solver = Solver::new(self, span, start)?;
        let report = self.stopping.iterate(&mut solver, observer)?;
        Ok(Run::new(solver.into_model(span, report)?, report))
    }

    /// The views, once they and the settings have passed their checks.
    fn checked<'a>(&self, views: &'a [Input<'_, f64>]) -> Result<Vec<DMatrixView<'a, f64>>, Error> {
        check::count("the number of dimensions", self.dims)?;
        check::count("the directions for each dimension", self.directions_per_dim)?;
        check::count("the number of atoms", self.atoms.unwrap_or(1))?;
        check::non_negative("the low-rank weight", self.low_rank_weight)?;
        check::non_negative("the joint weight", self.joint_weight)?;
        self.penalty.check()?;
        self.stopping.check()?;

        let views = Input::views(views);
        check::count("the number of views", views.len())?;
        for (view, &samples) in views.iter().enumerate() {
            check::data(view_name(view), samples)?;
            check::shape(view_name(view), (views[0].nrows(), samples.ncols()), samples.shape())?;
            if lowrank_linalg::largest_entry(samples) == 0.0 {
                return Err(Error::NoVariance(view));
            }
        }
        Ok(views)
    }
}

type Matrix = DMatrix<f64>;
