//! Seeded inputs.

use lowrank_linalg::product;
use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

pub struct Draw(ChaCha8Rng);

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn gaussian(&mut self, rows: usize, columns: usize) -> DMatrix<f64> {
        DMatrix::from_fn(rows, columns, |_, _| self.0.sample(StandardNormal))
    }

    pub fn low_rank(
        &mut self,
        rows: usize,
        columns: usize,
        rank: usize,
    ) -> anyhow::Result<DMatrix<f64>> {
        Ok(product(&self.gaussian(rows, rank), &self.gaussian(rank, columns))?)
    }

    /// Adds an error within ±`size` to a `share` of the entries.
    pub fn corrupt(&mut self, matrix: &DMatrix<f64>, share: f64, size: f64) -> DMatrix<f64> {
        matrix.map(|entry| {
            entry + f64::from(self.0.random_bool(share)) * self.0.random_range(-size..size)
        })
    }
}
