//! SMBR's objective and its dual, in units that suit the solver.

use lowrank_core::{Error, check, memory};
use lowrank_linalg::{
    add_product, clip, dot, frobenius_norm, gram, l1_norm, l2_norm, magnitude, product_into,
    row_norms, scale_columns, scale_rows, solve_shifted, transposed,
};

use super::Matrix;

/// An observation this many times as large as nine tenths of the others is taken for a gross error.
const GROSS: f64 = 10.0;

/// The largest observation is near 1, and each atom has norm 1 in the view where it is largest.
pub(super) struct Problem {
    dictionaries: Vec<Matrix>,
    pub observations: Matrix,
    /// What was cut off them, in the caller's units. ADMM would take rounds in proportion to a
    /// gross error, whose size does not move the codes.
    excess: Matrix,
    /// The weight of each row of the codes.
    row_weights: Vec<f64>,
    pub error_weight: Option<f64>,
    /// What the observations, and each atom, were divided by.
    unit: f64,
    atom_norms: Vec<f64>,
}

/// The objective in two parts, and a bound on its distance from the minimum.
pub(super) struct Certificate {
    pub without_errors: f64,
    pub of_errors: f64,
    pub gap: f64,
}

impl Problem {
    pub fn new(
        dictionaries: Vec<Matrix>,
        observations: Matrix,
        joint_weight: f64,
        error_weight: Option<f64>,
    ) -> Result<Self, Error> {
        check::positive("the joint weight", joint_weight)?;
        check::positive("the errors' weight", error_weight.unwrap_or(1.0))?;
        check::data("the observations", observations.as_view())?;
        check::size("the number of dictionaries", observations.ncols(), dictionaries.len())?;
        let mut atom_norms = vec![0.0f64; dictionaries[0].ncols()];
        for dictionary in &dictionaries {
            check::data("a dictionary", dictionary.as_view())?;
            check::size("the number of features", dictionary.nrows(), observations.nrows())?;
            check::size("the number of atoms", atom_norms.len(), dictionary.ncols())?;
            for (norm, atom) in atom_norms.iter_mut().zip(dictionary.column_iter()) {
                *norm = norm.max(l2_norm(atom.as_slice()));
            }
        }
        memory::check::<f64>(dictionaries[0].len().saturating_mul(dictionaries.len() + 3))?;
        atom_norms.iter_mut().filter(|norm| **norm < f64::MIN_POSITIVE).for_each(|it| *it = 1.0);
        let bound = if error_weight.is_some() { gross_level(&observations) } else { f64::INFINITY };
        let clipped = observations.map(|entry| clip(entry, bound));
        let unit = magnitude(clipped.as_view());
        let normalised = |atoms| scale_columns(atoms, atom_norms.iter().map(|norm| norm.recip()));
        // No correlation comes near this, so a larger weight has the same answer.
        let bounded = |weight: f64| weight.min(1e100);
        Ok(Self {
            dictionaries: dictionaries.into_iter().map(normalised).collect(),
            excess: observations - &clipped,
            observations: clipped / unit,
            row_weights: atom_norms.iter().map(|it| bounded(joint_weight / it / unit)).collect(),
            error_weight: error_weight.map(|weight| bounded(weight / unit)),
            unit,
            atom_norms,
        })
    }

    pub fn codes_shape(&self) -> (usize, usize) {
        (self.atom_norms.len(), self.dictionaries.len())
    }

    /// Whether each observation that was cut is still an error of its own sign. Then the codes are
    /// also those of the whole observations.
    pub fn keeps_its_gross_errors(&self, errors: &Matrix) -> bool {
        let agrees = |(&cut, &error): (&f64, &f64)| cut == 0.0 || cut.signum() * error > 0.0;
        self.excess.iter().zip(errors).all(agrees)
    }

    pub fn restore_observations(&mut self) {
        self.observations += &self.excess / self.unit;
        self.excess.fill(0.0);
    }

