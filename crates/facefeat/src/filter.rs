//! Separable filters as matrix products.
//!
//! At these sizes a dense product outruns a sliding window, and it takes in the reflection at the
//! border and the subsampling for nothing.

use faceio::{Image, Size};
use lowrank_linalg::{product, transposed};
use nalgebra::{DMatrix, DMatrixView};

/// An image with a column for each row of pixels, which is how its memory lies.
pub(crate) type Plane = DMatrix<f32>;

pub(crate) fn plane(image: &Image, size: Size) -> Plane {
    Plane::from_column_slice(size.width(), size.height(), image.clone().resized(size).pixels())
}

/// A size near these proportions and this many pixels, whose sides are multiples of `step`.
pub(crate) fn working_size(size: Size, pixels: usize, step: usize) -> Size {
    let stretch = (size.height() as f64 / size.width() as f64).clamp(0.25, 4.0).sqrt();
    let side =
        |stretch: f64| step * ((pixels as f64).sqrt() * stretch / step as f64).round() as usize;
    Size::new(side(stretch), side(stretch.recip())).unwrap_or(size)
}

/// Takes `length` pixels to `outputs` evenly spaced ones, through a Gaussian times `wave(offset)`.
pub(crate) fn taps(
    length: usize,
    outputs: usize,
    deviation: f64,
    wave: impl Fn(f64) -> f64,
) -> DMatrix<f32> {
    let mut taps = DMatrix::zeros(outputs, length);
    for output in 0..outputs {
        let centre = (output as f64 + 0.5) * length as f64 / outputs as f64 - 0.5;
        let reach = (centre - 3.0 * deviation).floor() as isize
            ..=(centre + 3.0 * deviation).ceil() as isize;
        let bell = |at: isize| (-((at as f64 - centre) / deviation).powi(2) / 2.0).exp();
        let total: f64 = reach.clone().map(bell).sum();
        for at in reach {
            let folded = at.rem_euclid(2 * length as isize) as usize;
            let reflected = folded.min(2 * length - 1 - folded);
            taps[(output, reflected)] += (bell(at) * wave(at as f64 - centre) / total) as f32;
        }
    }
    taps
}

/// A filter along the rows of pixels, and one down their columns.
#[derive(Debug, Clone)]
pub(crate) struct Separable {
    pub across: DMatrix<f32>,
    pub down: DMatrix<f32>,
}

impl Separable {
    /// A Gaussian blur of a plane of this `shape`, sampled at every `step`th pixel.
    pub fn blur((width, height): (usize, usize), deviation: f64, step: usize) -> Self {
        let side = |length| taps(length, length / step, deviation, |_| 1.0);
        Self { across: side(width), down: side(height) }
    }

    pub fn apply<'a>(&self, plane: impl Into<DMatrixView<'a, f32>>) -> Plane {
        let filtered = product(&self.across, plane.into())
            .and_then(|half| product(&half, transposed(&self.down)));
        filtered.expect("a filter is built for its plane's shape")
    }
}
