use std::path::Path;

use crate::{Error, Size, decode, resize};

/// A grey image. Its pixels run row by row, from 0 for black to 1 for white.
#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    size: Size,
    pixels: Vec<f32>,
}

impl Image {
    /// The image whose pixel at each row and column is `pixel(row, column)`.
    pub fn from_fn(size: Size, mut pixel: impl FnMut(usize, usize) -> f32) -> Self {
        let mut pixels = Vec::with_capacity(size.pixels());
        for row in 0..size.height() {
            pixels.extend((0..size.width()).map(|column| pixel(row, column)));
        }
        Self { size, pixels }
    }

    /// Wraps pixels that run row by row, if there are as many as `size` has.
    pub(crate) fn from_pixels(size: Size, pixels: Vec<f32>) -> Option<Self> {
        (pixels.len() == size.pixels()).then_some(Self { size, pixels })
    }

    /// Reads PGM, PPM, PNG, JPEG, BMP, TIFF or GIF, upright according to its EXIF orientation.
    /// Colour becomes grey by Rec. 601, as in MATLAB, OpenCV and Pillow. Alpha is ignored.
    ///
    /// A 16-bit file often holds a camera's counts of fewer bits, so its white is the least of 8, 10,
    /// 12, 14 and 16 bits that holds all its values.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (size, mut pixels, units) = decode::read(path)?;
        units.normalise(&mut pixels);
        Ok(Self { size, pixels })
    }

    /// Its height and width.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Its pixels, row by row.
    pub fn pixels(&self) -> &[f32] {
        &self.pixels
    }

    /// The same, to change in place.
    pub fn pixels_mut(&mut self) -> &mut [f32] {
        &mut self.pixels
    }

    /// Shrinks by averaging over areas, and enlarges by linear interpolation.
    pub fn resized(self, size: Size) -> Self {
        if size == self.size {
            return self;
        }
        Self { size, pixels: resize::resize(&self.pixels, self.size, size) }
    }

    /// The images in rows of `columns`, each in a cell of the first one's size, with white between.
    pub fn sheet(images: &[Self], columns: usize) -> Option<Self> {
        let (cell, columns) = (images.first()?.size, columns.clamp(1, images.len()));
        let (height, width) = (cell.height() + 1, cell.width() + 1);
        let size = Size::new(images.len().div_ceil(columns) * height - 1, columns * width - 1)?;
        Some(Self::from_fn(size, |row, column| {
            let (y, x) = (row % height, column % width);
            match images.get(row / height * columns + column / width) {
                Some(image) if y < image.size.height() && x < image.size.width() => {
                    image.pixels[y * image.size.width() + x]
                }
                _ => 1.0,
            }
        }))
    }
}