    pub fn in_callers_units(&self, codes: &Matrix, errors: &Matrix) -> (Matrix, Matrix) {
        let factors = Vec::from_iter(self.atom_norms.iter().map(|norm| self.unit / norm));
        (scale_rows(codes.clone(), &factors), errors * self.unit + &self.excess)
    }

    /// Each `(X_i'X_i + rho I)^-1 X_i'`, through the Gram matrix of the short side.
    pub fn ridge_regressions(&self, rho: f64) -> Result<Vec<Matrix>, Error> {
        let regression = |atoms: &Matrix| match atoms.nrows() <= atoms.ncols() {
            true => Ok(solve_shifted(gram(transposed(atoms)), rho, atoms)?.transpose()),
            false => solve_shifted(gram(atoms), rho, atoms.transpose()),
        };
        self.dictionaries.iter().map(regression).collect()
    }

    /// Each `y_i - X_i g_i`.
    pub fn unexplained(&self, codes: &Matrix) -> Result<Matrix, Error> {
        let mut rest = self.observations.clone();
        for (view, atoms) in self.dictionaries.iter().enumerate() {
            add_product(rest.columns_mut(view, 1), -1.0, atoms, codes.columns(view, 1))?;
        }
        Ok(rest)
    }

    /// The proximal operator of the penalty on the codes.
    pub fn shrink_rows(&self, codes: &Matrix, step: f64) -> Matrix {
        let kept = |(norm, weight): (f64, &f64)| (1.0 - step * weight / norm).max(0.0);
        let factors = Vec::from_iter(row_norms(codes).into_iter().zip(&self.row_weights).map(kept));
        scale_rows(codes.clone(), &factors)
    }

    /// The objective, in the caller's units.
    pub fn objective(&self, codes: &Matrix, errors: &Matrix) -> Result<f64, Error> {
        let Certificate { without_errors, of_errors, .. } = self.certify(codes, errors, codes)?;
        let of_excess = self.error_weight.unwrap_or(0.0) * l1_norm(self.excess.as_slice());
        Ok(((without_errors + of_errors) * self.unit + of_excess) * self.unit)
    }

    /// The duality gap of `codes` and `errors`, as a sum of terms that are not negative. The dual
    /// point is what the codes `for_dual` leave unexplained, made feasible.
    pub fn certify(
        &self,
        codes: &Matrix,
        errors: &Matrix,
        for_dual: &Matrix,
    ) -> Result<Certificate, Error> {
        let bound = self.error_weight.unwrap_or(f64::INFINITY);
        let dual = self.unexplained(for_dual)?.map(|entry| clip(entry, bound));
        let mut correlations = codes.clone();
        for (view, atoms) in self.dictionaries.iter().enumerate() {
            let own = dual.columns(view, 1);
            product_into(correlations.columns_mut(view, 1), transposed(atoms), own)?;
        }
        let slack = row_norms(&correlations).into_iter().zip(&self.row_weights);
        let feasible = slack.map(|(norm, weight)| weight / norm).fold(1.0, f64::min);

        let residual = self.unexplained(codes)? - errors;
        let of_codes = dot(&row_norms(codes), &self.row_weights);
        let of_errors = self.error_weight.unwrap_or(0.0) * l1_norm(errors.as_slice());
        let half_square = |matrix: &Matrix| frobenius_norm(matrix).powi(2) / 2.0;
        let gap = half_square(&(&residual - &dual * feasible))
            + (of_codes - feasible * dot(correlations.as_slice(), codes.as_slice())).abs()
            + (of_errors - feasible * dot(dual.as_slice(), errors.as_slice())).abs();
        Ok(Certificate { without_errors: half_square(&residual) + of_codes, of_errors, gap })
    }
}

fn gross_level(observations: &Matrix) -> f64 {
    let mut sizes = Vec::from_iter(observations.iter().map(|it| it.abs()).filter(|&it| it > 0.0));
    match sizes.len() {
        0 => f64::INFINITY,
        count => GROSS * *sizes.select_nth_unstable_by((count - 1) * 9 / 10, f64::total_cmp).1,
    }
}
