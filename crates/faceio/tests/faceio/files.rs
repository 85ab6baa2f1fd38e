//! Files as people and programs save them.

use std::fs;

use faceio::{Image, ReadOptions, Role, SkipReason, read_manifest, read_set};
use tempfile::TempDir;

pub fn folder_with(files: &[(&str, &[u8])]) -> std::io::Result<TempDir> {
    let folder = TempDir::new()?;
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(path, bytes)?;
    }
    Ok(folder)
}

#[test]
fn a_folder_is_read_in_natural_order_without_its_litter() {
    let folder = folder_with(&[
        ("s10/1.pgm", b"P5 1 1 255 \x33"),
        ("s2/10.PGM", b"P5 1 1 255 \x66"),
        ("s2/9.pgm", b"P5 1 1 1000 \x03\xe8"),
        ("s2/._9.pgm", b""),
        ("s2/s2_Ambient.pgm", b""),
        ("README", b""),
    ])
    .unwrap();
    let (set, skipped) = read_set(folder.path(), &ReadOptions::default()).unwrap();
    assert_eq!(set.pixels().as_slice(), [1.0, 0.4, 0.2]);
    assert_eq!(set.classes().names, ["s2", "s10"]);
    let mut reasons: Vec<_> = skipped.iter().map(|file| file.reason).collect();
    reasons.sort();
    assert_eq!(reasons, [SkipReason::Hidden, SkipReason::NotAnImage, SkipReason::Ambient]);
}

#[test]
fn mixed_sizes_name_both_files() {
    let folder =
        folder_with(&[("a/1.pgm", b"P5 2 1 255 ab"), ("b/2.pgm", b"P5 1 2 255 ab")]).unwrap();
    let message = read_set(folder.path(), &ReadOptions::default()).unwrap_err().to_string();
    assert!(message.contains("2.pgm: is 2x1") && message.contains("1.pgm is 1x2"), "{message}");
}

#[test]
fn colour_follows_rec_601_and_halving_averages() {
    let folder = folder_with(&[("c.ppm", b"P6 2 1 255 \xff\0\0\0\xff\0")]).unwrap();
    let image = Image::read(&folder.path().join("c.ppm")).unwrap();
    assert_eq!(image.pixels(), [0.299, 0.587]);
    assert!((image.resized("1x1".parse().unwrap()).pixels()[0] - 0.443).abs() < 1e-6);
}

#[test]
fn a_manifest_is_forgiving_but_refuses_a_leak() {
    let folder = folder_with(&[
        ("good.csv", b"\xef\xbb\xbfRole;Subject;PATH\r\nProbe;007;a\\1.png\r\n"),
        ("leak.csv", b"path,subject,role\na.png,1,train\n./a.png,1,probe\n"),
    ])
    .unwrap();
    let entries = read_manifest(&folder.path().join("good.csv")).unwrap();
    assert_eq!(entries[0].path, folder.path().join("a/1.png"));
    assert_eq!((&*entries[0].sample.class, entries[0].sample.role), ("007", Some(Role::Probe)));
    assert!(
        read_manifest(&folder.path().join("leak.csv"))
            .unwrap_err()
            .to_string()
            .contains("also on line 2")
    );
}

#[cfg(unix)]
#[test]
fn a_link_loop_is_skipped_and_counted() {
    let folder = folder_with(&[("a/1.pgm", b"P5 1 1 255 a")]).unwrap();
    std::os::unix::fs::symlink(folder.path(), folder.path().join("a/again")).unwrap();
    let (set, skipped) = read_set(folder.path(), &ReadOptions::default()).unwrap();
    assert_eq!((set.len(), skipped[0].reason), (1, SkipReason::LinkLoop));
}

#[test]
fn fuzzed_manifests_never_panic() {
    let good = "path,subject,view,role\na\\1.png,7,left,train\n\"b,2.png\",8,,probe\n";
    let file = tempfile::NamedTempFile::new().unwrap();
    testkit::fuzz(&[good.into()], 1000, |bytes| {
        fs::write(&file, bytes).unwrap();
        drop(read_manifest(file.path()));
    });
}

#[cfg(target_os = "linux")]
#[test]
fn folders_named_in_latin_1_stay_apart() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let root = TempDir::new().unwrap();
    let read_with = |name: &[u8]| {
        let folder = root.path().join(OsStr::from_bytes(name));
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("1.pgm"), b"P5 1 1 255 a").unwrap();
        read_set(root.path(), &ReadOptions::default()).map(|(set, _)| set.classes().names)
    };
    read_with(b"M\xf6ller").unwrap();
    assert_eq!(read_with(b"M\xfcller").unwrap(), [r"M\xf6ller", r"M\xfcller"]);
    assert!(matches!(read_with(br"M\xfcller").unwrap_err().cause, faceio::Cause::AmbiguousName));
}
