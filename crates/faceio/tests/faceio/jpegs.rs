//! JPEG files that are damaged, or only untidy.

use image::ImageFormat;

use crate::images::{picture, read, saved};

fn whole() -> Vec<u8> {
    saved(&picture().into(), ImageFormat::Jpeg)
}

#[test]
fn missing_pixels_are_refused_even_before_an_end_marker() {
    let whole = whole();
    let scan = whole.windows(2).rposition(|marker| marker == b"\xff\xda").unwrap() + 10;
    for length in scan..whole.len() - 3 {
        for ending in [&b""[..], b"\xff\xd9"] {
            let message = read(&[&whole[..length], ending].concat()).unwrap_err();
            assert!(message.contains("cut short"), "{message}");
        }
    }
}

#[test]
fn a_progressive_file_needs_all_its_coefficients() {
    let whole = include_bytes!("../../../../fixtures/progressive.jpg");
    let is_near = |(found, &level): (&f32, &u8)| (found * 255.0 - f32::from(level)).abs() < 3.0;
    assert!(read(whole).unwrap().pixels().iter().zip(&*picture()).all(is_near));
    let scans = (0..whole.len()).filter(|&at| whole[at..].starts_with(b"\xff\xda"));
    // The later scans only refine the first five.
    for length in scans.take(5) {
        assert!(read(&[&whole[..length], b"\xff\xd9"].concat()).is_err(), "{length}");
    }
}

#[test]
fn stray_bytes_do_no_harm() {
    let whole = whole();
    let tables = whole.windows(2).position(|marker| marker == b"\xff\xdb").unwrap();
    for at in [tables, whole.len() - 2, whole.len()] {
        assert_eq!(read(&[&whole[..at], &[0; 40], &whole[at..]].concat()), read(&whole), "{at}");
    }
}

#[test]
fn an_orientation_may_be_stored_in_any_width() {
    let whole = whole();
    for exif in [
        b"II*\0\x08\0\0\0\x01\0\x12\x01\x04\0\x01\0\0\0\x06\0\0\0",
        b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x04\0\0\0\x01\0\0\0\x06",
        b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0",
    ] {
        let file = [&whole[..2], b"\xff\xe1\0\x22Exif\0\0", exif, &[0; 4], &whole[2..]].concat();
        let (turned, plain) = (read(&file).unwrap(), read(&whole).unwrap());
        assert_eq!(turned.size().to_string(), "16x8");
        // A quarter turn clockwise takes the first pixel to the end of the first row.
        assert_eq!(turned.pixels()[7], plain.pixels()[0]);
    }
}
