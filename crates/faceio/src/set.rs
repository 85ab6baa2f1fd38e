use lowrank_core::memory::zeros;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::{Cause, Image, Labels, Size, resize};

/// What an experiment does with a sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// A method fits it.
    Train,
    /// Probes are matched against it.
    Gallery,
    /// It is to be recognised.
    Probe,
}

impl Role {
    /// The role that a word in lower case stands for, in a manifest or as a folder's name.
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "train" | "training" => Some(Self::Train),
            "gallery" => Some(Self::Gallery),
            "probe" | "probes" | "query" | "test" | "testing" => Some(Self::Probe),
            _ => None,
        }
    }
}

/// What is known of one image.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sample {
    /// Where it came from: a path, or a position in a file.
    pub name: String,
    /// The subject or the kind of thing that it shows.
    pub class: String,
    /// Its pose or camera.
    pub view: Option<String>,
    /// Its lighting, if a manifest gave one.
    pub light: Option<String>,
    /// Its part in the experiment, if a manifest or a folder such as `train` gave one.
    pub role: Option<Role>,
    /// Its size in its file.
    pub original_size: Option<Size>,
}

/// Labelled grey images of one size.
#[derive(Debug, Clone, PartialEq)]
pub struct ImageSet {
    size: Size,
    pixels: DMatrix<f32>,
    samples: Vec<Sample>,
}

impl ImageSet {
    /// `pixels` holds one image after another, each row by row.
    pub fn new(size: Size, pixels: Vec<f32>, samples: Vec<Sample>) -> Result<Self, Cause> {
        if size.pixels().checked_mul(samples.len()) != Some(pixels.len()) {
            return Err(Cause::PixelCount { pixels: pixels.len(), samples: samples.len(), size });
        }
        Ok(Self { size, pixels: DMatrix::from_vec(size.pixels(), samples.len(), pixels), samples })
    }

    /// Gathers images, and brings each to `size`.
    pub fn from_images(size: Size, images: impl IntoIterator<Item = (Image, Sample)>) -> Self {
        let (mut pixels, mut samples) = (Vec::new(), Vec::new());
        for (image, sample) in images {
            pixels.extend_from_slice(image.resized(size).pixels());
            samples.push(sample);
        }
        Self { size, pixels: DMatrix::from_vec(size.pixels(), samples.len(), pixels), samples }
    }

    /// The number of images.
    pub fn len(&self) -> usize {
        self.samples.len()
    }

    /// Whether there are no images.
    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// The size of each image.
    pub fn size(&self) -> Size {
        self.size
    }

    /// An image in each column.
    pub fn pixels(&self) -> &DMatrix<f32> {
        &self.pixels
    }

    /// Each image's pixels, to change in place.
    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.pixels.as_mut_slice().chunks_exact_mut(self.size.pixels())
    }

    /// A copy of one image, if there are that many.
    pub fn image(&self, index: usize) -> Option<Image> {
        let pixels = self.pixels.as_slice().chunks_exact(self.size.pixels()).nth(index)?;
        Image::from_pixels(self.size, pixels.to_vec())
    }

    /// What is known of each image.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Each image's class.
    pub fn classes(&self) -> Labels {
        self.samples.iter().map(|sample| sample.class.as_str()).collect()
    }

    /// Each image's view. Images without one share a view whose name is empty.
    pub fn views(&self) -> Labels {
        self.samples.iter().map(|sample| sample.view.as_deref().unwrap_or_default()).collect()
    }

    /// The images at these positions, in this order. Positions past the end are left out.
    pub fn select(&self, positions: &[usize]) -> Self {
        let positions: Vec<usize> =
            positions.iter().copied().filter(|&at| at < self.len()).collect();
        let (length, all) = (self.size.pixels(), self.pixels.as_slice());
        let mut pixels = zeros(length, positions.len());
        for (out, &at) in pixels.as_mut_slice().chunks_exact_mut(length).zip(&positions) {
            out.copy_from_slice(&all[at * length..][..length]);
        }
        Self {
            size: self.size,
            pixels,
            samples: positions.iter().map(|&at| self.samples[at].clone()).collect(),
        }
    }

    /// The images whose sample passes `keep`.
    pub fn filter(&self, keep: impl Fn(&Sample) -> bool) -> Self {
        self.select(&(0..self.len()).filter(|&at| keep(&self.samples[at])).collect::<Vec<_>>())
    }

    /// These images, followed by `other`'s at the same size.
    pub fn chain(&self, other: &Self) -> Self {
        let images = [self, other].into_iter().flat_map(|set| {
            (0..set.len()).filter_map(|at| set.image(at)).zip(set.samples.iter().cloned())
        });
        Self::from_images(self.size, images)
    }

    /// The same images at another size. See [`Image::resized`].
    pub fn resized(self, size: Size) -> Self {
        if size == self.size {
            return self;
        }
        let images = self.pixels.as_slice().par_chunks_exact(self.size.pixels());
        let mut pixels = zeros(size.pixels(), self.len());
        let pairs = pixels.as_mut_slice().par_chunks_exact_mut(size.pixels()).zip(images);
        pairs.for_each(|(out, image)| out.copy_from_slice(&resize::resize(image, self.size, size)));
        Self { size, pixels, ..self }
    }

    /// The same images with left and right exchanged.
    pub fn mirrored(&self) -> Self {
        let mut mirrored = self.clone();
        mirrored.pixels.as_mut_slice().chunks_exact_mut(self.size.width()).for_each(<[_]>::reverse);
        mirrored
    }
}
