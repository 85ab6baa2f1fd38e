use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::Error;
use crate::error::At;

/// Writes a file that appears whole or not at all, so a failure leaves any old file as it was.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        // Renaming over a link would replace the link, and over a device would destroy it.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        if target.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("is not an ordinary file"));
        }
        let mut file = BufWriter::new(AtomicWriteFile::open(target)?);
        write(&mut file)?;
        file.into_inner()?.commit()
    };
    attempt().at(path)
}
