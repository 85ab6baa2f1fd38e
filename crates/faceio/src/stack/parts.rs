//! Decides which arrays hold the images, their classes and their views.

use matrix_files::Wanted;
use matrix_files::array::{Array, Values, choose};

use crate::ReadOptions;
use crate::error::FileCause;

const LABEL_NAMES: [&str; 11] = [
    "gnd", "gt", "y", "label", "labels", "target", "targets", "truth", "subject", "subjects",
    "class",
];
const VIEW_NAMES: [&str; 4] = ["view", "views", "pose", "poses"];
/// From here on, two whole numbers can become one `f64`.
const MOST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// Some images that lie in one array.
pub(super) struct Part<'a> {
    pub array: &'a Array,
    pub classes: Vec<String>,
    pub views: Vec<Option<String>>,
}

/// One stack, or the members of a series: each a view's stack, or each a single image.
pub(super) fn parts<'a>(
    arrays: &'a [Array],
    options: &ReadOptions,
) -> Result<Vec<Part<'a>>, FileCause> {
    let stacks = stacks(arrays, options.images.as_deref())?;
    let labels = labels(arrays, &stacks, options.labels.as_deref())?;
    if let [array] = stacks[..] {
        let classes = texts(labels)?;
        return Ok(vec![Part { array, views: views(arrays, classes.len())?, classes }]);
    }
    if labels_members(labels, &stacks) {
        let members = stacks.iter().zip(texts(labels)?).zip(views(arrays, stacks.len())?);
        let part =
            |((&array, class), view)| Part { array, classes: vec![class], views: vec![view] };
        return Ok(members.map(part).collect());
    }
    let part = |(view, &array): (usize, &&'a Array)| {
        let classes = texts(own_labels(arrays, labels, array)?)?;
        Ok(Part { array, views: vec![Some(view.to_string()); classes.len()], classes })
    };
    (1..).zip(&stacks).map(part).collect()
}

fn stacks<'a>(arrays: &'a [Array], asked: Option<&str>) -> Result<Vec<&'a Array>, FileCause> {
    let is_stack = |array: &Array| array.has_numbers() && array.vector_length().is_none();
    let stacks: Vec<&Array> = (arrays.iter())
        .filter(|array| is_stack(array) && (asked.is_none() || series(array).as_deref() == asked))
        .collect();
    let first = stacks.first().and_then(|first| series(first));
    if stacks.len() > 1 && first.is_some() && stacks.iter().all(|stack| series(stack) == first) {
        return Ok(stacks);
    }
    let asked = asked.map(|name| stacks.first().map_or(name, |only| &only.name));
    Ok(vec![&arrays[choose(arrays, Wanted::Images, asked, is_stack, &[])?]])
}

/// A vector may label the members of a series, or the images within the first. Both kinds compete,
/// since the names or the sizes of the views are often saved beside the labels.
fn labels<'a>(
    arrays: &'a [Array],
    stacks: &[&Array],
    asked: Option<&str>,
) -> Result<&'a Array, FileCause> {
    let fits = |labels: &Array| {
        let Some(length @ 2..) = labels.vector_length() else { return false };
        let is_own = stacks.len() == 1 || [None, place(stacks[0])].contains(&place(labels));
        !labels.is_called(&VIEW_NAMES)
            && (labels_members(labels, stacks) || (is_own && stacks[0].shape.contains(&length)))
    };
    // The name of a series stands for its first member.
    let asked = asked.map(|name| {
        let first = arrays.iter().find(|one| series(one).as_deref() == Some(name) && fits(one));
        first.map_or(name, |first| &first.name)
    });
    Ok(&arrays[choose(arrays, Wanted::Labels, asked, fits, &LABEL_NAMES)?])
}

fn labels_members(labels: &Array, stacks: &[&Array]) -> bool {
    labels.vector_length() == Some(stacks.len()) && labels.series().is_none()
}

/// Where each view has its own labels, they are a series too, of which `first` is a member.
fn own_labels<'a>(
    arrays: &'a [Array],
    first: &'a Array,
    stack: &Array,
) -> Result<&'a Array, FileCause> {
    let Some(name) = series(first) else { return Ok(first) };
    let wanted = place(stack).map(|place| (name, place));
    let own = arrays.iter().find(|one| one.series() == wanted && one.vector_length() > Some(0));
    own.ok_or_else(|| FileCause::Unsupported(format!("holds no labels for {stack}")))
}

fn views(arrays: &[Array], count: usize) -> Result<Vec<Option<String>>, FileCause> {
    let named = || arrays.iter().filter(|array| array.is_called(&VIEW_NAMES));
    match named().find(|array| array.vector_length() == Some(count)) {
        Some(views) => Ok(texts(views)?.into_iter().map(Some).collect()),
        None => named().try_for_each(Array::check_read).map(|()| vec![None; count]),
    }
}

fn series(array: &Array) -> Option<String> {
    array.series().map(|(name, _)| name)
}

fn place(array: &Array) -> Option<usize> {
    array.series().map(|(_, place)| place)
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

pub(super) fn finite_numbers(array: &Array) -> Result<&[f64], FileCause> {
    array.check_read()?;
    match &array.values {
        Values::Numbers(numbers) if numbers.iter().all(|number| number.is_finite()) => Ok(numbers),
        _ => Err(FileCause::Unsupported(format!(
            "{array} holds entries that are not finite numbers"
        ))),
    }
}
