use image::DynamicImage;
use image::metadata::Orientation;

use super::grey::Samples;

/// An image as its file holds it.
pub(super) struct Picture {
    pub image: DynamicImage,
    pub samples: Samples,
    pub orientation: Option<Orientation>,
}
