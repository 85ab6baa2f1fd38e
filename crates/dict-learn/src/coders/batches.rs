//! What all coders share: the checks, the products with the atoms, and the threads.

use lowrank_core::{Real, check};
use lowrank_linalg::{column_of, gram, length, product_into, transposed, vectorised};
use nalgebra::{DMatrixView, DMatrixViewMut};
use rayon::prelude::*;

use super::rows::{BLOCK, Block, blocks_for, subtract_rows, zero_row};
use crate::codes::Draft;
use crate::{Codes, Error};

/// Samples whose products with the atoms stay in the cache until they are coded.
const BATCH: usize = 64;

/// A coder's working state, which serves one group of samples after another.
pub(super) trait Solver<T: Real> {
    /// Pushes a code for each sample of the group. Says whether it reached its answer.
    fn solve(&mut self, group: Group<'_, T>, out: &mut Draft<T>) -> bool;
}

/// Samples that share their atoms: usually just one.
pub(super) struct Group<'a, T: Real> {
    pub atoms: Atoms<'a, T>,
    pub samples: DMatrixView<'a, T>,
    /// A row for each sample, of its products with the atoms.
    pub correlations: &'a mut [Block<T>],
}

/// The atoms' products with each other, over the entries that are observed.
#[derive(Clone, Copy)]
pub(super) struct Atoms<'a, T: Real> {
    dictionary: &'a Dictionary<'a, T>,
    /// Which entries, unless the Gram matrix is there.
    entries: &'a [usize],
    /// Each atom's product with itself.
    pub squares: &'a [Block<T>],
}

impl<T: Real> Atoms<'_, T> {
    /// Appends the products of `atom` with all atoms to `rows`.
    #[inline(always)]
    pub fn append_products(&self, atom: usize, rows: &mut Vec<Block<T>>) {
        let (table, blocks) = (self.dictionary.table.as_chunks().0, self.squares.len());
        if self.dictionary.has_gram {
            return rows.extend_from_slice(&table[atom * blocks..][..blocks]);
        }
        let (start, own) = (rows.len(), column_of(self.dictionary.atoms, atom));
        rows.resize(start + blocks, [T::zero(); BLOCK]);
        let terms = self.entries.iter().map(|&entry| (entry, own[entry]));
        subtract_rows(&mut rows[start..], table, terms, -T::one());
    }
}

struct Dictionary<'a, T: Real> {
    atoms: DMatrixView<'a, T>,
    squares: Vec<Block<T>>,
    /// The rows of the Gram matrix, or else those of the dictionary.
    table: Vec<T>,
    has_gram: bool,
}

impl<'a, T: Real> Dictionary<'a, T> {
    fn new(atoms: DMatrixView<'a, T>, has_gram: bool) -> Result<Self, Error> {
        let (count, blocks) = (atoms.ncols(), blocks_for(atoms.ncols()));
        let mut squares = zero_row(blocks);
        for (atom, square) in squares.as_flattened_mut()[..count].iter_mut().enumerate() {
            let length = length(column_of(atoms, atom));
            *square = length * length;
            if !square.is_finite() || (*square < T::MIN_POSITIVE && length > T::zero()) {
                return Err(Error::OutOfRange("atom", atom));
            }
        }
        let rows = if has_gram { gram(atoms) } else { atoms.transpose() };
        // Padding in place keeps a large Gram matrix from being held twice.
        let (height, mut entries) = (rows.ncols(), Vec::from(rows.data));
        entries.resize(height * blocks * BLOCK, T::zero());
        for row in (0..height).rev().filter(|_| count < blocks * BLOCK) {
            entries.copy_within(row * count..(row + 1) * count, row * blocks * BLOCK);
            entries[row * blocks * BLOCK..][count..blocks * BLOCK].fill(T::zero());
        }
        Ok(Self { atoms, squares, table: entries, has_gram })
    }
}

