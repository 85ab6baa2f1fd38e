//! Gives the images in a folder their classes, views and roles, by where they lie.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::entry::as_text;
use crate::error::At;
use crate::{Cause, Entry, Error, Role, SkipReason, Skipped};

const VALIDATION_NAMES: [&str; 3] = ["val", "valid", "validation"];
/// After these words, a number counts subjects, and not the pictures of one subject.
const SUBJECT_WORDS: [&str; 7] = ["class", "id", "p", "person", "s", "subject", "user"];

/// A folder that holds one part of an experiment.
#[derive(Clone, Copy, PartialEq)]
enum Split {
    For(Role),
    Validation,
}

impl Split {
    fn named(folder: &OsStr) -> Option<Self> {
        let name = folder.to_str()?.to_lowercase();
        let validation = VALIDATION_NAMES.contains(&&*name).then_some(Self::Validation);
        Role::named(&name).map(Self::For).or(validation)
    }

    fn is_enrolled(self) -> bool {
        matches!(self, Self::For(Role::Train | Role::Gallery))
    }
}

/// Reads `class/image` and `class/view/image`, below `root` or below its `train` and `test`.
pub(crate) fn by_folders(
    root: &Path,
    images: &[PathBuf],
    skipped: &mut Vec<Skipped>,
) -> Result<Vec<Entry>, Error> {
    let folders: Vec<Vec<&OsStr>> = (images.iter())
        .map(|path| path.strip_prefix(root).unwrap_or(path).parent())
        .map(|folders| folders.into_iter().flatten().collect())
        .collect();
    let splits = splits(root, &folders)?;
    let probes =
        [Split::For(Role::Probe), Split::Validation].into_iter().find(|one| splits.contains(one));
    let has_roles = splits.len() > 1;

    let (mut entries, mut labels) = (Vec::with_capacity(images.len()), Spellings::default());
    for (path, folders) in images.iter().zip(&folders) {
        let mut skip = |reason| skipped.push(Skipped { path: path.clone(), reason });
        let Some([class, views @ ..]) = folders.get(usize::from(!splits.is_empty())..) else {
            skip(SkipReason::NoClass);
            continue;
        };
        let mut entry = Entry::unlabelled(path.clone());
        entry.sample.role = match Split::named(folders[0]).filter(|_| has_roles) {
            Some(Split::For(role)) => Some(role),
            Some(split) if Some(split) == probes => Some(Role::Probe),
            Some(Split::Validation) => {
                skip(SkipReason::Validation);
                continue;
            }
            None => None,
        };
        let mut label = |name| labels.of(name).at(path.parent().unwrap_or(root));
        entry.sample.class = label(class)?;
        entry.sample.view = views.first().map(|view| label(view)).transpose()?;
        entries.push(entry);
    }
    Ok(entries)
}

/// The splits that hold classes. There are none if the top folders are themselves the classes, one
/// of which may well be trains, or a person called Val.
fn splits(root: &Path, folders: &[Vec<&OsStr>]) -> Result<Vec<Split>, Error> {
    let (mut named, mut with_classes, mut other) = (Vec::new(), Vec::new(), None);
    for (top, below) in folders.iter().filter_map(|folders| folders.split_first()) {
        let Some(split) = Split::named(top) else {
            other.get_or_insert(top);
            continue;
        };
        if named.iter().all(|&(known, _)| known != split) {
            named.push((split, top));
        }
        if !below.is_empty() && !with_classes.contains(&split) {
            with_classes.push(split);
        }
    }
    let Some(&(enrolled, folder)) = named.iter().find(|(split, _)| split.is_enrolled()) else {
        return Ok(Vec::new());
    };
    match (with_classes.contains(&enrolled), named.len() > 1, other) {
        (true, _, None) => Ok(with_classes),
        (true, true, Some(other)) => Err(Cause::BesideSplits).at(&root.join(other)),
        (false, true, None) => Err(Cause::NoClasses).at(&root.join(folder)),
        _ => Ok(Vec::new()),
    }
}

/// Makes each image a class, named by its file. Names such as `ann_1` and `ann_2` are refused.
pub(crate) fn by_files(root: &Path, images: &[PathBuf]) -> Result<Vec<Entry>, Error> {
    let (mut labels, mut series) = (Spellings::default(), HashMap::new());
    let mut entries = Vec::with_capacity(images.len());
    for path in images {
        let class = labels.of(path.file_stem().unwrap_or_default()).at(path)?;
        if let Some(name) = series_of(&class) {
            let first = series.entry(name).or_insert_with(|| class.clone());
            if *first != class {
                return Err(Cause::NumberedFiles(first.clone(), class)).at(root);
            }
        }
        let mut entry = Entry::unlabelled(path.clone());
        entry.sample.class = class;
        entries.push(entry);
    }
    Ok(entries)
}

/// What a name has in common with other pictures of its subject: its letters.
fn series_of(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let word = name.trim_end_matches(char::is_numeric).trim_end_matches([' ', '_', '-']);
    (!SUBJECT_WORDS.contains(&word)).then(|| name.matches(char::is_alphabetic).collect())
}

/// The name that each label came from, so that no two names share one.
#[derive(Default)]
struct Spellings<'a>(HashMap<String, &'a OsStr>);

impl<'a> Spellings<'a> {
    fn of(&mut self, name: &'a OsStr) -> Result<String, Cause> {
        let label = as_text(name);
        let is_own = *self.0.entry(label.clone()).or_insert(name) == name;
        is_own.then_some(label).ok_or(Cause::AmbiguousName)
    }
}
