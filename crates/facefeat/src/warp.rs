use faceio::Image;

/// A small change of viewpoint. Distances are in half widths or half heights of the image.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Warp {
    /// Whether left and right change places.
    pub mirror: bool,
    /// How much more of the scene is shown: below 0 it is enlarged.
    pub zoom: f32,
    /// How far the middle moves sideways while the edges stay, as when a head turns.
    pub turn: f32,
}

impl Warp {
    /// Changes nothing.
    pub const NONE: Self = Self { mirror: false, zoom: 0.0, turn: 0.0 };
    /// Only exchanges left and right.
    pub const MIRROR: Self = Self { mirror: true, ..Self::NONE };

    /// The warped image, by linear interpolation. The border continues outwards.
    pub fn apply(&self, image: &Image) -> Image {
        if *self == Self::NONE {
            return image.clone();
        }
        let (size, pixels) = (image.size(), image.pixels());
        let (height, width) = (size.height(), size.width());
        let centred = |at: usize, side: usize| (2 * at + 1) as f32 / side as f32 - 1.0;
        let between = |at: usize, shift: f32, side: usize| {
            let position = (at as f32 + shift * side as f32 / 2.0).clamp(0.0, (side - 1) as f32);
            let before = position as u32;
            (before as usize, (before as usize + 1).min(side - 1), position - before as f32)
        };
        let across: Vec<f32> = (0..width).map(|column| centred(column, width)).collect();
        let down = (0..height).map(|row| (row, centred(row, height)));
        let down: Vec<_> = down.map(|(row, v)| (v, between(row, self.zoom * v, height))).collect();
        Image::from_fn(size, |row, column| {
            let column = if self.mirror { width - 1 - column } else { column };
            let (u, (v, (top, bottom, y))) = (across[column], down[row]);
            let bulge = (1.0 - u * u) * (1.0 - v * v / 2.0);
            let (left, right, x) = between(column, self.zoom * u + self.turn * bulge, width);

            let line = |row: usize| {
                pixels[row * width + left] * (1.0 - x) + pixels[row * width + right] * x
            };
            line(top) * (1.0 - y) + line(bottom) * y
        })
    }
}
