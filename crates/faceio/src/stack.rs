//! Finds the images and their labels among the arrays of a MAT or npz file.

use crate::array::{Array, Order, Values};
use crate::image::grey;
use crate::{Cause, ImageSet, ReadOptions, Sample, Size};

const LABEL_NAMES: [&str; 9] =
    ["gnd", "y", "label", "labels", "target", "targets", "subject", "subjects", "class"];
const VIEW_NAMES: [&str; 4] = ["view", "views", "pose", "poses"];

pub(crate) fn image_set(arrays: &[Array], options: &ReadOptions) -> Result<ImageSet, Cause> {
    let is_stack = |array: &Array| array.vector_length().is_none();
    let images = only(arrays, "images", options.images.as_deref(), is_stack, &[])?;
    let is_labels = |array: &Array| {
        array.vector_length().is_some_and(|length| length > 1 && images.shape.contains(&length))
            && !is_called(array, &VIEW_NAMES)
    };
    let classes =
        texts(only(arrays, "labels", options.labels.as_deref(), is_labels, &LABEL_NAMES)?)?;
    let views = arrays.iter().find(|array| {
        is_called(array, &VIEW_NAMES) && array.vector_length() == Some(classes.len())
    });
    let views = views.map(texts).transpose()?;

    let layout = Layout::of(images, classes.len(), options.shape)?;
    let pixels = layout.pixels(images, classes.len())?;
    let sample = |(index, class)| Sample {
        name: format!("{}[{index}]", images.name),
        class,
        view: views.as_ref().map(|views| String::clone(&views[index])),
        original_size: Some(layout.size),
        ..Sample::default()
    };
    ImageSet::new(layout.size, pixels, classes.into_iter().enumerate().map(sample).collect())
}

/// The one array that `fits`: the one asked for, the only one, or the only one of a usual name.
fn only<'a>(
    arrays: &'a [Array],
    wanted: &'static str,
    asked: Option<&str>,
    fits: impl Fn(&Array) -> bool,
    usual_names: &[&str],
) -> Result<&'a Array, Cause> {
    let mut candidates: Vec<&Array> = arrays.iter().filter(|array| fits(array)).collect();
    match asked {
        Some(name) => candidates.retain(|array| array.name == name),
        None if candidates.len() > 1 => candidates.retain(|array| is_called(array, usual_names)),
        None => {}
    }
    if let [array] = candidates[..] {
        return Ok(array);
    }
    let listed: Vec<String> = arrays.iter().map(Array::to_string).collect();
    let found = if listed.is_empty() { "no plain numeric array".into() } else { listed.join(", ") };
    Err(Cause::AmbiguousArrays { wanted, found })
}

fn is_called(array: &Array, names: &[&str]) -> bool {
    names.contains(&array.name.to_lowercase().as_str())
}

fn texts(array: &Array) -> Result<Vec<String>, Cause> {
    match &array.values {
        Values::Text(texts) => Ok(texts.clone()),
        Values::Numbers(_) => Ok(finite_numbers(array)?.iter().map(f64::to_string).collect()),
    }
}

fn finite_numbers(array: &Array) -> Result<&[f64], Cause> {
    match &array.values {
        Values::Numbers(numbers) if numbers.iter().all(|number| number.is_finite()) => Ok(numbers),
        _ => Err(Cause::Unsupported(format!("{array} holds entries that are not finite numbers"))),
    }
}

/// Where each pixel lies in an array: the distances between images, rows, columns and colours.
struct Layout {
    size: Size,
    image: usize,
    row: usize,
    column: usize,
    colour: usize,
}

impl Layout {
    fn of(array: &Array, count: usize, shape: Option<Size>) -> Result<Self, Cause> {
        let unsupported =
            || Cause::Unsupported(format!("{array} is not a stack of {count} images"));
        let mut axes: Vec<(usize, usize)> =
            array.shape.iter().copied().zip(array.strides()).collect();
        // MATLAB stacks images along the last axis, and NumPy along the first.
        let last_is_usual = array.convention == Order::ColumnMajor && axes.len() > 2;
        let ends = if last_is_usual { [axes.len() - 1, 0] } else { [0, axes.len() - 1] };
        let stacked = ends.into_iter().find(|&axis| axes[axis].0 == count);
        let (_, image) = axes.remove(stacked.ok_or_else(unsupported)?);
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
            [rows, columns, (3, colour)] | [(3, colour), rows, columns] => (rows, columns, colour),
            _ => return Err(unsupported()),
        };
        let size = Size::new(height, width).ok_or_else(unsupported)?;
        Ok(Self { size, image, row, column, colour })
    }

    /// An array does not say what white is, so that is the first of 1, 255 and 65,535 that no
    /// value exceeds. Any other range is stretched over 0 to 1.
    fn pixels(&self, array: &Array, count: usize) -> Result<Vec<f32>, Cause> {
        let values = finite_numbers(array)?;
        let black = values.iter().copied().fold(0.0, f64::min);
        let brightest = values.iter().copied().fold(black, f64::max);
        let usual = [1.0, 255.0, 65535.0].into_iter().find(|&white| brightest <= white);
        let white = usual.filter(|_| black == 0.0).unwrap_or(brightest.max(0.0)) - black;

        let mut pixels = Vec::with_capacity(count * self.size.pixels());
        for image in 0..count {
            for row in 0..self.size.height() {
                pixels.extend((0..self.size.width()).map(|column| {
                    let at = image * self.image + row * self.row + column * self.column;
                    grey([0, 1, 2].map(|colour| values[at + colour * self.colour] - black), white)
                }));
            }
        }
        Ok(pixels)
    }
}
