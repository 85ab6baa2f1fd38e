//! The public data sets that `cargo xtask` works on: what they are, and how they are fetched.
//!
//! A set is built in a hidden folder, and gets its name only when it is whole.

#![allow(clippy::print_stderr, reason = "progress goes to standard error")]

mod catalogue;
mod download;
mod pie;
#[cfg(test)]
mod tests;
mod unpack;

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use self::catalogue::Checksum;
pub use self::catalogue::{DataSet, Download, SETS, Source, named};
pub use self::pie::MANIFEST as PIE_MANIFEST;

/// How long a server may stay silent.
const PATIENCE: Duration = Duration::from_secs(60);

/// The folder that holds the sets.
pub fn root() -> Result<PathBuf> {
    let chosen = env::var_os("MULTIVIEW_DATA").filter(|folder| !folder.is_empty());
    let root = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("multiview")));
    root.context("there is no cache folder: set MULTIVIEW_DATA")
}

/// Whether a set's folder holds anything.
pub fn is_present(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some())
}

/// Fetches a set into `root` unless it is there, `from` another address or a file if one is given.
pub fn fetch(set: &DataSet, from: Option<&str>, root: &Path) -> Result<()> {
    let folder = root.join(set.name);
    match &set.source {
        _ if is_present(&folder) => eprintln!("{} is already there.", folder.display()),
        Source::Download(download) => install(set, download, from.unwrap_or(download.url), root)?,
        Source::OnRequest(contact) => bail!(
            "{} cannot be downloaded. {}\nAsk {contact}\nThen put your copy in {}, as one of:\n\
             - a folder of images for each class;\n\
             - one MAT file of images and labels;\n\
             - images and one manifest in CSV, with the columns path, subject and view.",
            set.name,
            set.terms,
            folder.display()
        ),
    }
    Ok(())
}

fn install(set: &DataSet, download: &Download, from: &str, root: &Path) -> Result<()> {
    eprintln!("{}\nTerms: {}\nFrom {from}", set.about, set.terms);
    fs::create_dir_all(root).with_context(|| format!("cannot make {}", root.display()))?;
    // With the lock held, a staging folder can only be what a killed run left.
    let lock = File::create(root.join(".lock")).context("cannot write in the data folder")?;
    lock.lock()?;
    let (staging, folder) = (root.join(".incomplete"), root.join(set.name));
    if is_present(&folder) {
        return Ok(());
    }
    let _ = fs::remove_dir_all(&staging);
    let built = build(download, from, &staging).and_then(|()| Ok(fs::rename(&staging, &folder)?));
    let _ = fs::remove_dir_all(&staging);
    built.with_context(|| {
        let name = set.name;
        format!("cannot fetch {name}. Try again, or `cargo xtask fetch {name} --from ARCHIVE`")
    })?;
    eprintln!("Verified, and saved in {}", folder.display());
    Ok(())
}

fn build(download: &Download, from: &str, staging: &Path) -> Result<()> {
    fs::create_dir(staging)?;
    let mut archive = tempfile::tempfile_in(staging)?;
    let of_archive = download::save(from, &mut archive, PATIENCE)?;
    if let Checksum::OfArchive(expected) = download.checksum {
        verify("archive", expected, &of_archive)?;
    }
    let of_files = unpack::unpack(archive, download, staging).context("the archive is damaged")?;
    if let Checksum::OfFiles(expected) = download.checksum {
        verify("files", expected, &of_files)?;
    }
    (download.complete)(staging)
}

fn verify(what: &str, expected: &str, found: &str) -> Result<()> {
    ensure!(found == expected, "the checksum of the {what} is {found}, not {expected}");
    Ok(())
}
