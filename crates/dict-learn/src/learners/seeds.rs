//! Atoms that start as samples, and the dead ones that start again.

use lowrank_core::{Error, Real, check, memory};
use lowrank_linalg::{add_scaled, column_of, gram, l2_norm, linf_norm, unit_columns, zeros};
use nalgebra::{DMatrix, DMatrixView};
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Codes;

/// Two atoms at a cosine below this are never one.
const DUPLICATE: f64 = 0.99;
/// About this many samples show how well the codes fit.
const WITNESSES: usize = 256;

pub(super) fn first_atoms<T: Real>(
    atoms: usize,
    samples: DMatrixView<'_, T>,
    seed: u64,
) -> Result<DMatrix<T>, Error> {
    check::data("the samples", samples)?;
    check::count("the number of atoms", atoms)?;
    memory::check::<T>(samples.nrows().saturating_add(atoms).saturating_mul(atoms))?;
    let (mut dictionary, all) = (zeros(samples.nrows(), atoms), Vec::from_iter(0..atoms));
    seed_atoms(&mut dictionary, &all, samples, &mut ChaCha8Rng::seed_from_u64(seed));
    Ok(dictionary)
}

/// The atoms that no code uses, and those that repeat an earlier one.
///
/// Samples with a large common offset make all atoms nearly parallel. So an atom is a repeat only
/// if it differs from the other by less than the samples differ from their fits.
pub(super) fn dead_atoms<T: Real>(
    dictionary: &DMatrix<T>,
    samples: DMatrixView<'_, T>,
    codes: &Codes<T>,
) -> Result<Vec<usize>, Error> {
    memory::check::<T>(dictionary.ncols().saturating_pow(2))?;
    let mut is_used = vec![false; dictionary.ncols()];
    codes.0.row_indices().iter().for_each(|&atom| is_used[atom] = true);
    let directions = unit_columns(dictionary.clone());
    let (cosines, misfit) = (gram(&directions), relative_misfit(dictionary, samples, codes));
    let distance = |atom: usize, other: usize| {
        let mut difference = column_of(directions.as_view(), atom).to_vec();
        let sign = T::one().copysign(cosines[(other, atom)]);
        add_scaled(&mut difference, -sign, column_of(directions.as_view(), other));
        l2_norm(&difference).as_f64()
    };
    let repeats = |atom: usize| {
        let is_near = |&other: &usize| cosines[(other, atom)].abs() > T::of(DUPLICATE);
        (0..atom).filter(is_near).any(|other| is_used[other] && distance(atom, other) <= misfit)
    };
    Ok((0..is_used.len()).filter(|&atom| !is_used[atom] || repeats(atom)).collect())
}

/// An estimate of `|X - D A| / |X|`, from evenly spaced samples.
fn relative_misfit<T: Real>(
    dictionary: &DMatrix<T>,
    samples: DMatrixView<'_, T>,
    codes: &Codes<T>,
) -> f64 {
    let (mut misfit, mut whole) = (0f64, f64::MIN_POSITIVE);
    for at in (0..samples.ncols()).step_by(samples.ncols().div_ceil(WITNESSES)) {
        let ((atoms, values), mut residual) = (codes.of(at), column_of(samples, at).to_vec());
        for (&atom, &value) in atoms.iter().zip(values) {
            add_scaled(&mut residual, -value, column_of(dictionary.as_view(), atom));
        }
        misfit = misfit.hypot(l2_norm(&residual).as_f64());
        whole = whole.hypot(l2_norm(column_of(samples, at)).as_f64());
    }
    misfit / whole
}

/// Sets each of these atoms to a sample of its own or, once those run out, to noise.
///
/// The samples are drawn at random, since those that fit worst are often outliers.
pub(super) fn seed_atoms<T: Real>(
    dictionary: &mut DMatrix<T>,
    atoms: &[usize],
    samples: DMatrixView<'_, T>,
    rng: &mut ChaCha8Rng,
) {
    let drawn = sample(rng, samples.ncols(), samples.ncols().min(8 * atoms.len()));
    let mut donors = drawn.into_iter().filter(|&at| linf_norm(column_of(samples, at)) > T::zero());
    for &atom in atoms {
        let direction = match donors.next() {
            Some(at) => samples.columns(at, 1).into_owned(),
            None => DMatrix::from_fn(samples.nrows(), 1, |_, _| T::of(rng.random_range(-1.0..1.0))),
        };
        dictionary.set_column(atom, &unit_columns(direction).column(0));
    }
}
