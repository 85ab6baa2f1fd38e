use lowrank_core::Real;
use lowrank_linalg::{column_of, linf_norm, unit_columns};
use nalgebra::{DMatrix, DMatrixView};
use rand::RngExt;
use rand::seq::index::sample;
use rand_chacha::ChaCha8Rng;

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
