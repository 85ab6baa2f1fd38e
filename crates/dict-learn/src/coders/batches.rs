//! What all coders share: the checks, the products with the atoms, and the threads.

use std::sync::OnceLock;

use lowrank_core::{Error, Real, Work, check};
use lowrank_linalg::{column_of, l2_norm, product_into, transposed, vectorised};
use nalgebra::{DMatrixView, DMatrixViewMut};
use rayon::prelude::*;

use super::atoms::{Atoms, Dictionary};
use super::careful::{Careful, Scaled, UnitAtoms};
use super::group::{Group, Solver};
use super::rows::{BLOCK, Block, zero_row};
use crate::codes::{Codes, Draft};

/// Samples whose products with the atoms stay in the cache until they are coded.
const BATCH: usize = 64;
/// Coding takes about as long as this many multiply-adds, for each sample and atom.
const COST: usize = 256;

/// How a coder works.
pub(super) struct Method<'a, T> {
    pub group_size: usize,
    /// Makes a solver for each task.
    pub fast: &'a (dyn Fn() -> Box<dyn Solver<T>> + Sync),
    pub careful: Careful<'a>,
}

/// Codes all samples.
pub(super) fn code_all<T: Real>(
    method: Method<'_, T>,
    atoms: DMatrixView<'_, T>,
    samples: DMatrixView<'_, T>,
    observed: Option<DMatrixView<'_, bool>>,
) -> Result<Codes<T>, Error> {
    check::data("the dictionary", atoms)?;
    check::size("the number of features", atoms.nrows(), samples.nrows())?;
    check::count("the group size", method.group_size)?;
    let visible = match observed {
        Some(_) if method.group_size > 1 => return Err(Error::MaskedGroups(method.group_size)),
        Some(observed) => Some(check::visible("the samples", samples, observed)?),
        None => None,
    };
    let samples = visible.as_ref().map_or(samples.columns_range(..), DMatrixView::from);

    // A few samples use too few atoms to repay all their products.
    let has_gram = observed.is_none() && 64 * samples.ncols() >= atoms.ncols();
    let dictionary = &Dictionary::new(atoms, has_gram)?;
    let group_size = method.group_size.min(samples.ncols()).max(1);
    let share = samples.ncols().div_ceil(rayon::current_num_threads());
    let least = Work::multiply_adds(COST * atoms.ncols()).items_per_task();
    let batch = share.max(least).clamp(8, BATCH).next_multiple_of(group_size);
    let (careful, unit_atoms) = (method.careful, OnceLock::new());
    let job = Job { dictionary, samples, observed, group_size, batch, careful, unit_atoms };
    let drafts = (0..samples.ncols().div_ceil(batch)).into_par_iter().map_init(
        || ((method.fast)(), zero_row::<T>(batch * dictionary.blocks())),
        |(solver, correlations), at| job.code_batch(at * batch, &mut **solver, correlations),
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
    careful: Careful<'a>,
    /// Made for the first doubtful sample. That starts no parallel work, so it cannot deadlock.
    unit_atoms: OnceLock<Result<UnitAtoms, Error>>,
}

impl<T: Real> Job<'_, T> {
    fn code_batch(
        &self,
        first: usize,
        solver: &mut dyn Solver<T>,
        correlations: &mut [Block<T>],
    ) -> Result<Draft<T>, Error> {
        let (dictionary, count) = (self.dictionary, self.batch.min(self.samples.ncols() - first));
        let (blocks, safe_norms) = (dictionary.blocks(), dictionary.safe_norms());
        let correlations = &mut correlations[..count * blocks];
        let mut padded =
            DMatrixViewMut::from_slice(correlations.as_flattened_mut(), blocks * BLOCK, count);
        let products = padded.rows_mut(0, dictionary.atoms.ncols());
        product_into(products, transposed(dictionary.atoms), self.samples.columns(first, count))?;

        let (mut draft, mut atoms) = (Draft::default(), Atoms::new(dictionary));
        let firsts = (first..).step_by(self.group_size);
        for (at, correlations) in firsts.zip(correlations.chunks_mut(self.group_size * blocks)) {
            let samples = self.samples.columns(at, correlations.len() / blocks);
            let norm = vectorised(
                #[inline(always)]
                || {
                    if let Some(observed) = self.observed {
                        atoms.restrict(column_of(observed, at));
                    }
                    norm_of(samples)
                },
            );
            let group = Group { atoms: &atoms, samples, norm, correlations };
            if norm.is_zero() {
                (0..samples.ncols()).for_each(|_| draft.push(std::iter::empty()));
            } else if !(safe_norms.contains(&norm) && solver.solve(group, &mut draft)) {
                self.code_carefully(at, samples, atoms.observed(), &mut draft)?;
            }
        }
        Ok(draft)
    }

    #[cold]
    fn code_carefully(
        &self,
        first: usize,
        samples: DMatrixView<'_, T>,
        observed: &[usize],
        out: &mut Draft<T>,
    ) -> Result<(), Error> {
        let all = self.unit_atoms.get_or_init(|| UnitAtoms::new(self.dictionary.atoms));
        let atoms = all.as_ref().map_err(Error::clone)?.restricted(observed);
        Scaled::new(&atoms, samples, observed, first)?.code(self.careful, out)
    }
}

/// It is not finite if an entry is not, so good samples need no check of their own.
#[inline(always)]
fn norm_of<T: Real>(samples: DMatrixView<'_, T>) -> T {
    let mut norm = l2_norm(column_of(samples, 0));
    if samples.ncols() > 1 {
        let mut joint = norm.as_f64();
        for sample in 1..samples.ncols() {
            joint = joint.hypot(l2_norm(column_of(samples, sample)).as_f64());
        }
        norm = T::of(joint);
    }
    norm
}
