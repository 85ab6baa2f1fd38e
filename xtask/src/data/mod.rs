//! Finds and reads the data sets.

pub mod catalogue;
pub mod pie;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use faceio::{ImageSet, ReadOptions, Sizing};

use self::catalogue::Source;
use crate::fetch;

/// A set, under the name of its folder.
pub struct Named {
    pub name: &'static str,
    pub images: ImageSet,
}

pub fn root() -> Result<PathBuf> {
    let chosen = env::var_os("MULTIVIEW_DATA").filter(|folder| !folder.is_empty());
    let root = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("multiview")));
    root.context("there is no cache folder: set MULTIVIEW_DATA")
}

/// Reads a set, and first fetches it if it is missing. `None` if users have to bring it.
pub fn load(name: &'static str, sizing: Sizing) -> Result<Option<Named>> {
    let (set, root) = (catalogue::named(name)?, root()?);
    let folder = root.join(name);
    match &set.source {
        _ if is_present(&folder) => {}
        Source::Download(download) => fetch::install(set, download, download.url, &root)?,
        Source::OnRequest(_) => return Ok(None),
    }
    let path = if name == "pie32" { folder.join(pie::MANIFEST) } else { manifest_or(folder)? };
    let (images, _) = faceio::read_set(&path, &ReadOptions { sizing, ..ReadOptions::default() })?;
    Ok(Some(Named { name, images }))
}

/// The user's own PIE if there is one, and otherwise the small crops.
pub fn load_pie() -> Result<Named> {
    let own = load("pie", Sizing::Native)?;
    own.map_or_else(|| load("pie32", Sizing::Native)?.context("PIE is missing"), Ok)
}

pub fn is_present(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some())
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
