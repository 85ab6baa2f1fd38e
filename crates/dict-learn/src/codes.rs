use std::ops::Range;

use lowrank_core::{Error, Input, Real, Work, check, memory, threads};
use lowrank_linalg::{add_scaled, column_of, vectorised, zeros};
use nalgebra::{DMatrix, DMatrixView};
use nalgebra_sparse::CscMatrix;

use crate::compiled::compiled;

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
        compiled!(rebuild, fn(&Codes<T>, DMatrixView<'_, T>) -> Result<DMatrix<T>, Error>)(
            self,
            dictionary.into().view(),
        )
    }

    /// `X - D A`.
    pub(crate) fn residual(
        &self,
        dictionary: &DMatrix<T>,
        samples: DMatrixView<'_, T>,
    ) -> Result<DMatrix<T>, Error> {
        check::shape("the samples", (dictionary.nrows(), self.0.ncols()), samples.shape())?;
        self.combine(dictionary.as_view(), -T::one(), Some(samples))
    }

    /// `start + factor D A`.
    fn combine(
        &self,
        dictionary: DMatrixView<'_, T>,
        factor: T,
        start: Option<DMatrixView<'_, T>>,
    ) -> Result<DMatrix<T>, Error> {
        check::not_empty("the dictionary", dictionary)?;
        check::size("the number of atoms", self.0.nrows(), dictionary.ncols())?;
        let (features, count) = (dictionary.nrows(), self.0.ncols());
        memory::check::<T>(features.saturating_mul(count))?;
        let mut sums = zeros(features, count);
        let share = count.div_ceil(Work::entries(sums.len()).threads()).max(1);
        let shares = sums.as_mut_slice().chunks_mut(share * features).zip((0..).step_by(share));
        threads::map(shares, |(own, first)| {
            vectorised(
                #[inline(always)]
                || {
                    for (out, sample) in own.chunks_exact_mut(features).zip(first..) {
                        if let Some(start) = start {
                            out.copy_from_slice(column_of(start, sample));
                        }
                        let (atoms, values) = self.of(sample);
                        for (&atom, &value) in atoms.iter().zip(values) {
                            add_scaled(out, factor * value, column_of(dictionary, atom));
                        }
                    }
                },
            );
        });
        Ok(sums)
    }

    /// The codes of some `samples`, times `factor`.
    pub(crate) fn scaled_columns(&self, samples: Range<usize>, factor: T) -> Self {
        let mut draft = Draft::default();
        for (atoms, values) in samples.map(|sample| self.of(sample)) {
            draft.push(atoms.iter().zip(values).map(|(&atom, &value)| (atom, value * factor)));
        }
        Draft::join(&[draft], self.0.nrows())
    }

    #[inline(always)]
    pub(crate) fn of(&self, column: usize) -> (&[usize], &[T]) {
        let (starts, rows, values) = self.0.csc_data();
        let range = starts[column]..starts[column + 1];
        (&rows[range.clone()], &values[range])
    }
}

fn rebuild<T: Real>(codes: &Codes<T>, dictionary: DMatrixView<'_, T>) -> Result<DMatrix<T>, Error> {
    codes.combine(dictionary, T::one(), None)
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
