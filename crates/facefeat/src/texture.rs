use faceio::{Image, Size};

use crate::filter::{Plane, Separable, plane, working_size};
use crate::gabor::{DIRECTIONS, Gabor, STEP};

const PIXELS: usize = 52 * 52;
const WAVELENGTHS: [f64; 4] = [2.5, 4.0, 7.0, 12.0];
/// Slower changes of brightness are removed before the Gabor filters.
const BACKGROUND: f64 = 8.0;
/// Each pair of blurs isolates spots of one size.
const SPOTS: [(f64, f64); 3] = [(0.2, 1.0), (0.7, 2.0), (1.5, 5.0)];
const BAND_QUANTILES: [f32; 4] = [0.2, 0.5, 0.8, 0.98];
const SPOT_QUANTILES: [f32; 6] = [0.005, 0.03, 0.15, 0.85, 0.97, 0.995];
const GREY_QUANTILES: [f32; 3] = [0.02, 0.5, 0.98];
/// Puts grey levels on about the scale of the logarithms.
const GREY_WEIGHT: f32 = 3.0;
/// A quarter of an 8-bit level: weaker responses are alike.
const FLOOR: f32 = 1e-3;

/// Describes a surface by quantiles over the whole image: of each Gabor band, of bright and dark
/// spots, and of the grey levels. Where a mark lies does not matter.
#[derive(Debug, Clone)]
pub struct Texture {
    size: Size,
    background: Separable,
    gabor: Gabor,
    spots: [[Separable; 2]; 3],
}

impl Texture {
    /// For images of about these proportions.
    pub fn new(size: Size) -> Self {
        let size = working_size(size, PIXELS, STEP);
        let shape = (size.width(), size.height());
        let blur = |deviation| Separable::blur(shape, deviation, 1);
        let spots = SPOTS.map(|(fine, coarse)| [blur(fine), blur(coarse)]);
        Self { size, background: blur(BACKGROUND), gabor: Gabor::new(shape, &WAVELENGTHS), spots }
    }

    /// The number of features.
    pub fn feature_count(&self) -> usize {
        let of_bands = WAVELENGTHS.len() * (DIRECTIONS + 2) * BAND_QUANTILES.len();
        of_bands + SPOTS.len() * SPOT_QUANTILES.len() + GREY_QUANTILES.len()
    }

    /// The features of an image of any size.
    pub fn describe(&self, image: &Image) -> Vec<f32> {
        let grey = plane(image, self.size);
        let strength = |response: f32| (response.abs() + FLOOR).ln();
        let mut features = Vec::with_capacity(self.feature_count());
        let bands = self.gabor.magnitudes(&(&grey - self.background.apply(&grey)));
        for bands in bands.as_chunks::<DIRECTIONS>().0 {
            let mean = bands.iter().sum::<Plane>() / DIRECTIONS as f32;
            let strongest = bands.iter().fold(mean.clone(), |most, band| most.sup(band));
            for band in bands.iter().cloned().chain([mean, strongest]) {
                features.extend(quantiles(band, BAND_QUANTILES).map(strength));
            }
        }
        for [fine, coarse] in &self.spots {
            let spots = fine.apply(&grey) - coarse.apply(&grey);
            features.extend(quantiles(spots, SPOT_QUANTILES).map(strength));
        }
        features.extend(quantiles(grey, GREY_QUANTILES).map(|level| level * GREY_WEIGHT));
        features
    }
}

/// `shares` must ascend.
fn quantiles<const N: usize>(mut plane: Plane, shares: [f32; N]) -> [f32; N] {
    let (values, mut settled) = (plane.as_mut_slice(), 0);
    shares.map(|share| {
        let (from, at) = (settled, (share * (values.len() - 1) as f32).round() as usize);
        settled = at;
        *values[from..].select_nth_unstable_by(at - from, f32::total_cmp).1
    })
}
