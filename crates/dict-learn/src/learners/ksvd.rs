//! K-SVD's sweep over the atoms.

use lowrank_core::Real;
use lowrank_linalg::{add_scaled, fold_lanes, l2_norm, leading_svd, vectorised};
use nalgebra::{DMatrix, DMatrixView};

use crate::{Codes, Error};

/// Power steps that are cheaper than a decomposition.
const MOST_STEPS: usize = 40;

/// Refits each atom with its coefficients, and returns the new codes.
pub(super) fn sweep<T: Real>(
    dictionary: &mut DMatrix<T>,
    samples: DMatrixView<'_, T>,
    codes: &Codes<T>,
    is_exact: bool,
) -> Result<Codes<T>, Error> {
    let (mut residual, rows) = (codes.residual(dictionary, samples)?, samples.nrows());
    let mut by_atom = codes.0.transpose();
    let mut errors = Vec::new();
    for (atom, mut uses) in
        dictionary.as_mut_slice().chunks_exact_mut(rows).zip(by_atom.col_iter_mut())
    {
        let (users, values) = uses.rows_and_values_mut();
        let residual = residual.as_mut_slice();
        vectorised(
            #[inline(always)]
            || {
                // What the atom's users would lack without it.
                errors.clear();
                for (&user, &value) in users.iter().zip(&*values) {
                    let own = residual[user * rows..][..rows].iter().zip(&*atom);
                    errors.extend(own.map(|(&rest, &entry)| rest + value * entry));
                }
                fit_rank_one(&errors, atom, values, is_exact)?;
                for ((&user, &value), error) in
                    users.iter().zip(&*values).zip(errors.chunks_exact(rows))
                {
                    let entries = residual[user * rows..].iter_mut().zip(error).zip(&*atom);
                    entries.for_each(|((rest, &error), &entry)| *rest = error - value * entry);
                }
                Ok::<_, Error>(())
            },
        )?;
    }
    Ok(Codes(by_atom.transpose()))
}

/// Takes `atom` and `values` towards the leading term of the SVD of `errors`. They start near it,
/// so power steps usually reach it well before a decomposition would.
#[inline(always)]
fn fit_rank_one<T: Real>(
    errors: &[T],
    atom: &mut [T],
    values: &mut [T],
    is_exact: bool,
) -> Result<(), Error> {
    let (rows, mut next) = (atom.len(), vec![T::zero(); atom.len()]);
    for step in 1..=MOST_STEPS {
        let unit = lowrank_linalg::linf_norm(values).max(T::MIN_POSITIVE).recip();
        next.fill(T::zero());
        for (error, &value) in errors.chunks_exact(rows).zip(&*values) {
            add_scaled(&mut next, value * unit, error);
        }
        let size = l2_norm(&next);
        if size.is_zero() {
            break;
        }
        if step == MOST_STEPS {
            let exact = leading_svd(DMatrixView::from_slice(errors, rows, values.len()), 1)?;
            next.iter_mut().zip(exact.left.iter()).for_each(|(next, &entry)| *next = entry * size);
        }
        for (next, old) in next.iter_mut().zip(&mut *atom) {
            (*next, *old) = (*next / size - *old, *next / size);
        }
        for (error, value) in errors.chunks_exact(rows).zip(&mut *values) {
            *value = lowrank_linalg::dot(error, atom);
        }
        if !is_exact || fold_lanes(&next, T::zero(), |x| x * x, |a, b| a + b) < T::EPSILON {
            break;
        }
    }
    Ok(())
}
