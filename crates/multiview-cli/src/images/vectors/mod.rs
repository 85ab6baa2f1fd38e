//! Feature vectors as DATA: a matrix for each view, in which a row is an object.

mod arrays;
mod labels;
mod objects;
mod tables;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use faceio::Cause;
use matrix_files::{Columns, extension, is_table};

pub use self::labels::{SIDECAR_HEADINGS, sidecar};
use self::objects::View;
pub use self::objects::{Objects, Wanted};
use crate::matrices::TableFlags;

/// How to read feature vectors.
#[derive(clap::Args)]
#[command(next_help_heading = "Feature vectors")]
pub struct VectorFlags {
    /// The rows are feature vectors, and not the pixels of images
    #[arg(long, visible_alias = "features")]
    vectors: bool,
    /// The column that holds the classes [default: one named label or class, or else the last]
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    label_column: Option<Columns>,
    #[command(flatten)]
    table: TableFlags,
}

impl VectorFlags {
    pub fn are_given(&self) -> bool {
        self.vectors || self.label_column.is_some() || self.table.is_given()
    }

    pub fn read(&self, wanted: Wanted<'_>) -> Result<Objects> {
        let (mut files, mut labels) = (Vec::new(), wanted.labels.map(PathBuf::from));
        for path in wanted.paths {
            let is_folder = path.metadata().with_context(|| path.display().to_string())?.is_dir();
            let own = if is_folder { tables_in(path)? } else { vec![path.clone()] };
            let is_labels = |file: &PathBuf| is_folder && labels::is_named_as_labels(file);
            labels = labels.or_else(|| own.iter().find(|file| is_labels(file)).cloned());
            files.extend(own.into_iter().filter(|file| !is_labels(file)));
        }
        let is_labels = |file: &PathBuf| {
            labels.as_ref().is_some_and(|it| same_file::is_same_file(it, file).unwrap_or(false))
        };
        files.retain(|file| !is_labels(file));
        ensure!(!files.is_empty(), "{}: holds no table of feature vectors", shown(wanted.paths));
        if let Some(stray) = files.iter().find(|file| !is_table(file)) {
            bail!("{}: is no table of feature vectors, such as a CSV or npy file", stray.display());
        }

        let speaks_of_columns = self.label_column.is_some() || self.table.is_given();
        // With archives, --labels may name an array in them.
        let are_archives = files.iter().all(|file| is_archive(file));
        let array = labels.take_if(|labels| are_archives && !labels.is_file());
        let array = array.as_deref().and_then(Path::to_str);
        let mut views = match &files[..] {
            [file] if are_archives && !speaks_of_columns => {
                arrays::read(file, array, labels.is_some(), wanted)?
            }
            _ => {
                let column = self.label_column.as_ref();
                let in_arrays = are_archives && labels.is_none() && column.is_none();
                let mut views = tables::read(
                    &files,
                    &self.table,
                    column,
                    in_arrays || labels.is_some(),
                    wanted,
                )?;
                if in_arrays {
                    let attach = |(file, view): (&PathBuf, &mut View)| {
                        labels::attach(file, array, &mut view.1)
                    };
                    let found = Vec::from_iter(files.iter().zip(&mut views).map(attach));
                    if wanted.needs_labels && found.iter().all(Result::is_err) {
                        found.into_iter().collect::<Result<()>>()?;
                    }
                }
                views
            }
        };
        let mut sources = files.clone();
        if let Some(path) = labels {
            labels::attach(&path, None, &mut views[0].1)?;
            sources.push(path);
        } else {
            for (file, (_, table)) in files.iter().zip(&mut views).filter(|it| has_sidecar(it.0)) {
                labels::attach(&sidecar(file), None, table)?;
                sources.push(sidecar(file));
            }
        }
        Objects::new(views, sources, wanted).with_context(|| shown(wanted.paths))
    }
}

/// Whether DATA holds feature vectors though no flag says so.
pub fn are_vectors(paths: &[PathBuf]) -> bool {
    let [path] = paths else { return true };
    if path.is_dir() {
        let mut entries = walkdir::WalkDir::new(path).into_iter().flatten();
        if entries.any(|entry| faceio::has_image_extension(entry.path())) {
            return false;
        }
        let tables = tables_in(path).unwrap_or_default();
        return match &Vec::from_iter(tables.iter().filter(|file| is_archive(file)))[..] {
            [only] => arrays::hold_features(only),
            _ => !tables.is_empty(),
        };
    }
    match &*extension(path) {
        "npy" | "npz" | "mat" => has_sidecar(path) || arrays::hold_features(path),
        "csv" | "tsv" | "txt" => {
            let has_no_header = |error: faceio::Error| matches!(error.cause, Cause::NoHeader);
            let cells = labels::first_rows(path).concat();
            let mut numbers =
                cells.iter().filter_map(|cell| cell.replace(',', ".").parse::<f64>().ok());
            // A list of images with a wrong header may have whole numbers for its labels.
            let lists_images = cells.iter().any(|cell| faceio::has_image_extension(cell.as_ref()));
            numbers.any(|number| !lists_images || number.fract() != 0.0)
                && faceio::read_manifest(path).is_err_and(has_no_header)
        }
        _ => is_table(path),
    }
}

fn is_archive(file: &Path) -> bool {
    ["mat", "npz"].contains(&&*extension(file))
}

fn has_sidecar(file: &Path) -> bool {
    extension(file) == "npy" && sidecar(file).is_file()
}

/// In the order of their names. Notes and hidden files are passed over.
fn tables_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_view = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_note = [".", "~$", "readme", "license"].iter().any(|start| name.starts_with(start));
        file.is_file() && is_table(file) && !is_note && !name.ends_with(".labels.csv")
    };
    let entries = folder.read_dir().with_context(|| folder.display().to_string())?;
    let mut files = Vec::from_iter(entries.flatten().map(|entry| entry.path()).filter(is_view));
    files.sort();
    Ok(files)
}

/// DATA, as messages name it.
pub fn shown(paths: &[PathBuf]) -> String {
    matrix_files::listed(paths.iter().map(|path| path.display()))
}
