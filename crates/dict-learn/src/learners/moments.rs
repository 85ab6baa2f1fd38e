use lowrank_core::{Real, check};
use lowrank_linalg::{add_product, add_scaled, column_of, transposed, vectorised, zeros};
use nalgebra::{DMatrix, DMatrixView};

use crate::{Codes, Error};

/// With more than one entry in this many, codes are faster as a dense matrix.
const DENSE: usize = 6;

/// All that an update of the atoms needs of the samples and their codes.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Moments<T: Real> {
    /// `A A'`.
    pub gram: DMatrix<T>,
    /// `X A'`.
    pub cross: DMatrix<T>,
}

impl<T: Real> Moments<T> {
    pub fn zeros((length, atoms): (usize, usize)) -> Self {
        Self { gram: zeros(atoms, atoms), cross: zeros(length, atoms) }
    }

    pub fn add(
        &mut self,
        samples: DMatrixView<'_, T>,
        codes: &Codes<T>,
        weight: T,
    ) -> Result<(), Error> {
        let ((length, count), atoms) = (samples.shape(), codes.0.nrows());
        check::shape("the codes", (self.cross.ncols(), count), (atoms, codes.0.ncols()))?;
        check::shape("A A'", (atoms, atoms), self.gram.shape())?;
        check::size("the length of a sample", self.cross.nrows(), length)?;
        if codes.0.nnz() * DENSE > atoms * count {
            let dense = codes.to_dense();
            add_product(&mut self.gram, weight, &dense, transposed(&dense))?;
            return Ok(add_product(&mut self.cross, weight, samples, transposed(&dense))?);
        }
        let (gram, cross) = (self.gram.as_mut_slice(), self.cross.as_mut_slice());
        let add_gram = || {
            for (used, values) in codes.iter() {
                for (&atom, &value) in used.iter().zip(values) {
                    let (column, value) = (&mut gram[atom * atoms..], weight * value);
                    used.iter().zip(values).for_each(|(&row, &other)| column[row] += value * other);
                }
            }
        };
        let add_cross = || {
            vectorised(
                #[inline(always)]
                || {
                    for (at, (used, values)) in codes.iter().enumerate() {
                        for (&atom, &value) in used.iter().zip(values) {
                            add_scaled(
                                &mut cross[atom * length..],
                                weight * value,
                                column_of(samples, at),
                            );
                        }
                    }
                },
            );
        };
        rayon::join(add_gram, add_cross);
        Ok(())
    }

    pub fn unused(&self) -> Vec<usize> {
        (0..self.gram.ncols()).filter(|&atom| self.gram[(atom, atom)].is_zero()).collect()
    }

    /// Adds a faint pull towards the present atoms, which settles those that the codes leave free.
    pub fn anchored(mut self, dictionary: &DMatrix<T>) -> Self {
        let usage = self.gram.diagonal();
        let pull = usage.map(|own| if own.is_zero() { T::one() } else { own * T::EPSILON.sqrt() });
        self.gram.set_diagonal(&(usage + &pull));
        self.cross += lowrank_linalg::scale_columns(dictionary.clone(), pull.iter().copied());
        self
    }
}
