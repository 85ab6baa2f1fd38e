//! Keeps a run from destroying its input, or another run's work.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use multiview::{ModelFault, Recogniser};
use same_file::Handle;

/// Requires that each output's folder exists, and that no output is an input or another output.
pub fn check_outputs(
    outputs: impl IntoIterator<Item: AsRef<Path>>,
    inputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<()> {
    let mut places = HashSet::new();
    for output in outputs {
        let (shown, place) = (output.as_ref().display(), resolved(output.as_ref())?);
        ensure!(place.parent().is_some_and(Path::is_dir), "{shown}: its folder does not exist");
        ensure!(!place.is_dir(), "{shown} is a folder: give the name of a file");
        ensure!(places.insert(place), "{shown} is given for two outputs");
    }
    // A file that does not exist yet is not an input.
    places.retain(|place| place.exists());
    for input in inputs.into_iter().take_while(|_| !places.is_empty()) {
        let is_output = places.contains(&resolved(input.as_ref())?);
        ensure!(!is_output, "{} is an input: choose another output", input.as_ref().display());
    }
    Ok(())
}

/// The absolute path with its links followed, as far as it exists.
pub fn resolved(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let real = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    Ok(path.ancestors().find_map(real).unwrap_or(path).components().collect())
}

/// A slip of the hand must not put a model over some other file.
pub fn check_replaceable_by_model(path: &Path) -> Result<()> {
    let is_foreign =
        |file: File| matches!(Recogniser::read(file.take(64)), Err(ModelFault::Foreign));
    let is_foreign = path.is_file() && File::open(path).is_ok_and(is_foreign);
    ensure!(!is_foreign, "{} exists and is not a model: choose another --out", path.display());
    Ok(())
}

/// Opens a file, and waits until no other run holds it.
pub fn lock(path: &Path) -> io::Result<Handle> {
    loop {
        let handle = Handle::from_path(path)?;
        handle.as_file().lock()?;
        // The run that held the lock may have put a new file in this one's place.
        if handle == Handle::from_path(path)? {
            return Ok(handle);
        }
    }
}
