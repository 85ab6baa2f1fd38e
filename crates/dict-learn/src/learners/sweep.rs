use lowrank_core::{Error, Input, Output, Real, check};
use lowrank_linalg::{add_product, add_scaled, column_of, l2_norm, vectorised};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use crate::compiled::compiled;

/// Atoms whose residuals come from one matrix product.
const BLOCK: usize = 16;

/// Block coordinate descent on `|X - D A|^2` over the atoms, each kept within the unit ball.
///
/// The data enter as `gram = A A'` and `cross = X A'`. One sweep moves each atom in turn to
/// `d + (cross_j - D gram_j) / gram_jj` and then into the ball. An atom stays as it is if its
/// coefficients are only rounding beside those of the atom that is used most.
pub fn update_atoms<'d, 'g, 'c, T: Real>(
    dictionary: impl Into<Output<'d, T>>,
    gram: impl Into<Input<'g, T>>,
    cross: impl Into<Input<'c, T>>,
    sweeps: usize,
) -> Result<(), Error> {
    let (gram, cross, sweep) = (gram.into(), cross.into(), compiled!(sweep, Sweep<T>));
    dictionary.into().write(|dictionary| sweep(dictionary, gram.view(), cross.view(), sweeps))
}

type Sweep<T> =
    fn(DMatrixViewMut<'_, T>, DMatrixView<'_, T>, DMatrixView<'_, T>, usize) -> Result<(), Error>;

fn sweep<T: Real>(
    mut dictionary: DMatrixViewMut<'_, T>,
    gram: DMatrixView<'_, T>,
    cross: DMatrixView<'_, T>,
    sweeps: usize,
) -> Result<(), Error> {
    let (features, atoms) = dictionary.shape();
    check::data("the dictionary", dictionary.as_view())?;
    for (name, matrix, rows) in [("A A'", gram, atoms), ("X A'", cross, features)] {
        check::shape(name, (rows, atoms), matrix.shape())?;
        check::finite(name, matrix)?;
    }
    let most_usage = (0..atoms).fold(T::zero(), |most, j| most.max(gram[(j, j)]));
    let unused = (most_usage * T::EPSILON * T::EPSILON).max(T::MIN_POSITIVE);
    let mut change = vec![T::zero(); features];
    for first in (0..sweeps).flat_map(|_| (0..atoms).step_by(BLOCK)) {
        let count = BLOCK.min(atoms - first);
        let mut entries = Vec::with_capacity(features * count);
        (first..first + count).for_each(|j| entries.extend_from_slice(column_of(cross, j)));
        let mut residuals = DMatrix::from_vec(features, count, entries);
        let present: DMatrixView<'_, T> = dictionary.as_view();
        add_product(&mut residuals, -T::one(), present, gram.columns(first, count))?;
        vectorised(
            #[inline(always)]
            || {
                let mut later = residuals.as_mut_slice();
                for j in first..first + count {
                    let residual;
                    (residual, later) = later.split_at_mut(features);
                    if gram[(j, j)] > unused {
                        let mut atom = dictionary.column_mut(j);
                        move_atom(atom.as_mut_slice(), residual, gram[(j, j)], &mut change);
                        for (k, other) in (j + 1..).zip(later.chunks_exact_mut(features)) {
                            add_scaled(other, -gram[(j, k)], &change);
                        }
                    }
                }
            },
        );
    }
    Ok(())
}

/// Moves `atom` to its best place in the ball, and writes down its `change`.
#[inline(always)]
fn move_atom<T: Real>(atom: &mut [T], residual: &[T], usage: T, change: &mut [T]) {
    change.iter_mut().zip(&*atom).for_each(|(change, &old)| *change = -old);
    add_scaled(atom, usage.recip(), residual);
    let shrinkage = l2_norm(atom).max(T::one()).recip();
    atom.iter_mut().for_each(|entry| *entry *= shrinkage);
    add_scaled(change, T::one(), atom);
}
