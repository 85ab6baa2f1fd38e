//! Seeded orders of the samples, and folds.

use lowrank_core::{Error, check};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

pub(crate) struct Fold {
    pub training: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// Each `draw` has a stream of its own, so the draws can be made on any thread and in any order.
pub(crate) fn shuffled(samples: usize, seed: u64, draw: usize) -> Vec<usize> {
    let (mut order, mut rng) = (Vec::from_iter(0..samples), ChaCha8Rng::seed_from_u64(seed));
    rng.set_stream(draw as u64);
    order.shuffle(&mut rng);
    order
}

/// Holds each sample out once.
pub(crate) fn deal(samples: usize, folds: usize, seed: u64, draw: usize) -> Vec<Fold> {
    let order = shuffled(samples, seed, draw);
    let fold = |fold: usize| {
        let part = |is_held_out: bool| {
            (0..samples)
                .filter(|at| (at % folds == fold) == is_held_out)
                .map(|at| order[at])
                .collect()
        };
        Fold { training: part(false), held_out: part(true) }
    };
    (0..folds).map(fold).collect()
}

/// The most folds that leave three samples in each, which a correlation needs.
pub(crate) fn most_folds(samples: usize) -> usize {
    samples / 3
}

pub(crate) fn check_folds(folds: usize, samples: usize) -> Result<(), Error> {
    let name = "the number of folds";
    check::parameter(name, folds as f64, "at least 2", folds >= 2)?;
    if samples < 2 {
        return Err(Error::NoVariance(0));
    }
    let is_possible = folds <= most_folds(samples);
    Ok(check::parameter(name, folds as f64, "at most a third of the samples", is_possible)?)
}
