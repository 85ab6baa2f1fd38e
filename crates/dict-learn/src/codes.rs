use lowrank_core::{Input, Real, check};
use lowrank_linalg::{add_scaled, column_of, vectorised, zeros};
use nalgebra::{DMatrix, DMatrixView};
use nalgebra_sparse::CscMatrix;
use rayon::prelude::*;

use crate::Error;

/// Sparse codes: a row for each atom and a column for each sample.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Codes<T: Real>(pub CscMatrix<T>);

impl<T: Real> Codes<T> {
    /// For each sample, its atoms in ascending order and their coefficients.
    pub fn iter(&self) -> impl Iterator<Item = (&[usize], &[T])> {
        (0..self.0.ncols()).map(|sample| self.of(sample))
    }

    /// The same codes with their zeros written out.
    pub fn to_dense(&self) -> DMatrix<T> {
        let mut dense = zeros(self.0.nrows(), self.0.ncols());
        self.0.triplet_iter().for_each(|(atom, sample, &value)| dense[(atom, sample)] = value);
        dense
    }

    /// `D A`: the samples as their codes explain them.
    pub fn rebuild<'a>(&self, dictionary: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
        let dictionary = dictionary.into();
        let dictionary = dictionary.view();
        check::not_empty("the dictionary", dictionary)?;
        check::size("the number of atoms", self.0.nrows(), dictionary.ncols())?;
        let mut rebuilt = zeros(dictionary.nrows(), self.0.ncols());
        let columns = rebuilt.as_mut_slice().par_chunks_exact_mut(dictionary.nrows());
        columns.with_min_len(256).enumerate().for_each(|(sample, out)| {
            let (atoms, values) = self.of(sample);
            vectorised(
                #[inline(always)]
                || {
                    for (&atom, &value) in atoms.iter().zip(values) {
                        add_scaled(out, value, column_of(dictionary, atom));
                    }
                },
            );
        });
        Ok(rebuilt)
    }

    /// `X - D A`.
    pub(crate) fn residual(
        &self,
        dictionary: &DMatrix<T>,
        samples: DMatrixView<'_, T>,
    ) -> Result<DMatrix<T>, Error> {
        let mut residual = self.rebuild(dictionary)?;
        check::shape("the rebuilt samples", samples.shape(), residual.shape())?;
        let columns = residual.as_mut_slice().par_chunks_exact_mut(dictionary.nrows());
        columns.with_min_len(1024).enumerate().for_each(|(at, rebuilt)| {
            rebuilt.iter_mut().zip(column_of(samples, at)).for_each(|(out, &x)| *out = x - *out);
        });
        Ok(residual)
    }

    #[inline(always)]
    pub(crate) fn of(&self, column: usize) -> (&[usize], &[T]) {
        let (starts, rows, values) = self.0.csc_data();
        let range = starts[column]..starts[column + 1];
        (&rows[range.clone()], &values[range])
    }
}

/// The codes of some consecutive samples.
#[derive(Default)]
pub(crate) struct Draft<T> {
    ends: Vec<usize>,
    entries: Vec<(usize, T)>,
}

impl<T: Real> Draft<T> {
    /// Adds the next sample's code. No atom may repeat.
    #[inline(always)]
    pub fn push(&mut self, code: impl Iterator<Item = (usize, T)>) {
        let start = self.entries.len();
        self.entries.extend(code.filter(|(_, value)| !value.is_zero()));
        self.entries[start..].sort_unstable_by_key(|&(atom, _)| atom);
        self.ends.push(self.entries.len());
    }

    pub fn join(drafts: &[Self], atoms: usize) -> Codes<T> {
        let total = drafts.iter().map(|draft| draft.entries.len()).sum();
        let (mut rows, mut values) = (Vec::with_capacity(total), Vec::with_capacity(total));
        let mut starts = vec![0];
        for draft in drafts {
            starts.extend(draft.ends.iter().map(|end| rows.len() + end));
            rows.extend(draft.entries.iter().map(|entry| entry.0));
            values.extend(draft.entries.iter().map(|entry| entry.1));
        }
        let joined = CscMatrix::try_from_csc_data(atoms, starts.len() - 1, starts, rows, values);
        Codes(joined.expect("each code's atoms are distinct, in range and sorted"))
    }
}
