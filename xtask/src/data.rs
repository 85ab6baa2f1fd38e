//! Finds and reads the data sets.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use datasets::{PIE_MANIFEST, Source, fetch, is_present, root};
use faceio::{ImageSet, ReadOptions, Sizing};

/// A set, under the name of its folder.
pub struct Named {
    pub name: &'static str,
    pub images: ImageSet,
}

/// Reads a set, and first fetches it if it is missing. `None` if users have to bring it.
pub fn load(name: &'static str, sizing: Sizing) -> Result<Option<Named>> {
    let (set, root) = (datasets::named(name)?, root()?);
    let folder = root.join(name);
    match &set.source {
        _ if is_present(&folder) => {}
        Source::Download(_) => fetch(set, None, &root)?,
        Source::OnRequest(_) => return Ok(None),
    }
    let path = if name == "pie32" { folder.join(PIE_MANIFEST) } else { manifest_or(folder)? };
    let (images, _) = faceio::read_set(&path, &ReadOptions { sizing, ..ReadOptions::default() })?;
    Ok(Some(Named { name, images }))
}

/// The user's own PIE if there is one, and otherwise the small crops.
pub fn load_pie() -> Result<Named> {
    let own = load("pie", Sizing::Native)?;
    own.map_or_else(|| load("pie32", Sizing::Native)?.context("PIE is missing"), Ok)
}

fn manifest_or(folder: PathBuf) -> Result<PathBuf> {
    let mut manifests = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.ends_with(".csv") && !name.starts_with('.') {
            manifests.push(entry.path());
        }
    }
    if manifests.len() > 1 {
        bail!("{} holds several CSV files: keep only the manifest", folder.display());
    }
    Ok(manifests.pop().unwrap_or(folder))
}
