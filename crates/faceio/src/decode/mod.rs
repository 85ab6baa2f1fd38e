//! From the bytes of an image file to upright pixels.

mod tiff;

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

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

fn cut_short() -> Cause {
    Cause::malformed("an image", "it is cut short")
}

/// Refuses more pixels than the limit allows, or than the format could pack into these `bytes`.
fn check_claim(
    claimed: (u32, u32),
    format: Option<ImageFormat>,
    bytes: &[u8],
) -> Result<(), Cause> {
    let most_per_byte = match format {
        Some(ImageFormat::Pnm) => 8,
        // Each block of 8x8 takes at least a bit.
        Some(ImageFormat::Jpeg) => 512,
        // A blank page as a fax comes nearest.
        _ => 1 << 16,
    };
    if size_of(claimed)?.pixels() / most_per_byte > bytes.len() { Err(cut_short()) } else { Ok(()) }
}

fn size_of((width, height): (u32, u32)) -> Result<Size, Cause> {
    Size::new(height as usize, width as usize).ok_or(if width == 0 || height == 0 {
        Cause::malformed("an image", "it has no pixels")
    } else {
        Cause::OverLimit(Size::MAX_PIXELS, "pixels")
    })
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
