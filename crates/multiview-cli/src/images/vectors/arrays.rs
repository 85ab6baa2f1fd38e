//! One MAT or npz file that holds all the views and their labels.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use matrix_files::array::{Array, Values, choose, read_arrays};
use matrix_files::{LabelledTable, Wanted as Sought, listed};
use nalgebra::DMatrix;

use super::labels::{LABEL_NAMES, of_array};
use super::objects::{View, Wanted};
use crate::answer::note;

/// Each matrix with a row or a column for each label is a view. `has_labels` says that another
/// file gives the classes.
pub fn read(
    path: &Path,
    labels: Option<&str>,
    has_labels: bool,
    wanted: Wanted<'_>,
) -> Result<Vec<View>> {
    let arrays = read_arrays(path).with_context(|| path.display().to_string())?;
    let mut matrices = Vec::from_iter(arrays.iter().filter(|array| is_matrix(array)));
    let is_known = |array: &&Array| {
        wanted.model.is_some_and(|model| model.views.iter().any(|view| view.0 == array.name))
    };
    if matrices.iter().any(is_known) {
        matrices.retain(is_known);
    }
    let first =
        *matrices.first().with_context(|| format!("{}: holds no matrix", path.display()))?;
    let fits = |array: &Array| {
        let has = |length| matrices.iter().any(|matrix| matrix.shape.contains(&length));
        array.vector_length().is_some_and(|length| length > 1 && has(length))
    };
    let labels = match choose(&arrays, Sought::Labels, labels, fits, &LABEL_NAMES) {
        _ if has_labels => None,
        Err(_) if labels.is_none() && !wanted.needs_labels => None,
        found => {
            let at = found.map_err(|cause| matrix_files::Error { path: path.into(), cause })?;
            Some(of_array(&arrays[at]).with_context(|| path.display().to_string())?)
        }
    };
    let count = match (&labels, wanted.model) {
        (Some(labels), _) => labels.cells.len(),
        (None, Some(model)) if model.views.iter().all(|it| it.1 != first.shape[1]) => {
            first.shape[1]
        }
        (None, _) => first.shape[0],
    };
    let (views, others): (Vec<&Array>, Vec<&Array>) =
        matrices.into_iter().partition(|matrix| matrix.shape.contains(&count));
    let parts = ["train", "test", "val"];
    let is_part = |array: &&Array| parts.iter().any(|it| array.name.to_lowercase().contains(it));
    ensure!(
        views.len() == 1 || !views.iter().any(is_part),
        "{}: {} look like parts of a split, and not like views: save them as one matrix",
        path.display(),
        listed(&views)
    );
    let left_out =
        if others.is_empty() { String::new() } else { format!(" Left out: {}.", listed(others)) };
    note(&format!("{}: {count} feature vectors in {}.{left_out}", path.display(), listed(&views)));
    let view = |array: &Array| {
        let values = objects_of(array, usize::from(array.shape[0] != count));
        (
            array.name.clone(),
            LabelledTable { labels: labels.iter().cloned().collect(), ..values.into() },
        )
    };
    Ok(views.into_iter().map(view).collect())
}

/// Whether a file's matrices cannot be rows of pixels: they hold fractions outside the range of 0
/// to 1, and a value says little about the next one in its row.
pub fn hold_features(path: &Path) -> bool {
    let arrays = read_arrays(path).unwrap_or_default();
    let is_stack = |array: &Array| array.has_numbers() && array.shape.len() > 2;
    let is_features = |array: &Array| {
        let Values::Numbers(values) = &array.values else { return false };
        let is_no_grey = |value: &f64| value.fract() != 0.0 && !(-0.01..=1.01).contains(value);
        // Samples that are sorted by class are smooth too, so the labels have to show the axis.
        let is_labelled =
            |axis: usize| arrays.iter().any(|it| it.vector_length() == Some(array.shape[axis]));
        let axis = usize::from(is_labelled(1) && !is_labelled(0));
        values.iter().any(is_no_grey) && !is_smooth(&objects_of(array, axis))
    };
    let mut matrices = arrays.iter().filter(|array| is_matrix(array)).peekable();
    !arrays.iter().any(is_stack) && matrices.peek().is_some() && matrices.all(is_features)
}

/// Whether, across the samples, neighbouring entries vary together, as pixels do.
fn is_smooth(samples: &DMatrix<f64>) -> bool {
    let mean = samples.column_mean();
    let (mut products, mut squares) = (0.0, 0.0);
    for sample in samples.column_iter() {
        let own = sample - &mean;
        products += own.as_slice().windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>();
        squares += own.norm_squared();
    }
    products > 0.3 * squares
}

fn is_matrix(array: &Array) -> bool {
    array.has_numbers() && array.shape.len() == 2 && array.vector_length().is_none()
}

/// A column for each place along this `axis`.
fn objects_of(array: &Array, axis: usize) -> DMatrix<f64> {
    let Values::Numbers(values) = &array.values else { return DMatrix::zeros(0, 0) };
    let (shape, steps) = (&array.shape, array.strides());
    DMatrix::from_fn(shape[1 - axis], shape[axis], |row, at| {
        values[row * steps[1 - axis] + at * steps[axis]]
    })
}
