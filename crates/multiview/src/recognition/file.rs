//! The model file: a signature, a version, the recogniser in postcard's format, and a checksum.
//! `docs/data.md` describes it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use crc32fast::Hasher;
use faceio::matrix_files::write_privately;

use super::recogniser::Recogniser;
use crate::{Error, ModelFault};

const SIGNATURE: &[u8; 16] = b"multiview model\n";
const VERSION: u32 = 1;

impl Recogniser {
    /// Writes a model file. It appears whole or not at all. It holds biometric data, so on Unix
    /// only its owner can read it.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let written = write_privately(path, |file| {
            file.write_all(SIGNATURE)?;
            file.write_all(&VERSION.to_le_bytes())?;
            let mut body = Summing { file, checksum: Hasher::new(), failure: None };
            let encoded = postcard::to_io(self, &mut body).map(drop);
            encoded
                .map_err(|error| body.failure.take().unwrap_or_else(|| io::Error::other(error)))?;
            body.file.write_all(&body.checksum.finalize().to_le_bytes())
        });
        Ok(written.map_err(faceio::Error::from)?)
    }

    /// Opens a model file of this release or an earlier one.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let read = || {
            let file = File::open(path)?;
            // The bytes and the recogniser are held at once.
            free_memory::check((file.metadata()?.len() as usize).saturating_mul(2))?;
            Self::read(file)
        };
        read().map_err(|fault| Error::Model { path: path.into(), fault })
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
        Self::decode(&bytes)
    }

    /// `bytes` are those after the signature.
    fn decode(bytes: &[u8]) -> Result<Self, ModelFault> {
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

/// Passes the body to the file piece by piece, since a gallery can take half of the memory.
struct Summing<'a> {
    file: &'a mut dyn Write,
    checksum: Hasher,
    /// postcard reports every failed write as a full buffer.
    failure: Option<io::Error>,
}

impl Write for Summing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.checksum.update(bytes);
        self.failure = self.file.write_all(bytes).err();
        if self.failure.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
