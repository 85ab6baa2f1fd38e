//! SMBR: the joint sparse representation of several views of one subject.

use lowrank_core::{Iteration, Observer, Run, Stopping, check};
use lowrank_linalg::{gram, largest_entry, product, solve_shifted, transposed};
use lowrank_prox::{GroupNorm, Groups, L1Norm, Prox};
use nalgebra::{DMatrix, DMatrixView};

use lowrank_core::Error;

type Matrix = DMatrix<f64>;

/// Sparse multimodal biometrics recognition (Shekhar, Patel, Nasrabadi and Chellappa, 2014).
///
/// For an observation `y_i` in each view, it minimises
/// `sum_i (|y_i - X_i g_i - e_i|^2 / 2 + error_weight |e_i|_1) + joint_weight |G|_2,1`,
/// where the rows of `G = [g_1 .. g_V]` are the groups. The solver is ADMM with penalties of 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Smbr {
    /// The weight of the rows' lengths, which makes the views use the same atoms.
    pub joint_weight: f64,
    /// The weight of gross errors in the observations. `None` allows none.
    pub error_weight: Option<f64>,
    /// When to stop. The tolerance applies to the constraints and to the copies' changes.
    pub stopping: Stopping,
}

impl Default for Smbr {
    fn default() -> Self {
        Self {
            joint_weight: 0.01,
            error_weight: None,
            stopping: Stopping { tolerance: 1e-6, max_rounds: 1000 },
        }
    }
}

/// What [`Smbr`] finds. Each matrix has a column for each view.
#[derive(Debug, Clone, PartialEq)]
pub struct JointCodes {
    /// `G`, whose unused rows are exactly zero.
    pub codes: Matrix,
    /// The `e_i`.
    pub errors: Matrix,
}

impl Smbr {
    /// Codes the columns of `observations`, each in its own dictionary. Atom `j` of every
    /// dictionary must show the same subject, or be zero.
    pub fn run(
        &self,
        dictionaries: &[DMatrixView<'_, f64>],
        observations: &Matrix,
        observer: impl Observer,
    ) -> Result<Run<JointCodes>, Error> {
        check::data("the observations", observations.as_view())?;
        check::size("the number of dictionaries", observations.ncols(), dictionaries.len())?;
        let (length, atoms) = (observations.nrows(), dictionaries[0].ncols());
        let solution = |&dictionary: &DMatrixView<'_, f64>| {
            check::data("a dictionary", dictionary)?;
            check::size("the length of an atom", length, dictionary.nrows())?;
            check::size("the number of atoms", atoms, dictionary.ncols())?;
            Ok(match length <= atoms {
                true => solve_shifted(gram(transposed(dictionary)), 1.0, dictionary)?.transpose(),
                false => solve_shifted(gram(dictionary), 1.0, &dictionary.transpose())?,
            })
        };
        let zeros = JointCodes {
            codes: Matrix::zeros(atoms, dictionaries.len()),
            errors: observations * 0.0,
        };
        let mut solver = Solver {
            dictionaries,
            observations,
            solutions: dictionaries.iter().map(solution).collect::<Result<_, Error>>()?,
            rows: GroupNorm::new(self.joint_weight, Groups::Rows)?,
            sparsity: self.error_weight.map(L1Norm::new).transpose()?,
            errors: zeros.errors.clone(),
            multipliers: zeros.clone(),
            copies: zeros,
        };
        let report = self.stopping.iterate(&mut solver, observer)?;
        Ok(Run::new(solver.copies, report))
    }
}

struct Solver<'a> {
    dictionaries: &'a [DMatrixView<'a, f64>],
    observations: &'a Matrix,
    /// Each `(X_i'X_i + I)^-1 X_i'`.
    solutions: Vec<Matrix>,
    rows: GroupNorm<f64>,
    sparsity: Option<L1Norm<f64>>,
    errors: Matrix,
    /// `W` and the `u_i`, which carry the norms.
    copies: JointCodes,
    multipliers: JointCodes,
}

impl Iteration for Solver<'_> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        // g_i = (X_i'X_i + I)^-1 (X_i'(y_i - e_i) + w_i - A_i), as a correction to w_i - A_i.
        let mut codes = &self.copies.codes - &self.multipliers.codes;
        let unmet = self.unexplained(&codes)? - &self.errors;
        for (view, solution) in self.solutions.iter().enumerate() {
            lowrank_linalg::add_product(
                codes.columns_mut(view, 1),
                1.0,
                solution,
                unmet.columns(view, 1),
            )?;
        }
        let mut residual =
            follow(&self.rows, &codes, &mut self.copies.codes, &mut self.multipliers.codes)?;
        if let Some(sparsity) = &self.sparsity {
            self.errors =
                (self.unexplained(&codes)? + &self.copies.errors - &self.multipliers.errors) / 2.0;
            let (copy, multiplier) = (&mut self.copies.errors, &mut self.multipliers.errors);
            residual = residual.max(follow(sparsity, &self.errors, copy, multiplier)?);
        }
        Ok(residual)
    }

    fn objective(&self) -> Result<f64, Error> {
        let JointCodes { codes, errors } = &self.copies;
        let of_errors = self.sparsity.map_or(Ok(0.0), |norm| norm.value(errors))?;
        Ok((self.unexplained(codes)? - errors).norm_squared() / 2.0
            + self.rows.value(codes)?
            + of_errors)
    }
}

impl Solver<'_> {
    /// Each `y_i - X_i g_i`.
    fn unexplained(&self, codes: &Matrix) -> Result<Matrix, Error> {
        let mut rest = self.observations.clone();
        for (view, &dictionary) in self.dictionaries.iter().enumerate() {
            let mut column = rest.columns_mut(view, 1);
            column -= product(dictionary, codes.columns(view, 1))?;
        }
        Ok(rest)
    }
}

/// Moves a variable's copy and their multiplier. Returns the larger of the gap and the copy's change.
fn follow(
    norm: &impl Prox<f64>,
    variable: &Matrix,
    copy: &mut Matrix,
    multiplier: &mut Matrix,
) -> Result<f64, Error> {
    let earlier = std::mem::replace(copy, norm.prox(&(variable + &*multiplier), 1.0)?);
    let gap = variable - &*copy;
    *multiplier += &gap;
    Ok(largest_entry(&gap).max(largest_entry(&(earlier - &*copy))))
}
