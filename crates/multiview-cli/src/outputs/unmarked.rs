//! Version 0.1.0 did not mark its frames, so they are recognised by what they show.

use std::path::Path;

use faceio::{Image, png_software};

/// Each of the two parts was rounded to 8 bits.
const ROUNDING: f32 = 1.5 / 255.0;

/// Whether two unmarked files hold a background of this `frame`, and their difference.
pub(super) fn is_split_of(frame: &Path, background: &Path, foreground: &Path) -> bool {
    if [background, foreground].iter().any(|part| !part.is_file() || png_software(part).is_some()) {
        return false;
    }
    let [Ok(frame), Ok(background), Ok(foreground)] =
        [frame, background, foreground].map(Image::read)
    else {
        return false;
    };
    let adds_up = |((whole, &back), &fore): ((&f32, &f32), &f32)| {
        // A background beyond black or white was clipped, and lay further from the frame.
        let (excess, is_clipped) = (fore - (whole - back).abs(), back == 0.0 || back == 1.0);
        excess > -ROUNDING && (excess < ROUNDING || is_clipped)
    };
    [background.size(), foreground.size()] == [frame.size(); 2]
        && frame.pixels().iter().zip(background.pixels()).zip(foreground.pixels()).all(adds_up)
}
