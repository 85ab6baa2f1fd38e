use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ring::digest::{self, SHA256};
use ureq::tls::{RootCerts, TlsConfig};

/// Far more than any set's archive.
const MAX_BYTES: u64 = 4 << 30;

/// Copies an address or a file into `archive`, and rewinds that. Returns its SHA-256.
/// A slow server is waited for, but not one that stays silent for longer than `patience`.
pub fn save(from: &str, archive: &mut File, patience: Duration) -> Result<String> {
    let (source, length) = open(from, patience)?;
    let style = ProgressStyle::with_template("{bytes} of {total_bytes}, {bytes_per_sec}")?;
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style);
    let copied = io::copy(&mut bar.wrap_read(source).take(MAX_BYTES), archive);
    bar.finish_and_clear();
    let bytes = copied.context("the download was cut off")?;
    ensure!(bytes < MAX_BYTES, "the archive is larger than {MAX_BYTES} bytes");
    eprintln!("Received {bytes} bytes");

    let mut digest = digest::Context::new(&SHA256);
    archive.rewind()?;
    let mut saved = BufReader::new(&*archive);
    while let piece @ [_, ..] = saved.fill_buf()? {
        digest.update(piece);
        let length = piece.len();
        saved.consume(length);
    }
    archive.rewind()?;
    Ok(hex::encode(digest.finish()))
}

fn open(from: &str, patience: Duration) -> Result<(Box<dyn Read>, Option<u64>)> {
    if !from.contains("://") {
        let file = File::open(from).with_context(|| format!("cannot open {from}"))?;
        let length = file.metadata()?.len();
        return Ok((Box::new(file), Some(length)));
    }
    // This fails only if an earlier download has installed it.
    #[allow(deprecated, reason = "the archives are public and checked, and ring builds quickly")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // The system's roots include those of a company's proxy.
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let request = ureq::get(from)
        .config()
        .tls_config(tls)
        .timeout_resolve(Some(patience))
        .timeout_connect(Some(patience))
        .timeout_per_read(Some(patience))
        .timeout_per_write(Some(patience))
        .build();
    let body = request.call()?.into_body();
    let length = body.content_length();
    Ok((Box::new(body.into_reader()), length))
}
