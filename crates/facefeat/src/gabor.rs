use std::f64::consts::{PI, TAU};

use lowrank_linalg::vectorised;
use nalgebra::DMatrix;

use crate::filter::{Plane, Separable, taps};

/// The directions of each wavelength.
pub(crate) const DIRECTIONS: usize = 8;
/// The envelope's standard deviation, in wavelengths.
const ENVELOPE: f64 = 0.5;
/// Magnitudes vary slowly, so every second pixel is enough.
pub(crate) const STEP: usize = 2;

/// Gabor magnitudes. A direction and its mirror image share their four real filters.
#[derive(Debug, Clone)]
pub(crate) struct Gabor {
    /// For each wavelength, the directions from 0 to 90 degrees. Each side holds the cosine's taps
    /// above the sine's.
    filters: Vec<Separable>,
    /// Of one band of the output.
    pub shape: (usize, usize),
}

impl Gabor {
    pub fn new((width, height): (usize, usize), wavelengths: &[f64]) -> Self {
        let filter = |wavelength: f64, angle: f64| {
            let side = |length: usize, share: f64| {
                let rate = TAU / wavelength * share;
                let [cosine, sine] = [f64::cos, f64::sin].map(|wave| {
                    taps(length, length / STEP, ENVELOPE * wavelength, |at| wave(rate * at))
                });
                let rows = cosine.nrows();
                DMatrix::from_fn(2 * rows, length, |i, j| {
                    if i < rows { cosine[(i, j)] } else { sine[(i - rows, j)] }
                })
            };
            Separable { across: side(width, angle.cos()), down: side(height, angle.sin()) }
        };
        let angles = (0..=DIRECTIONS / 2).map(|at| PI * at as f64 / DIRECTIONS as f64);
        let filters = wavelengths
            .iter()
            .flat_map(|&length| angles.clone().map(move |angle| filter(length, angle)));
        Self { filters: filters.collect(), shape: (width / STEP, height / STEP) }
    }

    /// A band for each wavelength and, within that, each direction.
    pub fn magnitudes(&self, plane: &Plane) -> Vec<Plane> {
        let mut bands = Vec::new();
        for filters in self.filters.as_chunks::<{ DIRECTIONS / 2 + 1 }>().0 {
            let parts: Vec<Plane> = filters.iter().map(|filter| filter.apply(plane)).collect();
            bands.extend((0..DIRECTIONS).map(|at| match parts.get(at) {
                Some(parts) => self.combine(parts, 1.0),
                None => self.combine(&parts[DIRECTIONS - at], -1.0),
            }));
        }
        bands
    }

    /// `|(cos + i sin)(cos + i sign sin)|`, from the four products in the quarters of `parts`.
    fn combine(&self, parts: &Plane, sign: f32) -> Plane {
        let (width, height) = self.shape;
        let (by_cosine, by_sine) = parts.as_slice().split_at(2 * width * height);
        let inputs = by_cosine.chunks_exact(2 * width).zip(by_sine.chunks_exact(2 * width));
        let mut band = Plane::zeros(width, height);
        vectorised(
            #[inline(always)]
            || {
                for (out, (cosine, sine)) in band.as_mut_slice().chunks_exact_mut(width).zip(inputs)
                {
                    let ((cc, sc), (cs, ss)) = (cosine.split_at(width), sine.split_at(width));
                    for (out, ((cc, ss), (sc, cs))) in
                        out.iter_mut().zip(cc.iter().zip(ss).zip(sc.iter().zip(cs)))
                    {
                        *out = ((cc - sign * ss).powi(2) + (sc + sign * cs).powi(2)).sqrt();
                    }
                }
            },
        );
        band
    }
}
