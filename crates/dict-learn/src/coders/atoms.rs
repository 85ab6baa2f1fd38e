//! The atoms' products with each other.

use std::ops::Range;

use lowrank_core::{Error, Real, memory};
use lowrank_linalg::{column_of, gram, l2_norm};
use nalgebra::DMatrixView;

use super::rows::{BLOCK, Block, Rows, lanes, zero_row};

/// What is prepared once for all samples.
pub(super) struct Dictionary<'a, T: Real> {
    pub atoms: DMatrixView<'a, T>,
    squares: Vec<Block<T>>,
    table: Table<T>,
    /// The least and the greatest norm of an atom that is not zero.
    norms: [T; 2],
}

enum Table<T> {
    /// The rows of the Gram matrix, padded to whole blocks.
    Gram(Vec<T>),
    /// The atoms a block at a time, with all of a block's entries together.
    Entries(Vec<Block<T>>),
}

impl<'a, T: Real> Dictionary<'a, T> {
    pub fn new(atoms: DMatrixView<'a, T>, has_gram: bool) -> Result<Self, Error> {
        let mut squares = zero_row(atoms.ncols().div_ceil(BLOCK));
        let mut norms = [T::of(f64::INFINITY), T::zero()];
        for (atom, square) in squares.as_flattened_mut()[..atoms.ncols()].iter_mut().enumerate() {
            let norm = l2_norm(column_of(atoms, atom));
            *square = norm * norm;
            if norm > T::zero() {
                norms = [norms[0].min(norm), norms[1].max(norm)];
            }
        }
        let rows = if has_gram { atoms.ncols() } else { atoms.nrows() };
        memory::check::<Block<T>>(rows.saturating_mul(squares.len()))?;
        let table = if has_gram { Table::gram(atoms) } else { Table::entries(atoms) };
        Ok(Self { atoms, squares, table, norms })
    }

    /// The norms of samples for which no square of a norm or a correlation overflows or vanishes.
    pub fn safe_norms(&self) -> Range<T> {
        let least = T::MIN_POSITIVE.sqrt() / T::EPSILON;
        let [shortest, longest] = self.norms;
        if shortest < least || longest > least.recip() {
            return T::zero()..T::zero();
        }
        least / shortest.min(T::one())..least.recip() / longest.max(T::one())
    }

    pub fn blocks(&self) -> usize {
        self.squares.len()
    }
}

impl<T: Real> Table<T> {
    /// Padding in place keeps a large Gram matrix from being held twice.
    fn gram(atoms: DMatrixView<'_, T>) -> Self {
        let (count, padded) = (atoms.ncols(), atoms.ncols().next_multiple_of(BLOCK));
        let mut entries = Vec::from(gram(atoms).data);
        entries.resize(count * padded, T::zero());
        for row in (0..count).rev().filter(|_| count < padded) {
            entries.copy_within(row * count..(row + 1) * count, row * padded);
            entries[row * padded..][count..padded].fill(T::zero());
        }
        Self::Gram(entries)
    }

    fn entries(atoms: DMatrixView<'_, T>) -> Self {
        let mut blocks = zero_row(atoms.nrows() * atoms.ncols().div_ceil(BLOCK));
        for atom in 0..atoms.ncols() {
            let own = blocks[atom / BLOCK * atoms.nrows()..].iter_mut();
            own.zip(column_of(atoms, atom)).for_each(|(block, &entry)| block[atom % BLOCK] = entry);
        }
        Self::Entries(blocks)
    }
}

/// The atoms as one sample sees them: over its observed entries.
pub(super) struct Atoms<'a, T: Real> {
    dictionary: &'a Dictionary<'a, T>,
    observed: Vec<usize>,
    /// Each atom's product with itself.
    pub squares: Vec<Block<T>>,
}

impl<'a, T: Real> Atoms<'a, T> {
    pub fn new(dictionary: &'a Dictionary<'a, T>) -> Self {
        let observed = (0..dictionary.atoms.nrows()).collect();
        Self { dictionary, observed, squares: dictionary.squares.clone() }
    }

    pub fn count(&self) -> usize {
        self.dictionary.atoms.ncols()
    }

    pub fn largest_norm(&self) -> T {
        self.dictionary.norms[1]
    }

    pub fn column(&self, atom: usize) -> &[T] {
        column_of(self.dictionary.atoms, atom)
    }

    /// The entries that count.
    pub fn observed(&self) -> &[usize] {
        &self.observed
    }

    /// The rounding error of a product of two atoms, relative to their norms. Without a Gram matrix
    /// the products are plain sums, so the careful solvers get the samples that are long.
    #[inline(always)]
    pub fn roundoff(&self) -> T {
        let terms = match self.dictionary.table {
            Table::Gram(_) => 0,
            Table::Entries(_) => self.observed.len(),
        };
        T::EPSILON * T::of((8 + terms / 32) as f64)
    }

    /// Keeps only the `observed` entries. A Gram matrix cannot, and stays as it is.
    #[inline(always)]
    pub fn restrict(&mut self, observed: &[bool]) {
        let Table::Entries(table) = &self.dictionary.table else { return };
        self.observed.clear();
        self.observed.extend((0..observed.len()).filter(|&entry| observed[entry]));
        for (out, blocks) in self.squares.iter_mut().zip(table.chunks_exact(observed.len())) {
            let mut sums = Block::<T>::default();
            for block in self.observed.iter().map(|&entry| &blocks[entry]) {
                sums = lanes(|lane| sums[lane] + block[lane] * block[lane]);
            }
            *out = sums;
        }
    }

    /// The products of `atom` with all atoms, and `ridge` more with itself.
    #[inline(always)]
    pub fn products<'s>(
        &'s self,
        atom: usize,
        ridge: T,
        scratch: &'s mut Vec<Block<T>>,
    ) -> &'s [Block<T>] {
        scratch.resize(self.squares.len(), Default::default());
        match &self.dictionary.table {
            Table::Gram(table) => {
                let row = &table.as_chunks().0[atom * scratch.len()..][..scratch.len()];
                if ridge.is_zero() {
                    return row;
                }
                scratch.copy_from_slice(row);
            }
            Table::Entries(table) => {
                let own = column_of(self.dictionary.atoms, atom);
                for (out, blocks) in scratch.iter_mut().zip(table.chunks_exact(own.len())) {
                    let terms = self.observed.iter().map(|&entry| (entry, -own[entry]));
                    *out = Rows { blocks, width: 1 }.subtracted_from(Default::default(), 0, terms);
                }
            }
        }
        scratch.as_flattened_mut()[atom] += ridge;
        scratch
    }
}
