//! From a decoder's samples to one grey for each pixel.

use image::DynamicImage;

use crate::Cause;
use crate::error::FileCause;
use crate::range::Range;

/// What a file says of its samples.
#[derive(Clone, Copy)]
pub(super) enum Samples {
    /// White is this in the file, and the decoder has stretched it to the top of its own type.
    UpTo(u16),
    /// They have 16 bits, of which they may use only the lower ones.
    Counts,
    /// They are signed, wider or not whole, and their type holds at most this.
    Numbers(f64),
}

/// The units of an image's greys.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Units {
    /// Shares of white, which is this in the file.
    Shares(u16),
    /// The counts of a 16-bit file, with the range that they suggest.
    Counts(Range),
    /// The file's own numbers, with the range that they suggest.
    Numbers(Range),
}

impl Units {
    /// Brings an image's greys to between 0 and 1, judging by that image alone.
    pub fn normalise(self, greys: &mut [f32]) {
        if let Self::Counts(range) | Self::Numbers(range) = self {
            range.normalise(greys);
        }
    }
}

pub(super) fn greys(image: DynamicImage, samples: Samples) -> Result<(Vec<f32>, Units), Cause> {
    let units = |counts: &[u16]| match samples {
        Samples::UpTo(white) => (Units::Shares(white), u16::MAX),
        _ => (Units::Counts(Range::of_counts(counts)), 1),
    };
    Ok(match (image, samples) {
        (image, Samples::Numbers(most)) => {
            let colours = image.into_rgb32f();
            if !colours.iter().all(|value| value.is_finite()) {
                let problem = "has pixels that are not finite numbers";
                return Err(FileCause::Unsupported(problem.into()).into());
            }
            let range = Range::of_numbers(colours.iter().map(|&value| value.into()));
            (lumas(&colours, 1), Units::Numbers(Range { white: range.white.min(most), ..range }))
        }
        (DynamicImage::ImageLuma8(greys), _) => (shares(&greys, 255), Units::Shares(255)),
        (DynamicImage::ImageRgb8(colours), _) => (lumas(&colours, 255), Units::Shares(255)),
        (DynamicImage::ImageLuma16(greys), _) => {
            let (units, unit) = units(&greys);
            (shares(&greys, unit), units)
        }
        (other, _) => {
            let colours = other.into_rgb16();
            let (units, unit) = units(&colours);
            (lumas(&colours, unit), units)
        }
    })
}

fn shares<T: Copy + Into<f32>>(greys: &[T], unit: u16) -> Vec<f32> {
    greys.iter().map(|&grey| grey.into() / f32::from(unit)).collect()
}

fn lumas<T: Copy + Into<f64>>(colours: &[T], unit: u16) -> Vec<f32> {
    colours.as_chunks().0.iter().map(|colour| luma(colour.map(T::into), unit.into())).collect()
}

/// The grey of Rec. 601, as a share of `white`.
pub(crate) fn luma([red, green, blue]: [f64; 3], white: f64) -> f32 {
    ((299.0 * red + 587.0 * green + 114.0 * blue) / (1000.0 * white)) as f32
}
