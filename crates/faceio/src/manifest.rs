use std::collections::HashMap;
use std::path::Path;

use matrix_files::table::{Row, Table};

use crate::error::{At, FileCause};
use crate::{Cause, Entry, Error, Role, Sample, has_image_extension};

/// Reads a CSV file with the columns `path` and `subject`, and optionally `view`, `light` and `role`.
/// Without a header, each line has a path and a subject, as in OpenCV's `path;label`.
/// Paths are absolute, or relative to the manifest.
pub fn read_manifest(path: &Path) -> Result<Vec<Entry>, Error> {
    let bytes = std::fs::read(path).at(path)?;
    entries(&Table::new(&bytes).at(path)?, path.parent().unwrap_or(path)).at(path)
}

fn entries(table: &Table<'_>, folder: &Path) -> Result<Vec<Entry>, Cause> {
    let (columns, skipped) = match Columns::by_header(table)? {
        Some(found) => found,
        None => Columns::of_list(table)?.ok_or(Cause::NoHeader)?,
    };
    let mut seen = HashMap::new();
    let entry = |row: Result<Row, FileCause>| {
        let row = row?;
        let entry = columns.entry(&row, folder)?;
        // An image may serve as training and as gallery, but a repeated probe is a leak.
        let earlier: &mut Vec<_> = seen.entry(entry.path.clone()).or_default();
        let role = entry.sample.role;
        let clashes = |other| other == role || [role, other].contains(&Some(Role::Probe));
        if let Some((line, _)) = earlier.iter().find(|&&(_, other)| clashes(other)) {
            return Err(row.fault(format!("{:?} is also on line {line}", entry.path)));
        }
        earlier.push((row.line, role));
        Ok(entry)
    };
    Ok(table.rows().skip(skipped).map(entry).collect::<Result<_, _>>()?)
}

struct Columns {
    path: usize,
    subject: usize,
    view: Option<usize>,
    light: Option<usize>,
    role: Option<usize>,
    width: usize,
}

impl Columns {
    /// Also returns how many rows lie above the first image's.
    fn by_header(table: &Table<'_>) -> Result<Option<(Self, usize)>, FileCause> {
        for (above, row) in (1..).zip(table.rows()) {
            if let Some(columns) = Self::of_header(&row?)? {
                return Ok(Some((columns, above)));
            }
        }
        Ok(None)
    }

    /// The same for OpenCV's lists, which have no header. Only a title may come first.
    fn of_list(table: &Table<'_>) -> Result<Option<(Self, usize)>, FileCause> {
        for (above, row) in table.rows().enumerate() {
            let row = row?;
            let is_image =
                row.cells().next().is_some_and(|cell| has_image_extension(cell.as_ref()));
            if is_image || row.width() > 1 {
                let list =
                    Self { path: 0, subject: 1, view: None, light: None, role: None, width: 2 };
                return Ok((is_image && (row.width()..=row.cells().len()).contains(&list.width))
                    .then_some((list, above)));
            }
        }
        Ok(None)
    }

    fn of_header(row: &Row) -> Result<Option<Self>, FileCause> {
        let find = |name: &str| {
            let mut named = row.cells().enumerate().filter(|(_, c)| c.eq_ignore_ascii_case(name));
            match (named.next(), named.next()) {
                (first, None) => Ok(first.map(|(column, _)| column)),
                _ => Err(row.fault(format!("two columns are called `{name}`"))),
            }
        };
        let (view, light, role, width) =
            (find("view")?, find("light")?, find("role")?, row.cells().len());
        let required = find("path")?.zip(find("subject")?);
        Ok(required.map(|(path, subject)| Self { path, subject, view, light, role, width }))
    }

    fn entry(&self, row: &Row, folder: &Path) -> Result<Entry, FileCause> {
        if row.width() > self.width {
            let (found, expected) = (row.width(), self.width);
            return Err(row.fault(format!("has {found} cells, but there are {expected} columns")));
        }
        let cell = |column| row.cells().nth(column).filter(|cell| !cell.is_empty());
        let required =
            |column, name| cell(column).ok_or_else(|| row.fault(format!("the {name} is empty")));
        let role = |column| {
            let word = required(column, "role")?.to_lowercase();
            let problem = || format!("the role {word:?} is not train, gallery or probe");
            Role::named(&word).ok_or_else(|| row.fault(problem()))
        };
        let path = folder.join(required(self.path, "path")?.replace('\\', "/"));
        let sample = Sample {
            name: path.to_string_lossy().into(),
            class: required(self.subject, "subject")?.into(),
            view: self.view.and_then(cell).map(Into::into),
            light: self.light.and_then(cell).map(Into::into),
            role: self.role.map(role).transpose()?,
            original_size: None,
        };
        Ok(Entry { path, sample })
    }
}
