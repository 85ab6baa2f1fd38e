//! Joins the views' tables into one set, in which a sample is an object.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use faceio::{ImageSet, Labels, Role, Sample, Size};
use matrix_files::{LabelledTable, listed};
use multiview::Vectors;

use super::labels::{LABEL, NAME, ROLE, VIEW};
use crate::answer::note;

/// A view's name, and its table. The table's `labels` have the names that `labels.rs` gives.
pub type View = (String, LabelledTable);

/// What a subcommand wants read.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub paths: &'a [PathBuf],
    /// The array or the file that holds the labels.
    pub labels: Option<&'a str>,
    pub needs_labels: bool,
    /// The views of the model that they are for, if there is one already.
    pub model: Option<&'a Vectors>,
}

pub struct Objects {
    pub set: ImageSet,
    pub vectors: Vectors,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

impl Objects {
    pub fn new(mut views: Vec<View>, files: Vec<PathBuf>, wanted: Wanted<'_>) -> Result<Self> {
        if let Some(model) = wanted.model {
            arrange(&mut views, model)?;
        }
        let samples = samples(&views, wanted.needs_labels)?;
        if wanted.model.is_none() {
            note_lone_classes(&samples);
        }
        let width = views.iter().map(|view| view.1.values.nrows()).sum();
        let size = Size::new(1, width).context("holds no values beside its labels, or too many")?;
        free_memory::check(width * samples.len() * size_of::<f32>())?;
        let mut values = Vec::with_capacity(width * samples.len());
        for (at, sample) in samples.iter().enumerate() {
            for (view, table) in &views {
                for &value in table.values.column(at).iter() {
                    ensure!(
                        (value as f32).is_finite(),
                        "row {} of {view} holds {value:e}, which is no number of single precision",
                        sample.name
                    );
                    values.push(value as f32);
                }
            }
        }
        let names = |(_, table): &View| {
            let unnamed = || vec![String::new(); table.values.nrows()];
            table.column_names.clone().unwrap_or_else(unnamed)
        };
        let vectors = Vectors {
            views: views.iter().map(|(name, table)| (name.clone(), table.values.nrows())).collect(),
            names: views.iter().flat_map(names).collect(),
            ..Vectors::default()
        };
        Ok(Self { set: ImageSet::new(size, values, samples)?, vectors, files })
    }
}

/// Brings the views and their columns into the model's order, by name where both have names.
fn arrange(views: &mut [View], model: &Vectors) -> Result<()> {
    let expected = listed(model.views.iter().map(|(name, width)| format!("{name} ({width})")));
    ensure!(
        views.len() == model.views.len(),
        "the model needs a matrix for each of its views, which are {expected}, but {} were given",
        views.len()
    );
    let place = |view: &View| model.views.iter().position(|own| own.0 == view.0);
    if views.iter().all(|view| place(view).is_some()) {
        views.sort_by_key(place);
    }
    // One vector is often saved with one axis, which reads as a column.
    if let ([(_, table)], [(_, width @ 2..)]) = (&mut *views, &model.views[..])
        && table.values.shape() == (1, *width)
        && table.column_names.is_none()
    {
        *table = table.values.transpose().into();
    }
    let mut first = 0;
    for ((name, table), &(_, width)) in views.iter_mut().zip(&model.views) {
        let known = model.names.get(first..first + width).unwrap_or_default();
        first += width;
        if let Some(own) = table.column_names.as_ref().filter(|&own| own != known)
            && !known.is_empty()
            && !known.iter().any(String::is_empty)
        {
            let find = |wanted: &String| {
                let mut places = (0..own.len()).filter(|&at| own[at] == *wanted);
                places.next().filter(|_| places.next().is_none()).with_context(|| {
                    format!(
                        "{name} needs exactly one column {wanted:?}, as the model was trained on it"
                    )
                })
            };
            *table = table.select_features(&known.iter().map(find).collect::<Result<Vec<_>>>()?);
        }
        let found = table.values.nrows();
        ensure!(
            found == width,
            "{name} has {found} values a row, but the model's views are {expected}"
        );
    }
    Ok(())
}

fn samples(views: &[View], needs_labels: bool) -> Result<Vec<Sample>> {
    let (classes, poses) = (agreed(views, LABEL)?, agreed(&views[..1], VIEW)?);
    let (names, roles) = (agreed(&views[..1], NAME)?, agreed(views, ROLE)?);
    ensure!(
        classes.is_some() || !needs_labels,
        "no column is plainly the classes: name it with --label-column, or give a file with --labels"
    );
    let sample = |at: usize| {
        let cell =
            |column: Option<&[String]>| Some(column?[at].clone()).filter(|it| !it.is_empty());
        let name = cell(names).unwrap_or_else(|| views[0].1.row_name(at));
        let role = |word: String| {
            let role = Role::named(&word.to_lowercase());
            role.with_context(|| {
                format!("the role {word:?} of row {name} is not train, gallery or probe")
            })
        };
        let (class, role) = (cell(classes), cell(roles).map(role).transpose()?);
        ensure!(class.is_some() || !needs_labels, "row {name} has no class");
        Ok(Sample {
            class: class.unwrap_or_default(),
            view: cell(poses),
            role,
            name,
            ..Sample::default()
        })
    };
    (0..views[0].1.values.ncols()).map(sample).collect()
}

/// Among large classes, a class of one row is often a slip in typing.
fn note_lone_classes(samples: &[Sample]) {
    const LARGE: usize = 5;
    let classes = Labels::from_iter(samples.iter().map(|sample| &*sample.class));
    let sizes = classes.names.iter().zip(classes.members());
    let lone = Vec::from_iter(sizes.filter(|it| it.1.len() == 1).map(|it| format!("{:?}", it.0)));
    if !lone.is_empty() && samples.len() >= LARGE * classes.names.len() {
        note(&format!(
            "These classes have one row each, so check their spelling: {}.",
            listed(lone)
        ));
    }
}

/// The column of text of this `kind`. Views that differ in it do not hold the same objects.
fn agreed<'a>(views: &'a [View], kind: &str) -> Result<Option<&'a [String]>> {
    let mut columns = views.iter().filter_map(|(view, table)| {
        Some((view, &table.labels.iter().rfind(|column| column.name == kind)?.cells))
    });
    let Some((first, cells)) = columns.next() else { return Ok(None) };
    for (view, others) in columns {
        if let Some(at) = (0..cells.len()).find(|&at| cells[at] != others[at]) {
            let (row, own, other) = (views[0].1.row_name(at), &cells[at], &others[at]);
            bail!(
                "row {row} has the {kind} {own:?} in {first} but {other:?} in {view}: all views \
                 have to hold the same objects, in one order or with a column of names"
            );
        }
    }
    Ok(Some(cells))
}
