//! SMBR: the joint sparse representation of several views of one subject.

mod problem;
mod solver;

use lowrank_core::{Error, Input, Observer, Place, Real, Run, Stop, Stopping, check, unobserved};
use lowrank_linalg::converted;
use nalgebra::DMatrix;

use self::problem::Problem;
use self::solver::Solver;

type Matrix = DMatrix<f64>;

/// Sparse multimodal biometrics recognition (Shekhar, Patel, Nasrabadi and Chellappa, 2014).
///
/// For an observation `y_i` in each view, it minimises
/// `sum_i (|y_i - X_i g_i - e_i|^2 / 2 + error_weight |e_i|_1) + joint_weight |G|_2,1`,
/// where the rows of `G = [g_1 .. g_V]` are the groups.
///
/// The solver is the paper's ADMM, and stops on the duality gap. It accepts `f32` and `f64`, and
/// works in `f64` for both.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Smbr {
    /// λ₁, the weight of the rows' norms, which makes the views use the same atoms. It is above 0.
    #[doc(alias("lambda", "lambda1"))]
    pub joint_weight: f64,
    /// λ₂, the weight of gross errors in the observations. It is above 0, and `None` allows none.
    #[doc(alias("lambda", "lambda2"))]
    pub error_weight: Option<f64>,
    /// When to stop. The tolerance applies to the duality gap, relative to the objective without
    /// its term for the errors, so that a huge error cannot hide wrong codes.
    pub stopping: Stopping,
}

impl Default for Smbr {
    fn default() -> Self {
        Self {
            joint_weight: 0.01,
            error_weight: None,
            stopping: Stopping { tolerance: 1e-6, max_rounds: 5000 },
        }
    }
}

/// What [`Smbr`] finds. Each matrix has a column for each view.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct JointCodes<T: Real = f64> {
    /// `G`, whose unused rows are exactly zero.
    pub codes: DMatrix<T>,
    /// The `e_i`.
    pub errors: DMatrix<T>,
}

impl Smbr {
    /// Codes the columns of `observations`, each in its own dictionary. Atom `j` of every
    /// dictionary must show the same subject, or be zero. Running out of rounds is an error.
    pub fn fit<'d, 'o, T: Real>(
        &self,
        dictionaries: impl IntoIterator<Item: Into<Input<'d, T>>>,
        observations: impl Into<Input<'o, T>>,
    ) -> Result<JointCodes<T>, Error> {
        Ok(self.run(dictionaries, observations, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel.
    pub fn run<'d, 'o, T: Real>(
        &self,
        dictionaries: impl IntoIterator<Item: Into<Input<'d, T>>>,
        observations: impl Into<Input<'o, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<JointCodes<T>>, Error> {
        let dictionaries = dictionaries.into_iter().map(converted).collect();
        self.solve(dictionaries, converted(observations), &mut observer)?.try_map(|found| {
            let (codes, errors) = (converted(&found.codes), converted(&found.errors));
            match check::all_finite(codes.as_slice()) {
                true => Ok(JointCodes { codes, errors }),
                false => Err(Error::OutOfRange(Place::Sample(0))),
            }
        })
    }

    fn solve(
        &self,
        dictionaries: Vec<Matrix>,
        observations: Matrix,
        observer: &mut dyn Observer,
    ) -> Result<Run<JointCodes>, Error> {
        let mut problem =
            Problem::new(dictionaries, observations, self.joint_weight, self.error_weight)?;
        loop {
            let mut solver = Solver::new(&problem)?;
            let report = self.stopping.iterate(&mut solver, &mut *observer)?;
            if report.stop != Stop::Converged || problem.keeps_its_gross_errors(solver.errors()) {
                let (codes, errors) = problem.in_callers_units(solver.codes(), solver.errors());
                return Ok(Run::new(JointCodes { codes, errors }, report));
            }
            problem.restore_observations();
        }
    }
}
