use std::ops::Range;

use faceio::{Image, Size};

use crate::filter::{Plane, Separable, plane, working_size};
use crate::gabor::{DIRECTIONS, Gabor, STEP};

const PIXELS: usize = 48 * 48;
/// The side of a cell, in pixels.
const CELL: usize = 4;
const WAVELENGTHS: [f64; 4] = [3.0, 4.5, 7.0, 11.0];
/// Slower changes of brightness are taken for lighting.
const LIGHTING: f64 = 5.0;
/// Added before the root, as a share of the mean grey, so that noise in shadows is not amplified.
const DARK: f32 = 0.02;
/// The blur that pools magnitudes into a cell, in their own samples.
const POOLING: f64 = 0.8;
/// A cell is divided by its length plus this share of the mean length, so flat cells stay weak.
const FLAT: f32 = 0.15;
/// The strips overlap. Their bounds are in twelfths of the height.
const STRIPS: [Range<usize>; 4] = [0..4, 2..7, 5..10, 8..12];
/// How far a half reaches from its edge, in twelfths of the width.
const REACH: usize = 7;

/// Describes what lies where in an aligned image, largely free of its lighting.
///
/// The steps: a fourth root and a high-pass filter, after Tan and Triggs (2010); Gabor magnitudes;
/// pooling into cells; a root; and each cell at about unit norm. The cells are then dealt into
/// horizontal strips, each with a left half and a mirrored right half, so that either half of a
/// face can be matched with either half of another.
#[derive(Debug, Clone)]
pub struct Layout {
    size: Size,
    lighting: Separable,
    gabor: Gabor,
    pooling: Separable,
    /// For each strip, what its left half holds.
    strips: Vec<Vec<Entry>>,
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    scale: usize,
    direction: usize,
    row: usize,
    column: usize,
}

impl Layout {
    /// For images of about these proportions.
    pub fn new(size: Size) -> Self {
        let size = working_size(size, PIXELS, CELL);
        let shape = (size.width(), size.height());
        let gabor = Gabor::new(shape, &WAVELENGTHS);
        let twelfths = |share: usize, pixels: usize| (share * pixels / CELL + 6) / 12;
        let strip = |rows: Range<usize>| {
            let rows = twelfths(rows.start, size.height())..twelfths(rows.end, size.height());
            entries(rows, twelfths(REACH, size.width()))
        };
        Self {
            size,
            lighting: Separable::blur(shape, LIGHTING, 1),
            pooling: Separable::blur(gabor.shape, POOLING, CELL / STEP),
            gabor,
            strips: STRIPS.map(strip).into(),
        }
    }

    /// The size at which it filters.
    pub fn size(&self) -> Size {
        self.size
    }

    /// For each strip, the features in one half.
    pub fn half_lengths(&self) -> Vec<usize> {
        self.strips.iter().map(Vec::len).collect()
    }

    /// The number of features.
    pub fn feature_count(&self) -> usize {
        2 * self.half_lengths().iter().sum::<usize>()
    }

    /// The features of an image of any size: strip after strip, the left half and then the right.
    pub fn describe(&self, image: &Image) -> Vec<f32> {
        let magnitudes = self.gabor.magnitudes(&self.without_lighting(image));
        let mut bands: Vec<Plane> =
            magnitudes.iter().map(|band| self.pooling.apply(band)).collect();
        normalise_cells(&mut bands);

        let last_column = self.size.width() / CELL - 1;
        let value = |&Entry { scale, direction, row, column }: &Entry| {
            bands[scale * DIRECTIONS + direction][(column, row)]
        };
        let mirrored = |entry: &Entry| Entry {
            direction: (DIRECTIONS - entry.direction) % DIRECTIONS,
            column: last_column - entry.column,
            ..*entry
        };
        let mut features = Vec::with_capacity(self.feature_count());
        for strip in &self.strips {
            features.extend(strip.iter().map(value));
            features.extend(strip.iter().map(|entry| value(&mirrored(entry))));
        }
        features
    }

    fn without_lighting(&self, image: &Image) -> Plane {
        let mut grey = plane(image, self.size);
        let dark = DARK * grey.mean();
        grey.as_mut_slice()
            .iter_mut()
            .for_each(|pixel| *pixel = (*pixel + dark).max(0.0).sqrt().sqrt());
        &grey - self.lighting.apply(&grey)
    }
}

/// Long waves differ little from cell to cell, so only the cells of one colour of a chessboard
/// keep them.
fn entries(rows: Range<usize>, columns: usize) -> Vec<Entry> {
    let cells = rows.flat_map(|row| (0..columns).map(move |column| (row, column)));
    let bands = |(row, column): (usize, usize)| {
        let scales = (0..WAVELENGTHS.len())
            .filter(move |scale| *scale < 2 || (row + column + scale) % 2 == 0);
        scales.flat_map(move |scale| {
            (0..DIRECTIONS).map(move |direction| Entry { scale, direction, row, column })
        })
    };
    cells.flat_map(bands).collect()
}

fn normalise_cells(bands: &mut [Plane]) {
    let mut squares = vec![0.0; bands[0].len()];
    for band in bands.iter_mut() {
        for (value, square) in band.as_mut_slice().iter_mut().zip(&mut squares) {
            // The power 5/8, by roots, which vectorise.
            *value = (*value * value.sqrt().sqrt()).sqrt();
            *square += *value * *value;
        }
    }
    let lengths: Vec<f32> = squares.into_iter().map(f32::sqrt).collect();
    // The constant keeps a blank image's rounding errors from being scaled up.
    let floor = FLAT * lengths.iter().sum::<f32>() / lengths.len() as f32 + 1e-3;
    for band in bands {
        band.as_mut_slice()
            .iter_mut()
            .zip(&lengths)
            .for_each(|(value, length)| *value /= length + floor);
    }
}
