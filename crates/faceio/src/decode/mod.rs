//! From an image file to upright greys.

mod claim;
mod directory;
mod grey;
mod jpeg;
mod picture;
mod tiff;

use std::io::Cursor;
use std::path::Path;

use image::codecs::pnm::PnmDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};
use matrix_files::catch_panic;

use self::claim::{check_claim, size_of};
use self::grey::{Samples, greys};
pub(crate) use self::grey::{Units, luma};
use self::picture::Picture;
use crate::error::{At, FileCause};
use crate::{Cause, Error, Size};

/// The size of the image in a file, its greys row by row, and their units.
pub(crate) fn read(path: &Path) -> Result<(Size, Vec<f32>, Units), Error> {
    let bytes = std::fs::read(path).at(path)?;
    catch_panic(|| upright(&bytes)).at(path)
}

fn upright(bytes: &[u8]) -> Result<(Size, Vec<f32>, Units), Cause> {
    let Picture { mut image, samples, orientation } = match bytes {
        // 43 marks a BigTIFF file.
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::decode(bytes)?,
        [0xff, 0xd8, 0xff, ..] => jpeg::decode(bytes)?,
        _ => decode_other(bytes)?,
    };
    orientation.into_iter().for_each(|orientation| image.apply_orientation(orientation));
    let size = size_of((image.width(), image.height()))?;
    let (greys, units) = greys(image, samples)?;
    Ok((size, greys, units))
}

fn decode_other(bytes: &[u8]) -> Result<Picture, Cause> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let format = reader.format();
    let mut decoder = reader.into_decoder()?;
    check_claim(decoder.dimensions(), format, bytes)?;
    // `into_decoder` leaves the output's own size out of the limits.
    Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.exif_metadata()?.and_then(|exif| directory::orientation(&exif));
    let kind = decoder.color_type();
    let depth = kind.bytes_per_pixel() / kind.channel_count();
    // The decoder takes a PAM file of no stated type for one of 8 bits, whatever its maximum.
    let may_be_deep = format == Some(ImageFormat::Pnm) && (depth > 1 || bytes.starts_with(b"P7"));
    let header = may_be_deep.then(|| PnmDecoder::new(bytes)).transpose()?;
    let samples = match (depth, header.map(|file| file.header().maximal_sample())) {
        (1, Some(256..)) => {
            let problem = "is a 16-bit PAM file without a TUPLTYPE: save it as PNG or PGM";
            return Err(FileCause::Unsupported(problem.into()).into());
        }
        (1, _) => Samples::UpTo(255),
        // Most programs give 65,535 as the maximum of any 16-bit file.
        (_, Some(white @ ..65535)) => Samples::UpTo(white as u16),
        _ => Samples::Counts,
    };
    Ok(Picture { image: DynamicImage::from_decoder(decoder)?, samples, orientation })
}
