//! A file for each view, in which some columns may be labels.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use matrix_files::{Choice, Columns, Source, read_tables};

use super::labels::{LABEL, first_rows, kind_of};
use super::objects::{View, Wanted};
use crate::answer::note;
use crate::matrices::{Request, TableFlags};

/// The most columns of words that are looked into. Each costs a reading of the file.
const MOST_WORDS: usize = 4;

/// A file's columns of text: what each says, and how to ask for it.
type Texts = Vec<(&'static str, String)>;

/// `has_labels` says that another file gives the classes.
pub fn read(
    files: &[PathBuf],
    flags: &TableFlags,
    label_column: Option<&Columns>,
    has_labels: bool,
    wanted: Wanted<'_>,
) -> Result<Vec<View>> {
    flags.check(files)?;
    let mut texts = Vec::from_iter(files.iter().map(|file| by_heading(file, flags)));
    let mut requests = Vec::from_iter(files.iter().map(|file| Request::new(file)));
    let peek = |at: usize, column: &str| {
        let (columns, labels) = (Some(Columns::default()), Some(column.into()));
        let choice = Choice { columns, labels, ..Choice::default() };
        let mut table =
            read_tables(&files[at], &flags.options(&requests, at), &[choice])?.remove(0);
        anyhow::Ok(table.labels.pop().unwrap_or_default().cells)
    };
    let is_labelled = |texts: &Texts| texts.iter().any(|text| text.0 == LABEL);
    if let Some(asked) = label_column.map(Columns::to_string) {
        // Of several views, one may be enough to have it.
        let found = Vec::from_iter((0..files.len()).map(|at| peek(at, &asked)));
        for (own, _) in texts.iter_mut().zip(&found).filter(|(_, found)| found.is_ok()) {
            own.retain(|(kind, heading)| *kind != LABEL && *heading != asked);
            own.push((LABEL, asked.clone()));
        }
        if found.iter().all(Result::is_err) {
            found.into_iter().try_for_each(|found| found.map(drop))?;
        }
    } else if !has_labels && !texts.iter().any(is_labelled) {
        let are_last = match wanted.model {
            None => are_last(files.len(), peek)?,
            Some(model) => {
                let choice = [Choice { labels: Some("last".into()), ..Choice::default() }];
                let width = |at: usize| {
                    let table =
                        read_tables(&files[at], &flags.options(&requests, at), &choice).ok()?;
                    are_classes(&table[0].labels[0].cells).then(|| table[0].values.nrows())
                };
                let widths = (0..files.len()).map(width).collect::<Option<Vec<_>>>();
                widths.is_some_and(|all| {
                    sorted(all) == sorted(model.views.iter().map(|it| it.1).collect())
                })
            }
        };
        if are_last {
            note("The last column is taken for the classes. --label-column names another.");
            texts.iter_mut().for_each(|own| own.push((LABEL, "last".into())));
        } else if let Some(at) = only_words(&files[0], |column| peek(0, column)) {
            note(&format!("Column {at} is taken for the classes. --label-column names another."));
            texts[0].push((LABEL, format!("at={at}")));
        }
    }

    let asked = |own: &Texts| Vec::from_iter(own.iter().map(|text| &*text.1)).join(",");
    let columns = Vec::from_iter(texts.iter().map(|own| Columns::from(&*asked(own))));
    for ((request, columns), own) in requests.iter_mut().zip(&columns).zip(&texts) {
        request.labels = (!own.is_empty()).then_some(columns);
    }
    let mut tables = flags.read_matched(&requests)?;
    for (table, own) in tables.iter_mut().zip(&texts) {
        ensure!(table.labels.len() == own.len(), "--label-column has to name one column");
        table.labels.iter_mut().zip(own).for_each(|(column, text)| column.name = text.0.into());
    }
    Ok(names_of(files).into_iter().zip(tables).collect())
}

/// The first column of each kind that the header has.
fn by_heading(file: &Path, flags: &TableFlags) -> Texts {
    let is_text = matches!(Source::of(file), Ok(Source::Cells)) && !flags.transposes();
    let (rows, mut kinds) = (if is_text { first_rows(file) } else { Vec::new() }, HashSet::new());
    // A title may come before the header.
    let header = rows.into_iter().find(|row| row.iter().filter(|it| !it.is_empty()).count() > 1);
    let named =
        header.into_iter().flatten().filter_map(|heading| Some((kind_of(&heading)?, heading)));
    named.filter(|(kind, _)| kinds.insert(*kind)).collect()
}

/// Whether the last column is plainly the classes: it repeats a few whole numbers or words, it is
/// the same in every file, and the first column is not as likely.
fn are_last(files: usize, peek: impl Fn(usize, &str) -> Result<Vec<String>>) -> Result<bool> {
    let last = sorted(peek(0, "last")?);
    if !repeats(&last) {
        return Ok(false);
    }
    if files == 1 {
        let is_discrete = |column| peek(0, column).is_ok_and(|cells| repeats(&cells));
        let is_words = last.iter().all(|cell| cell.parse::<f64>().is_err());
        return Ok(is_words || !is_discrete("at=0") || is_discrete("at=1"));
    }
    (1..files).try_fold(true, |all, at| Ok(all && sorted(peek(at, "last")?) == last))
}

/// The position of the one column that repeats a few words, unless the last is as likely.
fn only_words(file: &Path, peek: impl Fn(&str) -> Result<Vec<String>>) -> Option<usize> {
    let row = first_rows(file).pop()?;
    let is_word =
        |&at: &usize| row[at].starts_with(char::is_alphabetic) && row[at].parse::<f64>().is_err();
    let is_discrete = |column: &str| peek(column).is_ok_and(|cells| repeats(&cells));
    let words = (0..row.len()).filter(is_word).take(MOST_WORDS);
    match Vec::from_iter(words.filter(|at| is_discrete(&format!("at={at}"))))[..] {
        [at] if at + 1 == row.len() || !is_discrete("last") => Some(at),
        _ => None,
    }
}

fn repeats(cells: &[String]) -> bool {
    let distinct = HashSet::<&String>::from_iter(cells).len();
    are_classes(cells) && distinct <= cells.len() / 2 && distinct > 1
}

/// Measurements have fractions.
fn are_classes(cells: &[String]) -> bool {
    let is_class =
        |cell: &String| cell.replace(',', ".").parse().ok().is_none_or(|it: f64| it.fract() == 0.0);
    cells.iter().all(|cell| cell.is_empty() || is_class(cell))
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// The files' stems, numbered if two are alike.
fn names_of(files: &[PathBuf]) -> Vec<String> {
    let stem = |file: &PathBuf| file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let stems = Vec::from_iter(files.iter().map(stem));
    if HashSet::<&String>::from_iter(&stems).len() == stems.len() {
        return stems;
    }
    (1..).zip(stems).map(|(number, stem)| format!("{stem}-{number}")).collect()
}
