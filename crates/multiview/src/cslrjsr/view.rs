use dict_learn::update_atoms;
use lowrank_core::{Error, Real};
use lowrank_linalg::{
    add_product, add_scaled, converted, frobenius_norm, gram, invert_positive_definite, product,
    product_into, transposed,
};
use lowrank_prox::{Nuclear, Prox, Split};
use nalgebra::DMatrix;

use super::Matrix;
use super::samples::Samples;
use super::threshold::Thresholder;

const ATOM_SWEEPS: usize = 2;

/// The variables and the steps that belong to one view. The long products run in the precision
/// of the samples that a step is given.
pub(super) struct View {
    /// `D`.
    pub dictionary: Matrix,
    /// `G`.
    pub codes: Matrix,
    /// `L`, the copy of `G` that is of low rank.
    pub low_rank: Split<f64>,
    thresholder: Thresholder,
    /// Where its part of `Z` begins.
    first_column: usize,
    /// The first factor and the last term of Eq. 6, made ready for the next round.
    encoder: Matrix,
    from_copies: Matrix,
}

impl View {
    pub fn new(dictionary: Matrix, first_column: usize, samples: usize, rho: f64) -> Self {
        let codes = Matrix::zeros(dictionary.ncols(), samples);
        let (low_rank, encoder, from_copies) =
            (Split::new(codes.shape(), rho), dictionary.clone(), codes.clone());
        let thresholder = Thresholder::default();
        Self { dictionary, codes, low_rank, thresholder, first_column, encoder, from_copies }
    }

    /// Eq. 5 for `L`. It may be off by the share `step_error` of the last residual.
    pub fn update_low_rank_copy(&mut self, weight: f64, step_error: f64) -> Result<(), Error> {
        let allowed = step_error * frobenius_norm(self.low_rank.residual());
        self.low_rank.update_copy_with(&self.codes, &mut |shifted, step, copy| {
            self.thresholder.apply(shifted, weight * step, allowed, copy)
        })
    }

    /// The part of Eq. 6 that does not depend on `P`. With `K = (D'D + 2 rho I)^-1`, that equation
    /// is `G = (D K)'P'X + rho K ((L - Y_L / rho) + (Z - Y_Z / rho))`. `joint_anchor` is the last
    /// term, for all views.
    pub fn prepare_codes(&mut self, joint_anchor: &Matrix) -> Result<(), Error> {
        let rho = self.low_rank.rho();
        let mut system = gram(&self.dictionary);
        system.set_diagonal(&system.diagonal().add_scalar(2.0 * rho));
        let inverse = invert_positive_definite(&system)?;
        let mut anchors = self.low_rank.anchor();
        let own = &joint_anchor.as_slice()[self.first_column * anchors.nrows()..];
        add_scaled(anchors.as_mut_slice(), 1.0, own);
        product_into(&mut self.encoder, &self.dictionary, &inverse)?;
        product_into(&mut self.from_copies, &(inverse * rho), &anchors)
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
        let usage = converted(gram(transposed(&codes)));
        update_atoms(&mut self.dictionary, &usage, &cross, ATOM_SWEEPS)?;
        product(&samples_by_codes, transposed(&converted(&self.dictionary)))
    }

    /// `|P'X - D G|^2 / 2 + low_rank_weight |G|_*`.
    pub fn objective(
        &self,
        samples: &Samples<f64>,
        projection: &Matrix,
        low_rank: &Nuclear<f64>,
    ) -> Result<f64, Error> {
        let mut residual = product(transposed(projection), samples.factor())?;
        add_product(&mut residual, -1.0, &self.dictionary, &self.codes)?;
        Ok(frobenius_norm(&residual).powi(2) / 2.0 + low_rank.value(&self.codes)?)
    }
}
