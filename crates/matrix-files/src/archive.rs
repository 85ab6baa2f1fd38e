//! Writes several matrices as one npz file.

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use nalgebra::DMatrix;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::write::write_npy;
use crate::{Error, write_privately};

/// The archive's comment, which is how it ends. NumPy writes none.
const MARK: &str = "written by matrix-files";

/// Writes named matrices, each with its columns as rows. On Unix only its owner can read the file.
pub fn write_archive(path: &Path, matrices: &[(String, DMatrix<f64>)]) -> Result<(), Error> {
    write_privately(path, |out| {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for (name, matrix) in matrices {
            archive.start_file(format!("{name}.npy"), options.large_file(true))?;
            write_npy(&mut archive, matrix)?;
        }
        archive.set_comment(MARK)?;
        out.write_all(archive.finish()?.get_ref())
    })
}

/// Whether [`write_archive`] wrote this file.
pub fn is_written_archive(path: &Path) -> bool {
    let mut end = [0; MARK.len()];
    let read = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::End(-(MARK.len() as i64)))?;
        file.read_exact(&mut end)
    });
    read.is_ok() && end == MARK.as_bytes()
}
