use std::collections::HashMap;
use std::path::Path;

use matrix_files::table::{Row, Table};

use crate::error::{At, FileCause};
use crate::{Cause, Entry, Error, Role, Sample};

/// Reads a CSV file with the columns `path` and `subject`, and optionally `view`, `light` and `role`.
/// Paths are absolute, or relative to the manifest.
pub fn read_manifest(path: &Path) -> Result<Vec<Entry>, Error> {
    let bytes = std::fs::read(path).at(path)?;
    entries(&Table::new(&bytes).at(path)?, path.parent().unwrap_or(path)).at(path)
}

fn entries(table: &Table<'_>, folder: &Path) -> Result<Vec<Entry>, Cause> {
    let mut rows = table.rows();
    let columns = loop {
        if let Some(columns) = Columns::of_header(&rows.next().ok_or(Cause::NoHeader)??)? {
            break columns;
        }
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
    Ok(rows.map(entry).collect::<Result<_, _>>()?)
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
            return Err(row.fault(format!("has {found} cells, but the header has {expected}")));
        }
        let cell = |column| row.cells().nth(column).filter(|cell| !cell.is_empty());
        let required =
            |column, name| cell(column).ok_or_else(|| row.fault(format!("the {name} is empty")));
        let role = |column| match required(column, "role")?.to_lowercase().as_str() {
            "train" => Ok(Role::Train),
            "gallery" => Ok(Role::Gallery),
            "probe" => Ok(Role::Probe),
            other => Err(row.fault(format!("the role {other:?} is not train, gallery or probe"))),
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
