//! The model file: a signature, a version, the recogniser in postcard's format, and a checksum.
//! `docs/data.md` describes it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::Recogniser;
use crate::Error;

const SIGNATURE: &[u8; 16] = b"multiview model\n";
const VERSION: u32 = 1;

/// Why a file cannot be opened as a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum ModelFault {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("is not a model file: make one with `multiview train`")]
    Foreign,
    #[error("has format version {0}, and this release reads up to {VERSION}: upgrade multiview")]
    Newer(u32),
    #[error("is damaged or cut short: restore a copy, or train again")]
    Damaged,
}

impl Recogniser {
    /// Writes a model file. It appears whole or not at all.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let header = [SIGNATURE.as_slice(), &VERSION.to_le_bytes()].concat();
        Ok(faceio::write_atomically(path, |file| {
            let body = postcard::to_stdvec(self).map_err(io::Error::other)?;
            let checksum = crc32fast::hash(&body).to_le_bytes();
            [&header[..], &body, &checksum].into_iter().try_for_each(|part| file.write_all(part))
        })?)
    }

    /// Opens a model file of this release or an earlier one.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let read = File::open(path).map_err(ModelFault::Io).and_then(Self::read);
        read.map_err(|fault| Error::Model { path: path.into(), fault })
    }

    /// Reads the bytes of a model file.
    pub fn read(mut file: impl Read) -> Result<Self, ModelFault> {
        let mut bytes = Vec::new();
        file.by_ref().take(SIGNATURE.len() as u64).read_to_end(&mut bytes)?;
        if bytes != SIGNATURE {
            return Err(if SIGNATURE.starts_with(&bytes) {
                ModelFault::Damaged
            } else {
                ModelFault::Foreign
            });
        }
        bytes.clear();
        file.read_to_end(&mut bytes)?;
        let (version, rest) = bytes.split_first_chunk().ok_or(ModelFault::Damaged)?;
        match u32::from_le_bytes(*version) {
            VERSION => {}
            0 => return Err(ModelFault::Damaged),
            newer => return Err(ModelFault::Newer(newer)),
        }
        let (body, checksum) = rest.split_last_chunk().ok_or(ModelFault::Damaged)?;
        let decode = || postcard::from_bytes::<Self>(body).ok();
        let (found, decoded) = rayon::join(|| crc32fast::hash(body), decode);
        let is_sound =
            |model: &Self| found == u32::from_le_bytes(*checksum) && model.gallery.is_sound();
        decoded.filter(is_sound).ok_or(ModelFault::Damaged)
    }
}
