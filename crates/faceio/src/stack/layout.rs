use matrix_files::array::{Array, Order};

use crate::decode::luma;
use crate::error::FileCause;
use crate::range::Range;
use crate::{Cause, Size};

/// Where each pixel lies in an array: the distances between images, rows, columns and colours.
pub(super) struct Layout {
    pub size: Size,
    image: usize,
    row: usize,
    column: usize,
    colour: usize,
}

impl Layout {
    pub fn of(array: &Array, count: usize, shape: Option<Size>) -> Result<Self, Cause> {
        let unsupported = || {
            Cause::from(FileCause::Unsupported(format!("{array} is not a stack of {count} images")))
        };
        let mut axes: Vec<(usize, usize)> =
            array.shape.iter().copied().zip(array.strides()).collect();
        // MATLAB stacks images along the last axis, and NumPy along the first.
        let last_is_usual = array.convention == Order::ColumnMajor && axes.len() > 2;
        let ends = if last_is_usual { [axes.len() - 1, 0] } else { [0, axes.len() - 1] };
        let image = match ends.into_iter().find(|&axis| axes[axis].0 == count) {
            Some(stacked) => axes.remove(stacked).1,
            None if count == 1 => 0,
            None => return Err(unsupported()),
        };
        axes.retain(|&(length, _)| length != 1);

        let ((height, row), (width, column), colour) = match axes[..] {
            [(pixels, step)] => {
                let size = shape.or(Size::new(pixels.isqrt(), pixels.isqrt()));
                let size = size.filter(|size| size.pixels() == pixels);
                let size = size.ok_or(Cause::UnknownShape(pixels))?;
                let (height, width) = (size.height(), size.width());
                match array.convention {
                    Order::RowMajor => ((height, step * width), (width, step), 0),
                    Order::ColumnMajor => ((height, step), (width, step * height), 0),
                }
            }
            [rows, columns] => (rows, columns, 0),
            // A fourth channel is alpha.
            [rows, columns, (3 | 4, colour)] | [(3, colour), rows, columns] => {
                (rows, columns, colour)
            }
            _ => return Err(unsupported()),
        };
        let size = Size::new(height, width).ok_or_else(unsupported)?;
        if let Some(asked) = shape.filter(|&asked| asked != size) {
            return Err(Cause::OtherShape { found: size, asked });
        }
        Ok(Self { size, image, row, column, colour })
    }

    pub fn append_pixels(&self, values: &[f64], count: usize, range: Range, pixels: &mut Vec<f32>) {
        let (black, span) = (range.black, range.span());
        for image in 0..count {
            for row in 0..self.size.height() {
                pixels.extend((0..self.size.width()).map(|column| {
                    let at = image * self.image + row * self.row + column * self.column;
                    luma([0, 1, 2].map(|colour| values[at + colour * self.colour] - black), span)
                }));
            }
        }
    }
}
