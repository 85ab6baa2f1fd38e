use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use flate2::read::GzDecoder;
use ring::digest::{Context, SHA256, digest};

use super::catalogue::{Download, Packing};

/// Far more than any set holds.
const MAX_BYTES: u64 = 1 << 30;

/// Writes the set's ordinary files into `folder`. Links and all other members are passed over.
/// Returns the SHA-256 of the files' names and digests, in the order of the names.
pub fn unpack(archive: File, download: &Download, folder: &Path) -> Result<String> {
    let (mut digests, mut room) = (BTreeMap::new(), MAX_BYTES);
    let mut keep = |name: &[u8], contents: &mut dyn Read| {
        let name = String::from_utf8_lossy(name);
        let parts: Vec<&str> = name.split('/').collect();
        let Some(place) = (download.place)(&parts) else { return Ok(()) };
        ensure!(place.split('/').all(is_plain), "the member {name:?} has an unsafe name");
        let mut bytes = Vec::new();
        room -= contents.take(room).read_to_end(&mut bytes)? as u64;
        ensure!(room > 0, "it unpacks to more than {MAX_BYTES} bytes");
        let path = folder.join(&place);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, &bytes)?;
        digests.insert(place, digest(&SHA256, &bytes));
        Ok(())
    };
    match download.packing {
        Packing::TarGz => {
            let mut archive = tar::Archive::new(GzDecoder::new(archive));
            for member in archive.entries()? {
                let mut member = member?;
                if member.header().entry_type().is_file() {
                    keep(&Vec::from(member.path_bytes()), &mut member)?;
                }
            }
            // gzip's own checksum comes last.
            io::copy(&mut archive.into_inner().take(MAX_BYTES), &mut io::sink())?;
        }
        Packing::Zip => {
            let mut archive = zip::ZipArchive::new(BufReader::new(archive))?;
            for index in 0..archive.len() {
                let mut member = archive.by_index(index)?;
                if member.is_file() {
                    keep(&Vec::from(member.name_raw()), &mut member)?;
                }
            }
        }
    }
    let mut of_all = Context::new(&SHA256);
    for (name, of_file) in digests {
        of_all.update(&[name.as_bytes(), b"\0", of_file.as_ref()].concat());
    }
    Ok(hex::encode(of_all.finish()))
}

/// Whether this part of a path names an entry of its folder, on every system.
fn is_plain(part: &str) -> bool {
    !matches!(part, "" | "." | "..") && !part.contains(['\\', ':'])
}
