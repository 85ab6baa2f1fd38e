//! The kinds of TIFF file that `image` refuses or misreads.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb, RgbImage};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::{ByteOrder, Tag};

use super::claim::check_claim;
use crate::Cause;
use crate::error::FileCause;

const GREY: u16 = 1;
const PALETTE: u16 = 3;
const CMYK: u16 = 5;
const YCBCR: u16 = 6;
const SEPARATE_PLANES: u16 = 2;

impl From<tiff::TiffError> for Cause {
    fn from(error: tiff::TiffError) -> Self {
        FileCause::malformed("a TIFF file", error).into()
    }
}

/// Decodes a palette, grey with alpha, CMYK, and the YCbCr that scanners write. Refuses a stack of
/// images, of which all but the first would be lost. A thumbnail may follow the image.
pub(super) fn unusual(bytes: &[u8]) -> Result<Option<(DynamicImage, Orientation)>, Cause> {
    let mut decoder = Decoder::new(Cursor::new(bytes))?;
    let (width, height) = decoder.dimensions()?;
    check_claim((width, height), Some(ImageFormat::Tiff), bytes)?;
    let mut tag = |tag| decoder.find_tag_unsigned::<u16>(tag);
    let kind = (tag(Tag::PhotometricInterpretation)?, tag(Tag::SamplesPerPixel)?);
    let orientation = tag(Tag::Orientation)?.and_then(|code| Orientation::from_exif(code as u8));
    let image = match kind {
        (Some(PALETTE), _) => {
            let map = decoder.get_tag_u16_vec(Tag::ColorMap)?;
            let indices = channels(&as_grey(bytes)?)?;
            // The map holds all the reds, then the greens and the blues. The high bytes count.
            let colour = |[index]: [u16; 1]| map.iter().skip(usize::from(index >> 8)).step_by(256);
            let colours = indices.into_iter().flat_map(colour).map(|level| (level >> 8) as u8);
            let image = RgbImage::from_vec(width, height, colours.collect());
            image.filter(|_| map.len() == 3 * 256).map(DynamicImage::from)
        }
        // The Y of YCbCr is the grey of Rec. 601.
        (Some(GREY), Some(2)) | (Some(YCBCR), Some(3)) => {
            let levels = channels::<1>(bytes)?.into_flattened();
            ImageBuffer::<Luma<u16>, _>::from_vec(width, height, levels).map(DynamicImage::from)
        }
        // `image` would come out a level too dark.
        (Some(CMYK), Some(4)) => {
            let light = |ink: u16, black: u16| (u32::from(!ink) * u32::from(!black) / 65535) as u16;
            let colours = channels(bytes)?
                .into_iter()
                .flat_map(|[c, m, y, k]| [c, m, y].map(|ink| light(ink, k)));
            ImageBuffer::<Rgb<u16>, _>::from_vec(width, height, colours.collect())
                .map(DynamicImage::from)
        }
        _ => None,
    };
    if decoder.more_images()
        && decoder.next_image().is_ok()
        && decoder.dimensions()? == (width, height)
    {
        return Err(FileCause::Unsupported(
            "holds several pages: save each as a file of its own".into(),
        )
        .into());
    }
    Ok(image.map(|image| (image, orientation.unwrap_or(Orientation::NoTransforms))))
}

/// The first `N` channels of each pixel, in 16 bits. Samples of other than 8 or 16 give none.
fn channels<const N: usize>(bytes: &[u8]) -> Result<Vec<[u16; N]>, Cause> {
    let mut decoder = Decoder::new(Cursor::new(bytes))?;
    // Of separate planes, only the first is read.
    let count = match decoder.find_tag_unsigned(Tag::PlanarConfiguration)? {
        Some(SEPARATE_PLANES) => 1,
        _ => decoder.find_tag_unsigned::<usize>(Tag::SamplesPerPixel)?.unwrap_or(1).max(1),
    };
    let samples = match (decoder.colortype()?.bit_depth(), decoder.read_image()?) {
        (8, DecodingResult::U8(all)) => {
            all.into_iter().map(|level| u16::from(level) * 257).collect()
        }
        (16, DecodingResult::U16(all)) => all,
        _ => Vec::new(),
    };
    Ok(samples.chunks_exact(count).filter_map(|pixel| pixel.first_chunk().copied()).collect())
}

/// The decoder takes no palette, so this copy declares the indices to be grey levels.
fn as_grey(bytes: &[u8]) -> Result<Vec<u8>, Cause> {
    // An entry of the directory has a tag, a type, a count, and then its value.
    const ENTRY: u64 = 12;
    const VALUE: u64 = 8;
    let (mut decoder, mut copy) = (Decoder::new(Cursor::new(bytes))?, bytes.to_vec());
    let is_little = matches!(decoder.byte_order(), ByteOrder::LittleEndian);
    let stored = if is_little { u16::to_le_bytes } else { u16::to_be_bytes };
    decoder.goto_offset(4)?;
    let directory = u64::from(decoder.read_long()?);
    decoder.goto_offset_u64(directory)?;
    for entry in (0..decoder.read_short()?).map(|at| directory + 2 + ENTRY * u64::from(at)) {
        decoder.goto_offset_u64(entry)?;
        if decoder.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            decoder.goto_offset_u64(entry + VALUE)?;
            if decoder.read_short()? == PALETTE {
                copy[(entry + VALUE) as usize..][..2].copy_from_slice(&stored(GREY));
            }
        }
    }
    Ok(copy)
}
