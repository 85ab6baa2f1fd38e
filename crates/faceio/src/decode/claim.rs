//! What an image file may claim before anything is allocated for it.

use image::ImageFormat;

use crate::error::FileCause;
use crate::{Cause, Size};

/// The decoded channels, a converted copy and the grey result are held at once.
const BYTES_PER_PIXEL: usize = 12;

pub(super) fn cut_short() -> Cause {
    FileCause::malformed("an image", "it is cut short").into()
}

/// Refuses more pixels than the limit or the memory allows, or than the format could pack into
/// these `bytes`.
pub(super) fn check_claim(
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
    let pixels = size_of(claimed)?.pixels();
    if pixels / most_per_byte > bytes.len() {
        return Err(cut_short());
    }
    Ok(free_memory::check(pixels * BYTES_PER_PIXEL)?)
}

pub(super) fn size_of((width, height): (u32, u32)) -> Result<Size, FileCause> {
    Size::new(height as usize, width as usize).ok_or(if width == 0 || height == 0 {
        FileCause::malformed("an image", "it has no pixels")
    } else {
        FileCause::OverLimit(Size::MAX_PIXELS, "pixels")
    })
}
