use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use lowrank_core::memory::room_for;

use crate::Cause;

/// The extension of a file's name, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// `fs::read`, for a file that may be too large for the memory.
pub(crate) fn read_large(path: &Path) -> Result<Vec<u8>, Cause> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return read_stream(file);
    }
    let mut bytes = room_for_bytes(metadata.len() as usize)?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The same for a pipe, whose length is not known.
pub(crate) fn read_stream(mut stream: impl Read) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    loop {
        let more = bytes.len().max(1 << 20);
        free_memory::check(more)?;
        if stream.by_ref().take(more as u64).read_to_end(&mut bytes)? < more {
            return Ok(bytes);
        }
    }
}

pub(crate) fn room_for_bytes(count: usize) -> Result<Vec<u8>, Cause> {
    free_memory::check(count)?;
    Ok(room_for(count).map_err(io::Error::from)?)
}
