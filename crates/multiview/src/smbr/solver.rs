use lowrank_core::{Error, Iteration};
use lowrank_linalg::add_product;
use lowrank_prox::{L1Norm, Split};

use super::Matrix;
use super::problem::{Certificate, Problem};

/// The gap is measured, and rho reconsidered, once in so many rounds.
const PERIOD: usize = 10;
/// Below this, the regressions would keep too few digits.
const LEAST_RHO: f64 = 1e-10;

pub(super) struct Solver<'a> {
    problem: &'a Problem,
    /// Each `(X_i'X_i + rho I)^-1 X_i'`.
    regressions: Vec<Matrix>,
    errors: Matrix,
    /// `W` and the `u_i`: the copies of the codes and of the errors that carry their norms.
    sparse_codes: Split<f64>,
    sparse_errors: Split<f64>,
    rounds: usize,
    /// The last measure that the tolerance applies to, and the gap if it is this round's.
    residual: f64,
    gap: Option<f64>,
}

impl Iteration for Solver<'_> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        self.rounds += 1;
        let codes = self.least_squares_codes()?;
        self.update_sparse_codes(&codes)?;
        self.update_errors(&codes)?;
        self.gap = None;
        if self.rounds == 1 || self.rounds.is_multiple_of(PERIOD) {
            self.measure_gap(&codes)?;
        }
        Ok(self.residual)
    }

    fn objective(&self) -> Result<f64, Error> {
        self.problem.objective(self.codes(), self.errors())
    }

    fn gap(&self) -> Option<f64> {
        self.gap
    }
}

impl<'a> Solver<'a> {
    /// Both constraints start at the paper's rho of 1.
    pub fn new(problem: &'a Problem) -> Result<Self, Error> {
        Ok(Self {
            problem,
            regressions: problem.ridge_regressions(1.0)?,
            errors: &problem.observations * 0.0,
            sparse_codes: Split::new(problem.codes_shape(), 1.0),
            sparse_errors: Split::new(problem.observations.shape(), 1.0),
            rounds: 0,
            residual: f64::INFINITY,
            gap: None,
        })
    }

    pub fn codes(&self) -> &Matrix {
        self.sparse_codes.copy()
    }

    pub fn errors(&self) -> &Matrix {
        self.sparse_errors.copy()
    }

    /// `g_i = a_i + (X_i'X_i + rho I)^-1 X_i'(y_i - X_i a_i - e_i)`, where `a_i` is the anchor.
    fn least_squares_codes(&self) -> Result<Matrix, Error> {
        let mut codes = self.sparse_codes.anchor();
        let unmet = self.problem.unexplained(&codes)? - &self.errors;
        for (view, regression) in self.regressions.iter().enumerate() {
            add_product(codes.columns_mut(view, 1), 1.0, regression, unmet.columns(view, 1))?;
        }
        Ok(codes)
    }

    /// `W` and its multiplier.
    fn update_sparse_codes(&mut self, codes: &Matrix) -> Result<(), Error> {
        let (earlier, rho) = (self.codes().clone(), self.sparse_codes.rho());
        self.sparse_codes.update_copy_with(codes, &mut |shifted, step, copy| {
            *copy = self.problem.shrink_rows(shifted, step);
            Ok(())
        })?;
        let next_rho = match self.rounds.is_multiple_of(PERIOD) {
            true => self.sparse_codes.balanced_rho(codes, &earlier)?.max(LEAST_RHO),
            false => rho,
        };
        if next_rho != rho {
            self.regressions = self.problem.ridge_regressions(next_rho)?;
        }
        self.sparse_codes.update_multiplier(codes, next_rho).map(drop)
    }

    /// `e_i` is midway between `y_i - X_i g_i` and its anchor. Then `u_i` and its multiplier.
    fn update_errors(&mut self, codes: &Matrix) -> Result<(), Error> {
        let Some(weight) = self.problem.error_weight else { return Ok(()) };
        self.errors = (self.problem.unexplained(codes)? + self.sparse_errors.anchor()) / 2.0;
        self.sparse_errors.update_copy(&self.errors, &L1Norm::new(weight)?)?;
        self.sparse_errors.update_multiplier(&self.errors, 1.0).map(drop)
    }

    fn measure_gap(&mut self, least_squares_codes: &Matrix) -> Result<(), Error> {
        let Certificate { without_errors, of_errors, gap } =
            self.problem.certify(self.codes(), self.errors(), least_squares_codes)?;
        let relative_to = |objective: f64| gap / objective.max(f64::MIN_POSITIVE);
        self.residual = relative_to(without_errors);
        self.gap = Some(relative_to(without_errors + of_errors));
        Ok(())
    }
}
