//! Fills in the hidden half of a synthetic plaid, with a loss of our own and the nuclear norm.

#![allow(clippy::print_stdout, reason = "an example reports what it did")]

use lowrank_prox::nalgebra::DMatrix;
use lowrank_prox::{Error, Fista, Nuclear, Smooth};

/// Half the squared error on the pixels that are known.
struct KnownPixels {
    picture: DMatrix<f64>,
    known: DMatrix<f64>,
}

impl Smooth<f64> for KnownPixels {
    fn loss(&self, point: &DMatrix<f64>) -> Result<f64, Error> {
        Ok((point - &self.picture).component_mul(&self.known).norm_squared() / 2.0)
    }

    fn gradient_into(&self, point: &DMatrix<f64>, out: &mut DMatrix<f64>) -> Result<(), Error> {
        *out = (point - &self.picture).component_mul(&self.known);
        Ok(())
    }

    fn lipschitz_constant(&self) -> Result<f64, Error> {
        Ok(1.0)
    }
}

fn main() -> Result<(), Error> {
    let stripe = |at: usize, width: usize| (at / width % 2) as f64;
    let plaid = DMatrix::from_fn(120, 160, |y, x| {
        0.2 + 0.4 * stripe(y, 9) + 0.3 * stripe(x, 14) * stripe(y, 4)
    });
    let known = testkit::sparse(120, 160, 0.5, 1.0, 0).map(|draw| f64::from(draw == 0.0));
    let damaged = plaid.component_mul(&known);

    let loss = KnownPixels { picture: damaged.clone(), known };
    let found = Fista::default().solve(&loss, &Nuclear::new(0.05)?, &damaged)?;

    let [before, after] =
        [&damaged, &found.point].map(|picture| (picture - &plaid).norm() / plaid.norm());
    println!("The error fell from {before:.3} to {after:.3} in {} rounds.", found.report.rounds);
    assert!(after < 0.01);
    Ok(())
}
