//! Seeded inputs.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use faceio::Sizing;
use lowrank_linalg::{product, unit_columns};
use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const FACE: usize = 64;
const PATCH: usize = 8;

pub struct Draw {
    rng: ChaCha8Rng,
    varies_sizes: bool,
}

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self { rng: ChaCha8Rng::seed_from_u64(seed), varies_sizes: seed != 0 }
    }

    /// The `usual` size with seed 0, and otherwise one near it.
    pub fn size(&mut self, usual: usize) -> usize {
        let factor = if self.varies_sizes { self.rng.random_range(0.75..1.33) } else { 1.0 };
        (usual as f64 * factor).round() as usize
    }

    pub fn shape(&mut self, (rows, columns): (usize, usize)) -> (usize, usize) {
        (self.size(rows), self.size(columns))
    }

    pub fn gaussian(&mut self, rows: usize, columns: usize) -> DMatrix<f64> {
        DMatrix::from_fn(rows, columns, |_, _| self.rng.sample(StandardNormal))
    }

    pub fn low_rank(&mut self, rows: usize, columns: usize, rank: usize) -> Result<DMatrix<f64>> {
        Ok(product(&self.gaussian(rows, rank), &self.gaussian(rank, columns))?)
    }

    /// Adds an error within ±`size` to a `share` of the entries.
    pub fn corrupt(&mut self, matrix: &DMatrix<f64>, share: f64, size: f64) -> DMatrix<f64> {
        matrix.map(|entry| {
            entry + f64::from(self.rng.random_bool(share)) * self.rng.random_range(-size..size)
        })
    }

    pub fn mask(&mut self, (rows, columns): (usize, usize), share: f64) -> DMatrix<bool> {
        DMatrix::from_fn(rows, columns, |_, _| self.rng.random_bool(share))
    }
}

/// The first images of Yale B, at 64x64.
pub fn faces(count: usize) -> Result<DMatrix<f64>> {
    static PIXELS: OnceLock<DMatrix<f32>> = OnceLock::new();
    if PIXELS.get().is_none() {
        let size = Sizing::Exact(format!("{FACE}x{FACE}").parse().map_err(anyhow::Error::msg)?);
        let set = crate::data::load("yaleb", size)?.context("Yale B is missing")?;
        PIXELS.get_or_init(|| set.images.pixels().clone());
    }
    let all = PIXELS.wait();
    Ok(all.columns(0, count.min(all.ncols())).map(f64::from))
}

/// Patches of those faces, centred and of length 1. Flat ones are left out.
pub fn patches(draw: &mut Draw, count: usize) -> Result<DMatrix<f64>> {
    let (faces, mut entries) = (faces(1000)?, Vec::new());
    while entries.len() < count * PATCH * PATCH {
        let face = faces.column(draw.rng.random_range(0..faces.ncols()));
        let [top, left] = [(); 2].map(|()| draw.rng.random_range(0..=FACE - PATCH));
        let patch = DMatrix::from_fn(PATCH, PATCH, |across, down| {
            face[(top + down) * FACE + left + across]
        });
        if patch.variance() > 1e-4 {
            entries.extend_from_slice(patch.add_scalar(-patch.mean()).as_slice());
        }
    }
    Ok(unit_columns(DMatrix::from_vec(PATCH * PATCH, count, entries)))
}
