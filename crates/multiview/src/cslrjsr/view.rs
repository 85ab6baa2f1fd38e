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
use lowrank_core::Error;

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
    /// The first factor and the last term of Eq. 6, made ready for the next round.
    encoder: Matrix,
    from_copies: Matrix,
}

impl View {
    pub fn new(
        dictionary: Matrix,
        first_column: usize,
        samples: usize,
        norm: Nuclear<f64>,
    ) -> Self {
        let codes = Matrix::zeros(dictionary.ncols(), samples);
        let (low_rank, encoder, from_copies) =
            (Split::new(norm, codes.shape()), dictionary.clone(), codes.clone());
        Self { dictionary, codes, low_rank, first_column, encoder, from_copies }
    }

    /// The part of Eq. 6 that does not depend on `P`. With `K = (D'D + 2 penalty I)^-1`, that
    /// equation is `G = (D K)'P'X + K ((penalty L - Y_L) + (penalty Z - Y_Z))`.
    pub fn prepare_codes(
        &mut self,
        joint: &Split<GroupNorm<f64>>,
        penalty: f64,
    ) -> Result<(), Error> {
        let mut system = gram(&self.dictionary);
        system.set_diagonal(&system.diagonal().add_scalar(2.0 * penalty));
        let inverse = invert_positive_definite(&system)?;
        let mut pull = Matrix::zeros(self.codes.nrows(), self.codes.ncols());
        self.low_rank.add_pull(&mut pull, 0, penalty);
        joint.add_pull(&mut pull, self.first_column, penalty);
        product_into(&mut self.from_copies, &inverse, &pull)?;
        Ok(product_into(&mut self.encoder, &self.dictionary, &inverse)?)
    }

    /// The rest of Eq. 6.
    pub fn update_codes<T: Real>(
        &mut self,
        samples: &Samples<T>,
        projection: &DMatrix<T>,
    ) -> Result<(), Error> {
        let lifted = product(projection, &converted(&self.encoder))?;
        let from_samples = product(transposed(&lifted), samples.factor())?;
        let parts = from_samples.as_slice().iter().zip(self.from_copies.as_slice());
        for (code, (&from_samples, from_copies)) in self.codes.as_mut_slice().iter_mut().zip(parts)
        {
            *code = from_samples.as_f64() + from_copies;
        }
        Ok(())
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
