use lowrank_core::{Real, check};
use lowrank_linalg::{add_product, add_scaled, dot, vectorised};
use nalgebra::DMatrix;

use crate::Error;

/// Atoms whose residuals come from one matrix product.
const BLOCK: usize = 16;

/// Block coordinate descent on `|X - D A|^2` over the atoms, each kept within the unit ball.
///
/// The data enter as `gram = A A'` and `cross = X A'`. One sweep moves each atom in turn to
/// `d + (cross_j - D gram_j) / gram_jj` and then into the ball. An unused atom stays as it is.
pub fn update_atoms<T: Real>(
    dictionary: &mut DMatrix<T>,
    gram: &DMatrix<T>,
    cross: &DMatrix<T>,
    sweeps: usize,
) -> Result<(), Error> {
    let (length, atoms) = dictionary.shape();
    for (name, matrix) in [("the dictionary", &*dictionary), ("A A'", gram), ("X A'", cross)] {
        check::data(name, matrix.as_view())?;
        check::size("the number of atoms", atoms, matrix.ncols())?;
    }
    check::size("the row count of A A'", atoms, gram.nrows())?;
    check::size("the row count of X A'", length, cross.nrows())?;

    let unused = gram.diagonal().max() * T::EPSILON * T::EPSILON;
    for first in (0..sweeps).flat_map(|_| (0..atoms).step_by(BLOCK)) {
        let count = BLOCK.min(atoms - first);
        let block = first * length..(first + count) * length;
        let mut residuals =
            DMatrix::from_vec(length, count, cross.as_slice()[block.clone()].into());
        add_product(&mut residuals, -T::one(), &*dictionary, gram.columns(first, count))?;
        let block = dictionary.as_mut_slice()[block].chunks_exact_mut(length);
        vectorised(
            #[inline(always)]
            || {
                let mut later = residuals.as_mut_slice();
                for (j, atom) in (first..).zip(block) {
                    let residual;
                    (residual, later) = later.split_at_mut(length);
                    if gram[(j, j)] > unused {
                        let change = move_atom(atom, residual, gram[(j, j)]);
                        for (k, other) in (j + 1..).zip(later.chunks_exact_mut(length)) {
                            add_scaled(other, -gram[(j, k)], change);
                        }
                    }
                }
            },
        );
    }
    Ok(())
}

/// Moves `atom` to its best place in the ball. Returns the change, in `residual`'s storage.
#[inline(always)]
fn move_atom<'a, T: Real>(atom: &mut [T], residual: &'a mut [T], usage: T) -> &'a [T] {
    let step = usage.recip();
    residual.iter_mut().zip(&*atom).for_each(|(target, &old)| *target = old + *target * step);
    let shrinkage = dot(residual, residual).sqrt().max(T::one()).recip();
    for (target, entry) in residual.iter_mut().zip(atom) {
        let new = *target * shrinkage;
        (*target, *entry) = (new - *entry, new);
    }
    residual
}
