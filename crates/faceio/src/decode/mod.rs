//! From the bytes of an image file to upright pixels.

mod claim;
mod tiff;

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use self::claim::{check_claim, cut_short, size_of};
use crate::{Cause, Size};

pub(crate) fn upright(bytes: &[u8]) -> Result<(Size, DynamicImage), Cause> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let format = reader.format();
    let unusual = match format {
        Some(ImageFormat::Tiff) => tiff::unusual(bytes)?,
        Some(ImageFormat::Jpeg) if !is_whole_jpeg(bytes) => return Err(cut_short()),
        _ => None,
    };
    let (mut image, orientation) = match unusual {
        Some(decoded) => decoded,
        None => {
            let mut decoder = reader.into_decoder()?;
            check_claim(decoder.dimensions(), format, bytes)?;
            // `into_decoder` leaves the output's own size out of the limits.
            Limits::default().reserve(decoder.total_bytes())?;
            let orientation = decoder.orientation()?;
            (DynamicImage::from_decoder(decoder)?, orientation)
        }
    };
    image.apply_orientation(orientation);
    Ok((size_of((image.width(), image.height()))?, image))
}

/// Whether the end marker follows the first scan. The decoder would fill a missing part with grey.
fn is_whole_jpeg(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match *bytes {
            [0xff, 0xda, ..] => return memchr::memmem::find(bytes, &[0xff, 0xd9]).is_some(),
            // Whole segments are skipped, since a thumbnail in one has markers of its own.
            [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ref rest @ ..] => rest,
            [] => return false,
        };
    }
}
