//! Finds the images and their labels among the arrays of a MAT or NumPy file.

mod layout;

use matrix_files::Wanted;
use matrix_files::array::{Array, Values, choose};

use self::layout::Layout;
use crate::error::FileCause;
use crate::{Cause, ImageSet, ReadOptions, Sample};

const LABEL_NAMES: [&str; 11] = [
    "gnd", "gt", "y", "label", "labels", "target", "targets", "truth", "subject", "subjects",
    "class",
];
/// From here on, two whole numbers can become one `f64`.
const MOST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
const VIEW_NAMES: [&str; 4] = ["view", "views", "pose", "poses"];

/// Some images that lie in one array.
struct Part<'a> {
    array: &'a Array,
    classes: Vec<String>,
    views: Vec<Option<String>>,
}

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
    let range = layout::grey_range(values.iter().copied().flatten().copied());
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

/// One stack, or the members of a cell: each a view's stack, or each a single image.
fn parts<'a>(arrays: &'a [Array], options: &ReadOptions) -> Result<Vec<Part<'a>>, FileCause> {
    let is_stack = |array: &Array| array.has_numbers() && array.vector_length().is_none();
    let asked = options.images.as_deref();
    let mut stacks: Vec<&Array> = arrays
        .iter()
        .filter(|array| is_stack(array) && (asked.is_none() || array.cell() == asked))
        .collect();
    let cell = stacks.first().and_then(|first| first.cell());
    if cell.is_none() || stacks.iter().any(|stack| stack.cell() != cell) {
        stacks = vec![&arrays[choose(arrays, Wanted::Images, asked, is_stack, &[])?]];
    }

    let labels = |fits: &dyn Fn(&Array, usize) -> bool| {
        let is_labels = |array: &Array| {
            array.vector_length().is_some_and(|length| length > 1 && fits(array, length))
                && !array.is_called(&VIEW_NAMES)
        };
        texts(
            &arrays[choose(
                arrays,
                Wanted::Labels,
                options.labels.as_deref(),
                is_labels,
                &LABEL_NAMES,
            )?],
        )
    };
    let views = |count: usize| {
        let named = arrays
            .iter()
            .find(|array| array.is_called(&VIEW_NAMES) && array.vector_length() == Some(count));
        let named = named.map(texts).transpose()?;
        Ok::<_, FileCause>(
            named.map_or(vec![None; count], |names| names.into_iter().map(Some).collect()),
        )
    };
    if let Ok(classes) = labels(&|labels, length| length == stacks.len() && labels.cell().is_none())
    {
        let members = stacks.iter().zip(classes).zip(views(stacks.len())?);
        return Ok(members
            .map(|((array, class), view)| Part { array, classes: vec![class], views: vec![view] })
            .collect());
    }
    let part = |(place, &array): (usize, &&'a Array)| {
        // Where each view has its own labels, they are in a cell too.
        let own = |labels: &Array| {
            labels.cell().is_none() || labels.name.ends_with(&format!("{{{place}}}"))
        };
        let classes = labels(&|labels, length| {
            array.shape.contains(&length) && (stacks.len() == 1 || own(labels))
        })?;
        let views = if stacks.len() > 1 {
            vec![Some(place.to_string()); classes.len()]
        } else {
            views(classes.len())?
        };
        Ok(Part { array, classes, views })
    };
    (1..).zip(&stacks).map(part).collect()
}

fn texts(array: &Array) -> Result<Vec<String>, FileCause> {
    match &array.values {
        Values::Text(texts) => Ok(texts.clone()),
        Values::Numbers(numbers) if numbers.iter().any(|number| number.abs() >= MOST_EXACT) => {
            Err(FileCause::Unsupported(format!(
                "{array} holds labels too long to tell apart as numbers: save them as text"
            )))
        }
        _ => Ok(finite_numbers(array)?.iter().map(f64::to_string).collect()),
    }
}

fn finite_numbers(array: &Array) -> Result<&[f64], FileCause> {
    match &array.values {
        Values::Numbers(numbers) if numbers.iter().all(|number| number.is_finite()) => Ok(numbers),
        _ => Err(FileCause::Unsupported(format!(
            "{array} holds entries that are not finite numbers"
        ))),
    }
}
