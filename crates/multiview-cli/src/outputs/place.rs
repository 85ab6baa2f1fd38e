//! When two paths mean the same file.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// What all names of one file share, hard links included.
#[derive(PartialEq, Eq, Hash)]
pub struct Identity(u64);

/// `None` unless it is an ordinary file that can be read.
pub fn identity(path: &Path) -> Option<Identity> {
    // A handle keeps its file open, and a set has more files than may be open at once.
    let mut hasher = DefaultHasher::new();
    Handle::from_path(path.is_file().then_some(path)?).ok()?.hash(&mut hasher);
    Some(Identity(hasher.finish()))
}

/// The absolute path with its links followed, as far as it exists.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let real = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    Ok(path.ancestors().find_map(real).unwrap_or(path).components().collect())
}
