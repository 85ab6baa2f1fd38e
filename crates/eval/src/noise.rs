use lowrank_core::check;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Error;

/// Noise that turns each pixel, with a given chance, to black or to white.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SaltAndPepper {
    /// The share of pixels that are hit, from 0 to 1.
    pub density: f64,
}

impl SaltAndPepper {
    /// Corrupts images whose pixels run from 0 to 1.
    pub fn apply<'a>(
        self,
        images: impl IntoIterator<Item = &'a mut [f32]>,
        seed: u64,
    ) -> Result<(), Error> {
        let in_range = (0.0..=1.0).contains(&self.density);
        check::parameter("the noise's density", self.density, "from 0 to 1", in_range)?;
        if self.density == 0.0 {
            return Ok(());
        }
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // Splits draw from stream 0 of the same seed.
        rng.set_stream(1);
        for pixel in images.into_iter().flatten() {
            let draw = f64::from(rng.random::<f32>());
            if draw < self.density {
                *pixel = f32::from(draw < self.density / 2.0);
            }
        }
        Ok(())
    }
}

/// A block of random grey levels at a random place, of the image's proportions.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Occlusion {
    /// The share of the image that it covers, from 0 to 1.
    pub area: f64,
}

impl Occlusion {
    /// Corrupts images whose pixels run from 0 to 1, in rows of this `width`.
    pub fn apply<'a>(
        self,
        images: impl IntoIterator<Item = &'a mut [f32]>,
        width: usize,
        seed: u64,
    ) -> Result<(), Error> {
        check::parameter(
            "the block's area",
            self.area,
            "from 0 to 1",
            (0.0..=1.0).contains(&self.area),
        )?;
        check::count("the images' width", width)?;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(2);
        for image in images {
            let [rows, columns] = [image.len() / width, width].map(|side| {
                let extent = (side as f64 * self.area.sqrt()).round() as usize;
                let first = rng.random_range(0..=side - extent);
                first..first + extent
            });
            for row in rows {
                image[row * width..][columns.clone()].fill_with(|| rng.random());
            }
        }
        Ok(())
    }
}
