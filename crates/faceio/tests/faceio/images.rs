//! The same picture gives the same pixels in every lossless form.

use std::io::Cursor;

use faceio::{Image, ReadOptions, read_set};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat};
use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::{CMYK8, ColorType, Gray8, RGB8};
use tiff::tags::Tag;

pub fn picture() -> GrayImage {
    GrayImage::from_fn(16, 8, |x, y| [(x * 12 + y * 9) as u8].into())
}

pub fn read(bytes: &[u8]) -> Result<Image, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Image::read(file.path()).map_err(|error| error.to_string())
}

pub fn saved(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The picture once for each page, with these channels for each level.
fn tiff_of<C: ColorType<Inner = u8>>(
    pages: usize,
    channels: fn(u8) -> Vec<u8>,
    tags: &[(Tag, &[u16])],
) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let samples: Vec<u8> = picture().iter().flat_map(|&level| channels(level)).collect();
    for _ in 0..pages {
        let mut page = encoder.new_image::<C>(16, 8).unwrap();
        tags.iter().for_each(|&(tag, values)| page.encoder().write_tag(tag, values).unwrap());
        page.write_data(&samples).unwrap();
    }
    bytes.into_inner()
}

fn unusual_tiffs() -> [Vec<u8>; 4] {
    let falling: Vec<u16> = (0..=255).rev().map(|level| level * 257).collect();
    let kind = |code: &'static [u16]| (Tag::PhotometricInterpretation, code);
    [
        tiff_of::<Gray8>(
            1,
            |level| vec![!level],
            &[kind(&[3]), (Tag::ColorMap, &falling.repeat(3))],
        ),
        tiff_of::<Gray8>(1, |level| vec![!level], &[kind(&[0])]),
        tiff_of::<CMYK8>(1, |level| vec![0, 0, 0, !level], &[]),
        tiff_of::<RGB8>(
            1,
            |level| vec![level, 128, 128],
            &[kind(&[6]), (Tag::ChromaSubsampling, &[1, 1])],
        ),
    ]
}

#[test]
fn every_lossless_form_gives_the_same_pixels() {
    let grey = DynamicImage::from(picture());
    let expected: Vec<f32> = picture().iter().map(|&level| f32::from(level) / 255.0).collect();
    let eight: [DynamicImage; 3] = [grey.clone(), grey.to_rgb8().into(), grey.to_rgba8().into()];
    let sixteen: [DynamicImage; 2] = [grey.to_luma16().into(), grey.to_rgb16().into()];
    let mut files = vec![
        saved(&eight[2], ImageFormat::Gif),
        saved(&grey.to_luma_alpha8().into(), ImageFormat::Png),
    ];
    files.extend(eight.iter().map(|image| saved(image, ImageFormat::Bmp)));
    files.extend(unusual_tiffs());
    for image in eight.iter().chain(&sixteen) {
        files.extend([ImageFormat::Png, ImageFormat::Tiff].map(|format| saved(image, format)));
    }
    for factor in [1u16, 4, 16, 257] {
        let header = format!("P5 16 8 {} ", 255 * factor).into_bytes();
        let levels = picture().into_raw().into_iter().map(|level| u16::from(level) * factor);
        let skipped = usize::from(factor == 1);
        files.push(
            header
                .into_iter()
                .chain(levels.flat_map(|level| level.to_be_bytes().into_iter().skip(skipped)))
                .collect(),
        );
    }
    for (at, file) in files.iter().enumerate() {
        assert_eq!(read(file).unwrap().pixels(), expected, "form {at}");
    }
}

#[test]
fn sixteen_bits_are_big_endian_and_keep_their_low_byte() {
    assert_eq!(read(b"P5 1 1 65535 \x81\x02").unwrap().pixels(), [33026.0 / 65535.0]);
}

#[test]
fn a_photograph_taken_sideways_comes_out_upright() {
    let (sideways, mut bytes) = (image::imageops::rotate270(&picture()), Vec::new());
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 100);
    // One entry: the orientation, which is 6.
    encoder
        .set_exif_metadata(
            b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into(),
        )
        .unwrap();
    encoder.write_image(&sideways, 8, 16, image::ExtendedColorType::L8).unwrap();
    let found = read(&bytes).unwrap();
    assert_eq!(found.size().to_string(), "8x16");
    assert!(
        found
            .pixels()
            .iter()
            .zip(&*picture())
            .all(|(found, &level)| (found * 255.0 - f32::from(level)).abs() < 3.0)
    );
}

#[test]
fn a_damaged_or_huge_image_is_an_error_that_names_it() {
    assert!(read(b"P5 20000 20000 255 ").unwrap_err().contains("over the limit"));
    let whole = saved(&picture().into(), ImageFormat::Png);
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("Zoë 李")).unwrap();
    std::fs::write(folder.path().join("Zoë 李/a 1.PNG"), &whole).unwrap();
    assert_eq!(
        read_set(folder.path(), &ReadOptions::default()).unwrap().0.classes().names,
        ["Zoë 李"]
    );
    for bytes in [&whole[..whole.len() / 2], b""] {
        std::fs::write(folder.path().join("Zoë 李/b.png"), bytes).unwrap();
        assert!(
            read_set(folder.path(), &ReadOptions::default())
                .unwrap_err()
                .to_string()
                .contains("b.png")
        );
    }
}

#[test]
fn no_part_of_a_picture_is_lost_in_silence() {
    let whole = saved(&picture().into(), ImageFormat::Jpeg);
    let with_thumbnail = [&whole[..2], b"\xff\xe2\0\x06\xff\xda\xff\xd9", &whole[2..]].concat();
    assert!(read(&[&with_thumbnail, &b"a trailer"[..]].concat()).is_ok());
    for (file, cause) in [
        (&with_thumbnail[..whole.len()], "cut short"),
        (b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 1\nMAXVAL 65535\nENDHDR\nab", "TUPLTYPE"),
        (b"P5 11000 11000 255 ab", "cut short"),
        (&tiff_of::<Gray8>(2, |level| vec![level], &[]), "several pages"),
    ] {
        assert!(read(file).unwrap_err().contains(cause));
    }
}

#[test]
fn fuzzed_images_never_panic() {
    let mut files = unusual_tiffs().to_vec();
    files.push(saved(&picture().into(), ImageFormat::Jpeg));
    testkit::fuzz(&files, 1500, |bytes| {
        assert!(read(bytes).err().is_none_or(|message| !message.contains("its decoder lacks")));
    });
}

#[test]
fn pixels_that_spell_a_palettes_entry_are_left_alone() {
    // The tag for the interpretation, a SHORT, a count of one, and "palette".
    let entry = [262u16, 3, 1, 0, 3].map(u16::to_le_bytes).concat();
    let rising: Vec<u16> = (0..=255).map(|level| level * 257).collect();
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut page = encoder.new_image::<Gray8>(10, 1).unwrap();
    page.encoder().write_tag(Tag::PhotometricInterpretation, 3u16).unwrap();
    page.encoder().write_tag(Tag::ColorMap, &rising.repeat(3)[..]).unwrap();
    page.write_data(&entry).unwrap();
    let levels: Vec<f32> = entry.iter().map(|&level| f32::from(level) / 255.0).collect();
    assert_eq!(read(bytes.get_ref()).unwrap().pixels(), levels);
}
