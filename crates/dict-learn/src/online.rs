use lowrank_core::{Real, check};
use lowrank_linalg::{add_product, transposed, unit_columns};
use nalgebra::{DMatrix, DMatrixView};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Error, Lasso, update_atoms};

/// Online dictionary learning (Mairal, Bach, Ponce and Sapiro, 2009).
///
/// Each batch is coded with the present atoms, added to running sums in which older batches
/// fade, and followed by one sweep of [`update_atoms`]. The atoms start as random samples.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Online<T> {
    /// How many atoms to learn.
    pub atoms: usize,
    /// How samples are coded.
    pub coder: Lasso<T>,
    /// The samples in a batch.
    pub batch_size: usize,
    /// How often each sample is visited.
    pub passes: usize,
    /// Seeds the first atoms and the order of the samples.
    pub seed: u64,
}

impl<T: Real> Online<T> {
    /// Settings that suit samples of about unit length.
    pub fn new(atoms: usize) -> Self {
        Self {
            atoms,
            coder: Lasso { weight: T::of(0.15), ridge: T::zero() },
            batch_size: 256,
            passes: 10,
            seed: 0,
        }
    }

    /// Learns a dictionary whose atoms have a length of at most 1.
    pub fn fit<'a>(&self, samples: impl Into<DMatrixView<'a, T>>) -> Result<DMatrix<T>, Error> {
        let samples = samples.into();
        let _span = tracing::debug_span!("online dictionary", atoms = self.atoms).entered();
        check::data("the samples", samples)?;
        check::count("the number of atoms", self.atoms)?;
        check::count("the batch size", self.batch_size)?;

        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut order: Vec<usize> = (0..samples.ncols()).collect();
        let mut dictionary = DMatrix::zeros(samples.nrows(), self.atoms);
        let mut gram = DMatrix::zeros(self.atoms, self.atoms);
        let mut cross = dictionary.clone();
        let mut batches = 0.0;
        for _ in 0..self.passes.max(1) {
            order.shuffle(&mut rng);
            seed_unused_atoms(&mut dictionary, &gram, samples, &order, &mut rng);
            for batch in order.chunks(self.batch_size) {
                let batch = samples.select_columns(batch);
                let codes = self.coder.code(&dictionary, &batch)?;
                batches += 1.0;
                for (sum, factor) in [(&mut gram, &codes), (&mut cross, &batch)] {
                    *sum *= T::of(1.0 - 1.0 / batches);
                    add_product(sum, T::one(), factor, transposed(&codes))?;
                }
                update_atoms(&mut dictionary, &gram, &cross, 1)?;
            }
        }
        Ok(dictionary)
    }
}

/// Sets each atom that no code has used to a sample of its own or, once those run out, to noise.
fn seed_unused_atoms<T: Real>(
    dictionary: &mut DMatrix<T>,
    gram: &DMatrix<T>,
    samples: DMatrixView<'_, T>,
    order: &[usize],
    rng: &mut ChaCha8Rng,
) {
    let mut donors = order.iter().filter(|&&sample| samples.column(sample).amax() > T::zero());
    for atom in (0..gram.nrows()).filter(|&atom| gram[(atom, atom)].is_zero()) {
        let direction = match donors.next() {
            Some(&sample) => samples.columns(sample, 1).into_owned(),
            None => DMatrix::from_fn(samples.nrows(), 1, |_, _| T::of(rng.random_range(-1.0..1.0))),
        };
        dictionary.set_column(atom, &unit_columns(direction).column(0));
    }
}
