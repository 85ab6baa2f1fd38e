//! Recovers a synthetic staircase from noise and spikes: a robust loss plus total variation.

#![allow(clippy::print_stdout, reason = "an example reports what it did")]

use lowrank_prox::nalgebra::DMatrix;
use lowrank_prox::{Admm, Error, Huber, Prox, TotalVariation, Translated};

fn main() -> Result<(), Error> {
    let stairs = DMatrix::from_fn(2000, 1, |at, _| [0.0, 2.0, 1.0, 3.0][at / 500]);
    let measured = &stairs
        + testkit::gaussian::<f64>(2000, 1, 0) * 0.2
        + testkit::sparse(2000, 1, 0.05, 30.0, 1);

    let variation = TotalVariation::new(6.0)?;
    let plain = variation.prox(&measured, 1.0)?;
    let loss = Translated::new(measured.clone(), Huber::new(0.3)?)?;
    let robust = Admm::default().solve(&loss, &variation, &measured)?.point;

    let [plain, robust] = [plain, robust].map(|found| (found - &stairs).norm() / stairs.norm());
    println!("The error is {plain:.3} with a squared loss, and {robust:.3} with Huber's.");
    assert!(robust < plain / 5.0);
    Ok(())
}
