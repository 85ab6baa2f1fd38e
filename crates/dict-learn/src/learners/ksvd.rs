//! K-SVD's sweep over the atoms.

use lowrank_core::Real;
use lowrank_linalg::{add_scaled, dot, l2_norm, leading_svd, linf_norm, vectorised};
use nalgebra::{DMatrix, DMatrixView};

use crate::{Codes, Error};

/// Power steps that are cheaper than a decomposition.
const MOST_STEPS: usize = 40;
/// Samples whose terms are summed apart, so that rounding does not grow with their number.
const PIECE: usize = 512;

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
/// so power steps usually reach it well before a decomposition would. A step's change is the
/// residual of the eigenvalue equation, and the fit's excess is about its square.
#[inline(always)]
fn fit_rank_one<T: Real>(
    errors: &[T],
    atom: &mut [T],
    values: &mut [T],
    is_exact: bool,
) -> Result<(), Error> {
    let rows = atom.len();
    for step in 1..=MOST_STEPS {
        let next = match step {
            MOST_STEPS => leading_svd(DMatrixView::from_slice(errors, rows, values.len()), 1)?
                .left
                .data
                .into(),
            _ => weighted_sum(errors, values, rows),
        };
        let (norm, mut squared_change) = (l2_norm(&next), T::zero());
        if norm.is_zero() {
            break;
        }
        for (entry, &next) in atom.iter_mut().zip(&next) {
            squared_change += (next / norm - *entry).powi(2);
            *entry = next / norm;
        }
        for (error, value) in errors.chunks_exact(rows).zip(&mut *values) {
            *value = dot(error, atom);
        }
        if !is_exact || squared_change < T::EPSILON {
            break;
        }
    }
    Ok(())
}

/// A multiple of `E values` that neither overflows nor vanishes.
#[inline(always)]
fn weighted_sum<T: Real>(errors: &[T], values: &[T], rows: usize) -> Vec<T> {
    let factor = linf_norm(values).max(T::MIN_POSITIVE).recip();
    let (mut total, mut sum) = (vec![T::zero(); rows], vec![T::zero(); rows]);
    for (errors, values) in errors.chunks(PIECE * rows).zip(values.chunks(PIECE)) {
        sum.fill(T::zero());
        for (error, &value) in errors.chunks_exact(rows).zip(values) {
            add_scaled(&mut sum, value * factor, error);
        }
        add_scaled(&mut total, T::one(), &sum);
    }
    total
}
