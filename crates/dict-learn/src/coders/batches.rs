//! What all coders share: the checks, the products with the atoms, and the threads.

use lowrank_core::{Place, Real, check};
use lowrank_linalg::{column_of, product_into, transposed, vectorised};
use nalgebra::{DMatrixView, DMatrixViewMut};
use rayon::prelude::*;

use super::atoms::{Atoms, Dictionary};
use super::rows::{BLOCK, Block, zero_row};
use crate::codes::Draft;
use crate::{Codes, Error};

/// Samples whose products with the atoms stay in the cache until they are coded.
const BATCH: usize = 64;
/// With fewer pairs of a sample and an atom, coding takes less time than waking a thread.
const TASK: usize = 1 << 13;

/// A coder's working state, which serves one group of samples after another.
pub(super) trait Solver<T: Real> {
    /// Pushes a code for each sample of the group. Says whether it reached its answer.
    fn solve(&mut self, group: Group<'_, T>, out: &mut Draft<T>) -> bool;
}

/// Samples that share their atoms: usually just one.
pub(super) struct Group<'a, T: Real> {
    pub atoms: &'a Atoms<'a, T>,
    pub samples: DMatrixView<'a, T>,
    /// A row for each sample, of its products with the atoms.
    pub correlations: &'a mut [Block<T>],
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
        Some(observed) => Some(check::visible("the samples", samples, observed)?),
        None => None,
    };
    let samples = visible.as_ref().map_or(samples.columns_range(..), DMatrixView::from);

    // A few samples use too few atoms to repay all their products.
    let has_gram = observed.is_none() && 64 * samples.ncols() >= atoms.ncols();
    let dictionary = Dictionary::new(atoms, has_gram)?;
    let group_size = group_size.min(samples.ncols()).max(1);
    let share = samples.ncols().div_ceil(rayon::current_num_threads());
    let batch = share.max(TASK / atoms.ncols()).clamp(8, BATCH).next_multiple_of(group_size);
    let job = Job { dictionary: &dictionary, samples, observed, group_size, batch };
    let drafts = (0..samples.ncols().div_ceil(batch)).into_par_iter().map_init(
        || (solver(), zero_row::<T>(batch * dictionary.blocks())),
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
        let blocks = dictionary.blocks();
        let correlations = &mut correlations[..count * blocks];
        let mut padded =
            DMatrixViewMut::from_slice(correlations.as_flattened_mut(), blocks * BLOCK, count);
        let products = padded.rows_mut(0, dictionary.atoms.ncols());
        product_into(products, transposed(dictionary.atoms), self.samples.columns(first, count))?;

        let (mut draft, mut atoms) = (Draft::default(), Atoms::new(dictionary));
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
                        return Err(Error::OutOfRange(Place::Sample(at)));
                    }
                    if let Some(observed) = self.observed {
                        atoms.restrict(column_of(observed, at));
                    }
                    if !solver.solve(Group { atoms: &atoms, samples, correlations }, &mut draft) {
                        return Err(Error::Unsettled(at));
                    }
                }
                Ok(())
            },
        )?;
        Ok(draft)
    }
}
