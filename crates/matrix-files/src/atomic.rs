//! Files that appear whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::OpenOptions;

use crate::error::{At, Error};

/// Writes a file that appears whole or not at all, so a failure leaves any old file as it was.
/// It keeps the old file's permissions.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    replace(path, &OpenOptions::new(), Box::new(write)).at(path)
}

/// Like [`write_atomically`], but on Unix only the file's owner can read it.
pub fn write_privately(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let options = &mut OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt as _;

        use atomic_write_file::unix::OpenOptionsExt as _;
        options.mode(0o600).preserve_mode(false);
    }
    replace(path, options, Box::new(write)).at(path)
}

type Contents<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

fn replace(path: &Path, options: &OpenOptions, write: Contents<'_>) -> io::Result<()> {
    // Renaming over a link would replace the link, and over a device would destroy it.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    if target.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("is not an ordinary file"));
    }
    let mut file = BufWriter::new(options.open(target)?);
    write(&mut file)?;
    file.into_inner()?.commit()
}
