use std::fmt;
use std::str::FromStr;

/// The height and width of an image, each at least 1. It is written `HxW`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    height: usize,
    width: usize,
}

impl Size {
    /// The most pixels in one image.
    pub const MAX_PIXELS: usize = 1 << 27;

    /// The size, unless a side is 0 or there are more than [`MAX_PIXELS`](Self::MAX_PIXELS).
    pub const fn new(height: usize, width: usize) -> Option<Self> {
        match height.checked_mul(width) {
            Some(1..=Self::MAX_PIXELS) => Some(Self { height, width }),
            _ => None,
        }
    }

    /// The rows of pixels.
    pub fn height(self) -> usize {
        self.height
    }

    /// The pixels in a row.
    pub fn width(self) -> usize {
        self.width
    }

    /// Height times width.
    pub fn pixels(self) -> usize {
        self.height * self.width
    }

    /// The size of the same proportions that has about this many pixels.
    pub fn scaled_to(self, pixels: usize) -> Self {
        let pixels = pixels.clamp(1, Self::MAX_PIXELS / 4);
        let factor = (pixels as f64 / self.pixels() as f64).sqrt();
        let scale = |side: usize| ((side as f64 * factor).round() as usize).clamp(1, pixels);
        Self { height: scale(self.height), width: scale(self.width) }
    }

    /// This size, scaled down if it has more than `pixels`.
    pub fn at_most(self, pixels: usize) -> Self {
        if self.pixels() > pixels { self.scaled_to(pixels) } else { self }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.height, self.width)
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |side: &str| side.trim().parse().ok();
        text.split_once(['x', 'X', '×'])
            .and_then(|(height, width)| Self::new(side(height)?, side(width)?))
            .ok_or("give a height and a width in pixels, such as 56x46")
    }
}
