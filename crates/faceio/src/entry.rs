use std::ffi::OsStr;
use std::path::PathBuf;

use matrix_files::array::spelled_out;

use crate::Sample;

/// An image that has been listed but not yet read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Its file.
    pub path: PathBuf,
    /// What is known of it.
    pub sample: Sample,
}

impl Entry {
    /// An image of no known class.
    pub fn unlabelled(path: PathBuf) -> Self {
        Self { sample: Sample { name: as_text(path.as_os_str()), ..Sample::default() }, path }
    }
}

/// A name as text, in which bytes that are not UTF-8 are spelled out.
pub(crate) fn as_text(name: &OsStr) -> String {
    spelled_out(name.as_encoded_bytes())
}
