//! Finds the images and their labels among the arrays of a MAT or NumPy file.

mod layout;
mod parts;

use matrix_files::array::Array;

use self::layout::Layout;
use self::parts::{finite_numbers, parts};
use crate::error::FileCause;
use crate::range::Range;
use crate::{Cause, ImageSet, ReadOptions, Sample};

pub(crate) fn image_set(arrays: &[Array], options: &ReadOptions) -> Result<ImageSet, Cause> {
    let parts = parts(arrays, options)?;
    let layouts =
        parts.iter().map(|part| Layout::of(part.array, part.classes.len(), options.shape));
    let layouts = layouts.collect::<Result<Vec<_>, _>>()?;
    let size = layouts[0].size;
    if let Some(other) = layouts.iter().position(|layout| layout.size != size) {
        let (first, other) = (parts[0].array, parts[other].array);
        return Err(FileCause::Unsupported(format!(
            "{first} and {other} hold images of different sizes"
        ))
        .into());
    }
    let values =
        parts.iter().map(|part| finite_numbers(part.array)).collect::<Result<Vec<_>, _>>()?;
    let range = Range::of_numbers(values.iter().copied().flatten().copied());
    let count = size.pixels() * parts.iter().map(|part| part.classes.len()).sum::<usize>();
    free_memory::check(count * size_of::<f32>())?;
    let (mut pixels, mut samples) = (Vec::with_capacity(count), Vec::new());
    for ((part, layout), values) in parts.into_iter().zip(layouts).zip(values) {
        layout.append_pixels(values, part.classes.len(), range, &mut pixels);
        for (index, (class, view)) in part.classes.into_iter().zip(part.views).enumerate() {
            let name = format!("{}[{index}]", part.array.name);
            samples.push(Sample {
                name,
                class,
                view,
                original_size: Some(size),
                ..Sample::default()
            });
        }
    }
    ImageSet::new(size, pixels, samples)
}
