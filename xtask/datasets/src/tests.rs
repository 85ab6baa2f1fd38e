//! Downloads from a server on loopback. Its archives have the real ones' layout.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::time::Duration;
use std::{fs, thread};

use flate2::Compression;
use flate2::write::GzEncoder;
use ring::digest::{SHA256, digest};
use tempfile::TempDir;

use super::catalogue::{Checksum, Download, Source, named};
use super::{download, fetch, install};

/// Answers one request with `body`, under a header that promises `length` bytes.
fn serve(body: Vec<u8>, length: usize) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/archive", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n").unwrap();
        stream.write_all(&body).unwrap();
    });
    url
}

fn pie_archive(first_image: &[u8]) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    let members = [
        ("README.md", &b"not part of the set"[..]),
        ("ca2/data/PIE/1/16.jpg", first_image),
        ("ca2/data/PIE/68/9.jpg", b"second"),
        ("ca2/data/PIE/69/1.jpg", b"not a PIE subject"),
    ];
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, format!("pattern_recognition-40e/{name}"), bytes).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

fn sha256(bytes: &[u8]) -> Vec<u8> {
    digest(&SHA256, bytes).as_ref().into()
}

fn pie_checksum() -> Checksum {
    let parts = [&b"1/16.jpg\0"[..], &sha256(b"first"), b"68/9.jpg\0", &sha256(b"second")];
    Checksum::OfFiles(hex::encode(sha256(&parts.concat())).leak())
}

fn zip_archive(member: &str) -> (Vec<u8>, Checksum) {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file(member, zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(b"P5").unwrap();
    let bytes = writer.finish().unwrap().into_inner();
    let checksum = Checksum::OfArchive(hex::encode(sha256(&bytes)).leak());
    (bytes, checksum)
}

/// The data folder, or the message. A failure must leave nothing but the lock.
fn attempt(name: &str, checksum: Checksum, body: &[u8], length: usize) -> Result<TempDir, String> {
    let (set, root) = (named(name).unwrap(), TempDir::new().unwrap());
    let Source::Download(download) = set.source else { panic!("{name} has no download") };
    let url = serve(body.into(), length);
    let result = install(set, &Download { checksum, ..download }, &url, root.path());
    assert_eq!(fs::read_dir(&root).unwrap().count(), 1 + usize::from(result.is_ok()));
    result.map(|()| root).map_err(|error| format!("{error:#}"))
}

#[test]
fn pie_arrives_with_its_manifest_and_nothing_else() {
    let archive = pie_archive(b"first");
    let root = attempt("pie32", pie_checksum(), &archive, archive.len()).unwrap();
    let folder = root.path().join("pie32");
    assert_eq!(fs::read(folder.join("1/16.jpg")).unwrap(), b"first");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);

    let manifest = fs::read_to_string(folder.join("illumination.csv")).unwrap();
    assert_eq!(manifest.lines().count(), 1 + 68 * 5 * 21 - 6);
    for line in
        ["1/16.jpg,1,C05,1", "68/120.jpg,68,C29,21", "38/42.jpg,38,C07,9", "38/94.jpg,38,C29,1"]
    {
        assert!(manifest.lines().any(|found| found == line), "{line} is missing");
    }
}

#[test]
fn a_bad_download_leaves_nothing() {
    let (good, other) = (pie_archive(b"first"), pie_archive(b"forged"));
    let half = &good[..good.len() / 2];
    let mut flipped = good.clone();
    flipped[good.len() - 6] ^= 1;
    for (body, length, cause) in [
        (half, good.len(), "cut off"),
        (half, half.len(), "damaged"),
        (&flipped, good.len(), "damaged"),
        (b"<html>", 6, "damaged"),
        (&other, other.len(), "checksum of the files"),
    ] {
        let message = attempt("pie32", pie_checksum(), body, length).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_zip_is_verified_and_stays_in_its_folder() {
    let (good, checksum) = zip_archive("CroppedYale/yaleB01/a.pgm");
    let root = attempt("yaleb", checksum, &good, good.len()).unwrap();
    assert!(root.path().join("yaleb/yaleB01/a.pgm").is_file());

    let (escaping, its_checksum) = zip_archive("../a.pgm");
    let refusal = |checksum| attempt("orl", checksum, &escaping, escaping.len()).unwrap_err();
    assert!(refusal(checksum).contains("checksum of the archive"));
    assert!(refusal(its_checksum).contains("unsafe name"));
}

#[test]
fn a_restricted_set_says_where_to_ask_and_how_to_lay_it_out() {
    let root = TempDir::new().unwrap();
    let message = fetch(named("ar").unwrap(), None, root.path()).unwrap_err().to_string();
    assert!(message.contains("ohio-state.edu") && message.contains("a folder of images"));
}

#[test]
fn a_server_that_falls_silent_is_given_up() {
    for said in ["", "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nhalf"] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/archive", listener.local_addr().unwrap());
        thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            stream.write_all(said.as_bytes()).unwrap();
            // This lasts until the client hangs up.
            drop(std::io::copy(&mut stream, &mut std::io::sink()));
        });
        let (archive, patience) = (&mut tempfile::tempfile().unwrap(), Duration::from_millis(300));
        let message = format!("{:#}", download::save(&url, archive, patience).unwrap_err());
        assert!(message.contains("timeout"), "{message}");
    }
}
