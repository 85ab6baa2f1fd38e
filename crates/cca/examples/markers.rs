//! Finds the few features that link two synthetic views with far more features than samples.

#![allow(clippy::print_stdout, reason = "an example reports what it did")]

use cca::{CrossValidation, Error, RidgeSearch, SparseCca, Study};
use testkit::gaussian;

fn main() -> Result<(), Error> {
    let cause = gaussian::<f64>(1, 120, 0);
    let [genes, traits] = [(1500, 1), (400, 2)].map(|(length, seed)| {
        let driven = |row: usize, at: usize| if row < 20 { 2.0 * cause[at] } else { 0.0 };
        gaussian::<f64>(length, 120, seed)
            .map_with_location(|row, at, noise| noise + driven(row, at))
    });

    let dense = RidgeSearch::new(1).fit(&genes, &traits)?;
    let study = Study::new([&genes, &traits])?;
    let held_out = CrossValidation::for_samples(120).correlations(RidgeSearch::new(1), &study)?[0];
    println!(
        "With a ridge of {}, samples that were held out correlate at {held_out:.2}.",
        dense.ridge
    );

    let sparse = SparseCca::new(1, [4.0, 4.0]).fit(&genes, &traits)?;
    let used: Vec<usize> = (0..genes.nrows()).filter(|&row| sparse.x().basis[row] != 0.0).collect();
    println!("Sparse CCA uses the features {used:?}. The first 20 were planted.");
    assert!(used.len() >= 16 && used.iter().all(|&row| row < 20));
    Ok(())
}
