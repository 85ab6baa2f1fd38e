//! JPEG files. `image` runs their decoder leniently, so that it paints over what is missing.

use image::{DynamicImage, GrayImage, ImageFormat, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::claim::{check_claim, cut_short};
use super::directory::orientation;
use super::grey::Samples;
use super::picture::Picture;
use crate::Cause;
use crate::error::FileCause;

pub(super) fn decode(bytes: &[u8]) -> Result<Picture, Cause> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    // Stray bytes among the headers do no harm, so only the pixels are read strictly.
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers().map_err(|error| fault("its headers cannot be read", error))?;
    let (width, height) =
        decoder.info().map_or((0, 0), |info| (info.width.into(), info.height.into()));
    check_claim((width, height), Some(ImageFormat::Jpeg), bytes)?;
    if decoder.info().is_some_and(|info| {
        info.sof.is_progressive() && begun_coefficients(bytes) < 64 * usize::from(info.components)
    }) {
        return Err(cut_short());
    }
    let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    let colours = if is_grey { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colours));
    let levels = decoder.decode().map_err(|error| fault("it is cut short or corrupt", error))?;
    let image = if is_grey {
        GrayImage::from_vec(width, height, levels).map(DynamicImage::from)
    } else {
        RgbImage::from_vec(width, height, levels).map(DynamicImage::from)
    };
    Ok(Picture {
        image: image.ok_or_else(cut_short)?,
        samples: Samples::UpTo(255),
        orientation: decoder.exif().and_then(|exif| orientation(exif)),
    })
}

/// How many coefficients of a block, over all components, the scans of a progressive file begin to
/// give. Even the strict decoder takes an early end marker for the end of a coarser picture.
fn begun_coefficients(mut bytes: &[u8]) -> usize {
    let mut count = 0;
    while let Some(at) = memchr::memchr(0xff, bytes) {
        bytes = match bytes[at + 1..] {
            [0xd9, ..] => break,
            // Whole segments are skipped, since a thumbnail in one has markers of its own.
            [marker @ (0xc0..=0xcf | 0xda..=0xfe), high, low, ..] => {
                let length = usize::from(u16::from_be_bytes([high, low]));
                let Some((segment, rest)) = bytes[at + 2..].split_at_checked(length) else { break };
                // The upper half of the last byte is 0 unless the scan refines an earlier one.
                if let (0xda, &[_, _, components, .., first, last, 0..0x10]) = (marker, segment) {
                    count += usize::from(components) * (first..=last).len();
                }
                rest
            }
            _ => &bytes[at + 1..],
        };
    }
    count
}

fn fault(problem: &str, error: DecodeErrors) -> FileCause {
    let detail = error.to_string();
    FileCause::malformed("a JPEG file", format!("{problem} ({})", detail.trim().trim_matches('"')))
}
