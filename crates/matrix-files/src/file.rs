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
    let mut bytes = room_for_bytes(file.metadata()?.len() as usize)?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn room_for_bytes(count: usize) -> Result<Vec<u8>, Cause> {
    free_memory::check(count)?;
    Ok(room_for(count).map_err(io::Error::from)?)
}
