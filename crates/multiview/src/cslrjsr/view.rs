use dict_learn::update_atoms;
use lowrank_core::Real;
use lowrank_linalg::{
    add_product, converted, frobenius_norm, gram, invert_positive_definite, product, product_into,
    transposed,
};
use lowrank_prox::{GroupNorm, Nuclear, Prox};
use nalgebra::DMatrix;

use super::Matrix;
use super::samples::Samples;
use super::split::Split;
use crate::Error;

const ATOM_SWEEPS: usize = 2;

/// The variables and the steps that belong to one view. The long products run in the precision
/// of the samples that a step is given.
pub(super) struct View {
    /// `D`.
    pub dictionary: Matrix,
    /// `G`.
    pub codes: Matrix,
    /// `L`, the copy of `G` that is of low rank.
    pub low_rank: Split<Nuclear<f64>>,
    /// Where its part of `Z` begins.
    first_column: usize,
}

impl View {
    pub fn new(
        dictionary: Matrix,
        first_column: usize,
        samples: usize,
        norm: Nuclear<f64>,
    ) -> Self {
        let codes = Matrix::zeros(dictionary.ncols(), samples);
        Self { dictionary, low_rank: Split::new(norm, codes.shape()), codes, first_column }
    }

    /// Eq. 6: `(D'D + 2 penalty I) G = D'P'X + (penalty L - Y_L) + (penalty Z - Y_Z)`.
    pub fn update_codes<T: Real>(
        &mut self,
        samples: &Samples<T>,
        projection: &DMatrix<T>,
        joint: &Split<GroupNorm<f64>>,
        penalty: f64,
    ) -> Result<(), Error> {
        let lifted_atoms = product(projection, &converted(&self.dictionary))?;
        let mut right_side = converted(&product(transposed(&lifted_atoms), samples.factor())?);
        self.low_rank.add_pull(&mut right_side, 0, penalty);
        joint.add_pull(&mut right_side, self.first_column, penalty);

        let mut system = gram(&self.dictionary);
        system.set_diagonal(&system.diagonal().add_scalar(2.0 * penalty));
        Ok(product_into(&mut self.codes, &invert_positive_definite(&system)?, &right_side)?)
    }

    /// Eq. 7: lowers `|P'X - D G|^2` over atoms in the unit ball. Returns `X (D G)'`.
    pub fn update_dictionary<T: Real>(
        &mut self,
        samples: &Samples<T>,
        projection: &DMatrix<T>,
    ) -> Result<DMatrix<T>, Error> {
        let codes: DMatrix<T> = converted(&self.codes);
        let samples_by_codes = product(samples.factor(), transposed(&codes))?;
        let cross = converted(&product(transposed(projection), &samples_by_codes)?);
        let usage = converted(&gram(transposed(&codes)));
        update_atoms(&mut self.dictionary, &usage, &cross, ATOM_SWEEPS)?;
        Ok(product(&samples_by_codes, transposed(&converted(&self.dictionary)))?)
    }

    /// `|P'X - D G|^2 / 2 + low_rank_weight |G|_*`.
    pub fn objective(&self, samples: &Samples<f64>, projection: &Matrix) -> Result<f64, Error> {
        let mut misfit = product(transposed(projection), samples.factor())?;
        add_product(&mut misfit, -1.0, &self.dictionary, &self.codes)?;
        Ok(frobenius_norm(&misfit).powi(2) / 2.0 + self.low_rank.norm.value(&self.codes)?)
    }
}
