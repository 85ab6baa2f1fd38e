use dict_learn::update_atoms;
use lowrank_linalg::{
    Operand, add_product, frobenius_norm, gram, invert_positive_definite, lower_triangle, product,
    product_into, qr_triangle, transposed,
};
use lowrank_prox::{GroupNorm, Nuclear, Prox};

use super::Matrix;
use super::split::Split;
use crate::Error;

const ATOM_SWEEPS: usize = 2;

/// One view's samples `X`.
///
/// If they outnumber their length, `X = T Q'` and only the square triangle `T` is kept. The codes
/// stay in the row space of `Q'`, and no norm in the objective sees that rotation. So the answer
/// is the same, and a round's cost does not grow with the samples.
pub(super) enum Samples {
    Plain(Matrix),
    Triangle(Matrix),
}

impl Samples {
    pub fn new(samples: &Matrix) -> Result<Self, Error> {
        Ok(if samples.ncols() < samples.nrows() {
            Self::Plain(samples.clone())
        } else {
            Self::Triangle(qr_triangle(&samples.transpose())?.transpose())
        })
    }

    fn factor(&self) -> Operand<'_, f64> {
        match self {
            Self::Plain(samples) => samples.into(),
            Self::Triangle(triangle) => lower_triangle(triangle),
        }
    }
}

/// The variables and the steps that belong to one view.
pub(super) struct View {
    samples: Samples,
    /// `D`.
    pub dictionary: Matrix,
    /// `G`.
    pub codes: Matrix,
    /// `L`, the copy of `G` that is of low rank.
    pub low_rank: Split<Nuclear<f64>>,
    /// `X G'`, which the steps for `D` and for `P` share.
    pub samples_by_codes: Matrix,
    /// `P D`: the atoms in the samples' space.
    lifted_atoms: Matrix,
    right_side: Matrix,
}

impl View {
    pub fn new(samples: Samples, dictionary: Matrix, norm: Nuclear<f64>) -> Self {
        let ((length, count), atoms) = (samples.factor().shape(), dictionary.ncols());
        Self {
            samples,
            dictionary,
            codes: Matrix::zeros(atoms, count),
            low_rank: Split::new(norm, (atoms, count)),
            samples_by_codes: Matrix::zeros(length, atoms),
            lifted_atoms: Matrix::zeros(length, atoms),
            right_side: Matrix::zeros(atoms, count),
        }
    }

    /// Eq. 6: `(D'D + 2 penalty I) G = D'P'X + (penalty L - Y_L) + (penalty Z - Y_Z)`.
    /// This view's part of `Z` begins at `first_column`.
    pub fn update_codes(
        &mut self,
        projection: &Matrix,
        joint: &Split<GroupNorm<f64>>,
        first_column: usize,
        penalty: f64,
    ) -> Result<(), Error> {
        product_into(&mut self.lifted_atoms, projection, &self.dictionary)?;
        product_into(&mut self.right_side, transposed(&self.lifted_atoms), self.samples.factor())?;
        self.low_rank.add_pull(&mut self.right_side, 0, penalty);
        joint.add_pull(&mut self.right_side, first_column, penalty);

        let mut system = gram(&self.dictionary);
        system.set_diagonal(&system.diagonal().add_scalar(2.0 * penalty));
        product_into(&mut self.codes, &invert_positive_definite(&system)?, &self.right_side)?;
        Ok(product_into(
            &mut self.samples_by_codes,
            self.samples.factor(),
            transposed(&self.codes),
        )?)
    }

    /// Eq. 7: lowers `|P'X - D G|^2` over atoms in the unit ball.
    pub fn update_dictionary(&mut self, projection: &Matrix) -> Result<(), Error> {
        let cross = product(transposed(projection), &self.samples_by_codes)?;
        let usage = gram(transposed(&self.codes));
        Ok(update_atoms(&mut self.dictionary, &usage, &cross, ATOM_SWEEPS)?)
    }

    /// `|P'X - D G|^2 / 2 + low_rank_weight |G|_*`.
    pub fn objective(&self, projection: &Matrix) -> Result<f64, Error> {
        let mut misfit = product(transposed(projection), self.samples.factor())?;
        add_product(&mut misfit, -1.0, &self.dictionary, &self.codes)?;
        Ok(frobenius_norm(&misfit).powi(2) / 2.0 + self.low_rank.norm.value(&self.codes)?)
    }
}
