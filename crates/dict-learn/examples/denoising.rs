//! Denoises a synthetic picture by a dictionary that is learned from its own noisy patches.

#![allow(clippy::print_stdout, reason = "an example reports what it did")]

use dict_learn::nalgebra::DMatrix;
use dict_learn::{Alternating, Coder, Error, Omp, Update};

const SIDE: usize = 128;
const PATCH: usize = 8;
const NOISE: f64 = 0.1;

fn main() -> Result<(), Error> {
    let clean = DMatrix::from_fn(SIDE, SIDE, |y, x| {
        let (down, across) = (y as f64 - 64.0, x as f64 - 64.0);
        if down.hypot(across) < 40.0 {
            0.3 * (0.6 * across + 0.3 * down).sin()
        } else {
            down / 160.0
        }
    });
    let noisy = &clean + testkit::gaussian::<f64>(SIDE, SIDE, 0) * NOISE;
    let corners: Vec<_> =
        (0..=SIDE - PATCH).flat_map(|y| (0..=SIDE - PATCH).map(move |x| (y, x))).collect();
    let place =
        |entry: usize, at: usize| (corners[at].0 + entry / PATCH, corners[at].1 + entry % PATCH);
    let patches =
        DMatrix::from_fn(PATCH * PATCH, corners.len(), |entry, at| noisy[place(entry, at)]);

    // What is left of a patch should be about as long as its noise.
    let coder = Omp::by_error(1.1 * NOISE * PATCH as f64);
    let learner = Alternating { rounds: 10, ..Alternating::new(128, coder, Update::KSvd) };
    let dictionary = learner.fit(&patches)?.dictionary;
    let rebuilt = coder.code(&dictionary, &patches)?.rebuild(&dictionary)?;

    let (mut sums, mut counts) = (&clean * 0.0, &clean * 0.0);
    for (at, patch) in rebuilt.column_iter().enumerate() {
        for (entry, value) in patch.iter().enumerate() {
            sums[place(entry, at)] += value;
            counts[place(entry, at)] += 1.0;
        }
    }
    let [before, after] =
        [noisy, sums.component_div(&counts)].map(|one| (one - &clean).norm() / SIDE as f64);
    println!("The noise fell from {before:.3} to {after:.3}.");
    assert!(after < before / 2.0);
    Ok(())
}
