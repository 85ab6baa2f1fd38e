use std::fs::File;
use std::io::{self, Read, Seek};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};

/// Far more than any set's archive.
const MAX_BYTES: u64 = 4 << 30;

/// Copies an address or a file into `archive`, and rewinds that. Returns its SHA-256.
pub fn save(from: &str, archive: &mut File) -> Result<String> {
    let (source, length) = open(from)?;
    let style = ProgressStyle::with_template("{bytes} of {total_bytes}, {bytes_per_sec}")?;
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style);
    let copied = io::copy(&mut bar.wrap_read(source).take(MAX_BYTES), archive);
    bar.finish_and_clear();
    let bytes = copied.context("the download was cut off")?;
    ensure!(bytes < MAX_BYTES, "the archive is larger than {MAX_BYTES} bytes");
    eprintln!("Received {bytes} bytes");

    let mut digest = Sha256::new();
    archive.rewind()?;
    io::copy(archive, &mut digest)?;
    archive.rewind()?;
    Ok(hex::encode(digest.finalize()))
}

fn open(from: &str) -> Result<(Box<dyn Read>, Option<u64>)> {
    if !from.contains("://") {
        let file = File::open(from).with_context(|| format!("cannot open {from}"))?;
        let length = file.metadata()?.len();
        return Ok((Box::new(file), Some(length)));
    }
    // This fails only if an earlier download has installed it.
    #[allow(deprecated, reason = "the archives are public and checked, and ring builds quickly")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let minutes = |count: u64| Some(Duration::from_secs(60 * count));
    let request = ureq::get(from).config().timeout_connect(minutes(1));
    let request = request.timeout_recv_response(minutes(5)).timeout_global(minutes(120)).build();
    let body = request.call()?.into_body();
    let length = body.content_length();
    Ok((Box::new(body.into_reader()), length))
}
