use lowrank_core::{Real, Work, check, memory, threads};
use lowrank_linalg::{
    add_product, add_scaled, column_of, converted, linf_norm, magnitude, scaled_copy, transposed,
    vectorised, zeros,
};
use nalgebra::{DMatrix, DMatrixView};

use crate::{Codes, Error};

/// With more than one entry in this many, codes are faster as a dense matrix.
const DENSE: usize = 6;
/// Samples whose terms are summed apart, so that rounding does not grow with their number.
const PIECE: usize = 2048;

/// All that an update of the atoms needs of the samples and their codes.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Moments<T: Real> {
    /// `A A'`.
    pub gram: DMatrix<T>,
    /// `X A'`.
    pub cross: DMatrix<T>,
    /// The power of two that `X` and `A` are divided by, to keep their products in range.
    unit: T,
}

impl<T: Real> Moments<T> {
    pub fn zeros((features, atoms): (usize, usize)) -> Result<Self, Error> {
        memory::check::<T>(features.saturating_add(atoms).saturating_mul(atoms))?;
        Ok(Self { gram: zeros(atoms, atoms), cross: zeros(features, atoms), unit: T::one() })
    }

    pub fn add(
        &mut self,
        samples: DMatrixView<'_, T>,
        codes: &Codes<T>,
        weight: T,
    ) -> Result<(), Error> {
        let ((features, count), atoms) = (samples.shape(), codes.0.nrows());
        check::shape("the codes", (self.cross.ncols(), count), (atoms, codes.0.ncols()))?;
        check::shape("A A'", (atoms, atoms), self.gram.shape())?;
        check::size("the number of features", self.cross.nrows(), features)?;
        self.follow_scale(linf_norm(codes.0.values()));
        if self.unit.is_one() && size_of::<T>() == size_of::<f64>() {
            return self.add_terms(samples, codes, weight);
        }
        for first in (0..count).step_by(PIECE) {
            let (piece, factor) = (first..count.min(first + PIECE), self.unit.recip());
            let mut sums = Self::zeros(self.cross.shape())?;
            let samples = scaled_copy(samples.columns_range(piece.clone()), factor);
            sums.add_terms(samples.as_view(), &codes.scaled_columns(piece, factor), weight)?;
            add_scaled(self.gram.as_mut_slice(), T::one(), sums.gram.as_slice());
            add_scaled(self.cross.as_mut_slice(), T::one(), sums.cross.as_slice());
        }
        Ok(())
    }

    /// Changes the unit if the `largest` coefficient is far above it, or is the first and far below.
    fn follow_scale(&mut self, largest: T) {
        let is_first = || linf_norm(self.gram.as_slice()).is_zero();
        let is_far_below = T::zero() < largest && largest < self.unit * T::EPSILON;
        if largest * T::EPSILON > self.unit || (is_far_below && is_first()) {
            let unit = magnitude(DMatrixView::from_slice(&[largest], 1, 1));
            let factor = (self.unit / unit).min(T::one());
            for sums in [&mut self.gram, &mut self.cross] {
                sums.as_mut_slice().iter_mut().for_each(|sum| *sum = *sum * factor * factor);
            }
            self.unit = unit;
        }
    }

    fn add_terms(
        &mut self,
        samples: DMatrixView<'_, T>,
        codes: &Codes<T>,
        weight: T,
    ) -> Result<(), Error> {
        let ((features, count), atoms) = (samples.shape(), codes.0.nrows());
        if codes.0.nnz() * DENSE > atoms * count {
            let dense = codes.to_dense();
            add_product(&mut self.gram, weight, &dense, transposed(&dense))?;
            return add_product(&mut self.cross, weight, samples, transposed(&dense));
        }
        let (gram, cross) = (self.gram.as_mut_slice(), self.cross.as_mut_slice());
        let mut add_gram = || {
            for (used, values) in codes.iter() {
                for (&atom, &value) in used.iter().zip(values) {
                    let (column, value) = (&mut gram[atom * atoms..], weight * value);
                    used.iter().zip(values).for_each(|(&row, &other)| column[row] += value * other);
                }
            }
        };
        let mut add_cross = || {
            vectorised(
                #[inline(always)]
                || {
                    for (at, (used, values)) in codes.iter().enumerate() {
                        for (&atom, &value) in used.iter().zip(values) {
                            add_scaled(
                                &mut cross[atom * features..],
                                weight * value,
                                column_of(samples, at),
                            );
                        }
                    }
                },
            );
        };
        if Work::entries(codes.0.nnz() * features).is_worth_splitting() {
            threads::join(add_gram, add_cross);
        } else {
            add_gram();
            add_cross();
        }
        Ok(())
    }

    pub fn unused(&self) -> Vec<usize> {
        (0..self.gram.ncols()).filter(|&atom| self.gram[(atom, atom)].is_zero()).collect()
    }

    /// The sums in `f64`, with a faint proximal term towards the `present` atoms. That settles the
    /// atoms which the codes leave free, and outweighs the sums' rounding.
    pub fn anchored(self, present: &DMatrix<f64>) -> Moments<f64> {
        let (mut gram, mut cross) = (converted(&self.gram), converted(&self.cross));
        let columns = cross.as_mut_slice().chunks_exact_mut(present.nrows());
        for (atom, column) in columns.enumerate() {
            let usage: &mut f64 = &mut gram[(atom, atom)];
            let is_unused = *usage < (T::MIN_POSITIVE / T::EPSILON).as_f64();
            let weight = if is_unused { 1.0 } else { *usage * T::EPSILON.as_f64().sqrt() };
            *usage += weight;
            add_scaled(column, weight, column_of(present.as_view(), atom));
        }
        Moments { gram, cross, unit: self.unit.as_f64() }
    }
}
