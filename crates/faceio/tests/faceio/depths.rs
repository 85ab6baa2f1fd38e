//! White is found where a file does not say what it is.

use faceio::{Entry, Listing, ReadOptions, Sizing, list_images, read_set};
use image::{ImageBuffer, ImageFormat, Luma};

use crate::files::folder_with;
use crate::images::{read, saved};
use crate::tiffs::{Page, tiff};
use crate::write::{archive, npy};

fn png(counts: [u16; 2]) -> Vec<u8> {
    let image = ImageBuffer::<Luma<u16>, _>::from_vec(2, 1, counts.into()).unwrap();
    saved(&image.into(), ImageFormat::Png)
}

fn pgm(white: u16, counts: [u16; 2]) -> Vec<u8> {
    [format!("P5 2 1 {white} ").into_bytes(), counts.map(u16::to_be_bytes).concat()].concat()
}

#[test]
fn a_cameras_counts_are_as_bright_as_its_pictures() {
    for white in [255, 1023, 4095, 16383, 65535] {
        let counts = [1, white / 3 * 2];
        let expected = counts.map(|count| f32::from(count) / f32::from(white));
        for file in [png(counts), pgm(65535, counts)] {
            assert_eq!(read(&file).unwrap().pixels(), expected, "{white}");
        }
    }
}

#[test]
fn a_dark_picture_stays_dark_if_its_file_shows_the_range() {
    assert_eq!(read(&png([257, 771])).unwrap().pixels(), [1.0 / 255.0, 3.0 / 255.0]);
    assert!((read(&pgm(4095, [0, 41])).unwrap().pixels()[1] - 0.01).abs() < 1e-4);
}

#[test]
fn an_overshoot_does_not_darken_an_array() {
    for (white, brightest) in [(1.0, 1.000_000_1), (1.0, 1.1), (255.0, 255.01), (4095.0, 3000.0)] {
        let values = [white / 2.0, brightest].repeat(4).into_iter().flat_map(f64::to_le_bytes);
        let file = archive(&[
            ("x.npy", npy("<f8", false, &[2, 2, 2], &Vec::from_iter(values))),
            ("y.npy", npy("|u1", false, &[2], &[7, 9])),
        ]);
        let folder = folder_with(&[("a.npz", &file)]).unwrap();
        let (set, _) = read_set(folder.path(), &ReadOptions::default()).unwrap();
        assert!((set.pixels()[0] - 0.5).abs() < 0.05 && set.pixels().max() <= 1.0, "{brightest}");
    }
}

#[test]
fn frames_share_one_scale_and_keep_their_units() {
    let floats = |counts: [u16; 2]| {
        let samples = counts.map(|count| f32::from(count).to_le_bytes()).concat();
        tiff(false, &[Page::grey(2, 1, samples).with(258, &[32]).with(339, &[3])])
    };
    let forms: [&dyn Fn([u16; 2]) -> Vec<u8>; 3] = [&png, &|counts| pgm(4095, counts), &floats];
    for form in forms {
        let files = [("1.png", &form([3, 10])[..]), ("2.png", &form([3, 3000]))];
        let folder = folder_with(&files).unwrap();
        let entries = list_images(folder.path()).unwrap().0.into_iter().map(Entry::unlabelled);
        let listing = Listing::of_entries(folder.path(), entries.collect(), Sizing::Native);
        let (frames, white) = listing.unwrap().read_frames().unwrap();
        let counts = frames.pixels().map(|pixel| (pixel * f32::from(white)).round());
        assert_eq!(counts.as_slice(), [3.0, 10.0, 3.0, 3000.0]);
    }
}
