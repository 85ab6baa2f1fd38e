//! What a method asks of a training set and of the machine.

use std::ops::RangeInclusive;

use faceio::{ImageSet, Size};

use crate::Error;
use crate::settings::Settings;

/// The images whose features are computed at once.
pub(super) const BATCH: usize = 2048;
/// The most images that take part in a calibration. The threshold allows for a larger gallery.
pub(super) const CALIBRATION_IMAGES: usize = 20_000;

/// What a method takes a sample for. This decides what it does with [`Vectors`](crate::Vectors).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reads {
    /// A picture, which it mirrors or filters. It refuses feature vectors.
    Pixels,
    /// Any list of values. It gets an object's views as one long vector.
    Values,
    /// The same, in views that it relates. It gets each of an object's views as a sample.
    Views,
}

/// What a method asks of the training set.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Needs {
    /// How many views it takes.
    pub views: RangeInclusive<usize>,
    /// What it takes a sample for.
    pub reads: Reads,
    /// Whether some class must have two images or more.
    pub repeats: bool,
    /// Whether it reads [`Context::dims`](crate::Context::dims).
    pub takes_dims: bool,
    /// The most images that its gallery may have.
    pub largest_gallery: usize,
    /// How its memory grows with the set.
    pub memory: Memory,
    /// What a caller may set. The method reads the values with [`tune`](crate::Context::tune).
    pub settings: Settings,
}

impl Needs {
    /// Any labelled images will do.
    pub const NOTHING: Self = Self {
        views: 1..=usize::MAX,
        reads: Reads::Values,
        repeats: false,
        takes_dims: true,
        largest_gallery: usize::MAX,
        memory: Memory::PCA,
        settings: Settings::NONE,
    };
    /// It takes two views or more.
    pub const SEVERAL_VIEWS: Self =
        Self { views: 2..=usize::MAX, reads: Reads::Views, ..Self::NOTHING };
}

/// About what a fit of `n` images of `p` pixels holds at its peak, in matrices of `f64`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Memory {
    /// How many matrices of `p` by `n`.
    pub copies: usize,
    /// How many squares of the smaller of `p` and `n`.
    pub squares: usize,
    /// How many matrices of `n` by `n`.
    pub pairs: usize,
    /// How many further entries for each of the `n` images.
    pub per_image: usize,
    /// The most that `n` can be, for a method that learns from a sample of a large set.
    pub most_images: usize,
    /// How many features, in `f32`, the gallery keeps of an image. `None` if it keeps the pixels.
    pub features: Option<usize>,
}

impl Memory {
    /// What principal component analysis takes.
    pub const PCA: Self = Self {
        copies: 2,
        squares: 3,
        pairs: 0,
        per_image: 0,
        most_images: usize::MAX,
        features: Some(200),
    };

    /// The estimate for this work.
    pub fn bytes(&self, work: &Workload) -> usize {
        // In floating point, no size can overflow.
        let [copies, squares, pairs, per_image, p] =
            [self.copies, self.squares, self.pairs, self.per_image, work.pixels]
                .map(|count| count as f64);
        let features = self.features.unwrap_or(work.pixels) as f64;
        let fit = |images: usize| {
            let n = images.min(self.most_images) as f64;
            8.0 * (copies * p * n + squares * p.min(n).powi(2) + pairs * n * n + per_image * n)
        };
        let gallery = |images: usize| 4.0 * features * images as f64;
        let enrolling =
            |images: usize| gallery(images) + 8.0 * (p + features) * images.min(BATCH) as f64;
        let mut peak = fit(work.train).max(enrolling(work.gallery));
        if work.calibrates {
            // It copies its images and half of them again, refits that half, and copies the gallery.
            let images = work.train.min(CALIBRATION_IMAGES);
            let refit = fit(images / 2).max(enrolling(images)).max(2.0 * gallery(images));
            peak = peak.max(gallery(work.gallery) + 6.0 * p * images as f64 + refit);
        }
        (peak as usize).saturating_add(work.other_bytes)
    }
}

/// The size of a fit, which is known before any image is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Workload {
    /// The number of training images.
    pub train: usize,
    /// The number of gallery images.
    pub gallery: usize,
    /// The pixels of an image.
    pub pixels: usize,
    /// Whether the recogniser is to be [calibrated](crate::Recogniser::calibrate).
    pub calibrates: bool,
    /// What the caller has yet to allocate beside the fit, such as the images themselves.
    pub other_bytes: usize,
}

impl Workload {
    /// A fit of as many images as these sets have, at this `size`.
    pub fn new(train: &ImageSet, gallery: Option<&ImageSet>, size: Size) -> Self {
        let gallery = gallery.unwrap_or(train).len();
        Self { train: train.len(), gallery, pixels: size.pixels(), ..Self::default() }
    }
}

pub(super) fn check_gallery(images: usize, most: usize) -> Result<(), Error> {
    if images > most { Err(Error::GalleryTooLarge { images, most }) } else { Ok(()) }
}