/// Codes all samples, in groups of `group_size`, with one `solver()` for each task.
pub(super) fn code_all<T: Real, S: Solver<T>>(
    atoms: DMatrixView<'_, T>,
    samples: DMatrixView<'_, T>,
    observed: Option<DMatrixView<'_, bool>>,
    group_size: usize,
    solver: impl Fn() -> S + Sync,
) -> Result<Codes<T>, Error> {
    check::data("the dictionary", atoms)?;
    check::size("the length of a sample", atoms.nrows(), samples.nrows())?;
    check::count("the group size", group_size)?;
    let visible = match observed {
        Some(_) if group_size > 1 => return Err(Error::MaskedGroups(group_size)),
        Some(observed) => {
            check::finite_where("the samples", samples, observed)?;
            Some(samples.zip_map(&observed, |entry, seen| if seen { entry } else { T::zero() }))
        }
        None => None,
    };
    let samples = visible.as_ref().map_or(samples.columns_range(..), DMatrixView::from);

    // A few samples use too few atoms to repay all their products.
    let has_gram = observed.is_none() && 64 * samples.ncols() >= atoms.ncols();
    let dictionary = Dictionary::new(atoms, has_gram)?;
    let group_size = group_size.min(samples.ncols()).max(1);
    let share = samples.ncols().div_ceil(rayon::current_num_threads());
    let batch = share.clamp(8, BATCH).next_multiple_of(group_size);
    let job = Job { dictionary: &dictionary, samples, observed, group_size, batch };
    let drafts = (0..samples.ncols().div_ceil(batch)).into_par_iter().map_init(
        || (solver(), zero_row::<T>(batch * dictionary.squares.len())),
        |(solver, correlations), at| job.code_batch(at * batch, solver, correlations),
    );
    // Collected whole, so that the first bad sample is the one reported.
    let drafts = drafts.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>();
    if drafts.is_err() {
        check::finite("the samples", samples)?;
    }
    Ok(Draft::join(&drafts?, atoms.ncols()))
}

struct Job<'a, T: Real> {
    dictionary: &'a Dictionary<'a, T>,
    samples: DMatrixView<'a, T>,
    observed: Option<DMatrixView<'a, bool>>,
    group_size: usize,
    batch: usize,
}

impl<T: Real> Job<'_, T> {
    fn code_batch(
        &self,
        first: usize,
        solver: &mut impl Solver<T>,
        correlations: &mut [Block<T>],
    ) -> Result<Draft<T>, Error> {
        let (dictionary, count) = (self.dictionary, self.batch.min(self.samples.ncols() - first));
        let blocks = dictionary.squares.len();
        let correlations = &mut correlations[..count * blocks];
        let mut padded =
            DMatrixViewMut::from_slice(correlations.as_flattened_mut(), blocks * BLOCK, count);
        let products = padded.rows_mut(0, dictionary.atoms.ncols());
        product_into(products, transposed(dictionary.atoms), self.samples.columns(first, count))?;

        let (mut draft, mut squares) = (Draft::default(), dictionary.squares.clone());
        let mut entries: Vec<usize> = (0..self.samples.nrows()).collect();
        let groups = (first..)
            .step_by(self.group_size)
            .zip(correlations.chunks_mut(self.group_size * blocks));
        vectorised(
            #[inline(always)]
            || {
                for (at, correlations) in groups {
                    let samples = self.samples.columns(at, correlations.len() / blocks);
                    // A bad entry reaches every product, so the first block shows it.
                    if !correlations.iter().step_by(blocks).all(|block| check::all_finite(block)) {
                        return Err(Error::OutOfRange("sample", at));
                    }
                    if let Some(observed) = self.observed {
                        self.restrict(column_of(observed, at), &mut entries, &mut squares);
                    }
                    let atoms = Atoms { dictionary, entries: &entries, squares: &squares };
                    if !solver.solve(Group { atoms, samples, correlations }, &mut draft) {
                        return Err(Error::Unsettled(at));
                    }
                }
                Ok(())
            },
        )?;
        Ok(draft)
    }

    /// Lists one sample's observed entries, and measures the atoms over those alone.
    #[inline(always)]
    fn restrict(&self, observed: &[bool], entries: &mut Vec<usize>, squares: &mut [Block<T>]) {
        entries.clear();
        entries.extend((0..observed.len()).filter(|&entry| observed[entry]));
        let squares = squares.as_flattened_mut();
        squares.fill(T::zero());
        for &entry in &*entries {
            let row = &self.dictionary.table[entry * squares.len()..];
            squares.iter_mut().zip(row).for_each(|(square, &x)| *square += x * x);
        }
    }
}
