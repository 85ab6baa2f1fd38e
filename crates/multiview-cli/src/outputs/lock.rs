use std::ffi::OsString;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};

use super::place::resolved;
use crate::progress::watch;

/// The right to change a model, until it is dropped or the process ends.
///
/// The lock is on an empty file beside the model, as Windows would not let `predict` read a locked
/// model. That file stays, since removing it would let two runs lock two different files.
pub struct ModelLock {
    _file: File,
}

impl ModelLock {
    /// Waits until no other run holds it.
    pub fn take(model: &Path) -> Result<Self> {
        let place = resolved(model)?;
        let name = [".".as_ref(), place.file_name().unwrap_or_default(), ".lock".as_ref()];
        let path = place.with_file_name(OsString::from_iter(name));
        let lock = || {
            // NFS grants an exclusive lock only on a file that is open for writing.
            let opened = File::options().write(true).create(true).truncate(false).open(&path);
            // Elsewhere it is enough to read it, as when another user made it.
            let file = opened.or_else(|error| File::open(&path).or(Err(error)))?;
            file.lock().map(|()| Self { _file: file })
        };
        watch("waiting for the model", |_| lock())
            .with_context(|| format!("cannot lock {}", path.display()))
    }
}
