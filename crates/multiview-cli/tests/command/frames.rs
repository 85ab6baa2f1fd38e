//! The parts of a video keep its depth and its units.

use std::fs;

use image::{ImageBuffer, Luma};

use crate::Desk;

#[test]
fn frames_of_12_bits_come_back_in_their_own_counts() {
    let desk = Desk::new();
    let still = |x: u32, y: u32| (500 + 11 * x + 19 * y) as u16;
    let moving = |frame: u32, x: u32, y: u32| 100 * u16::from(x == frame && y / 2 == frame / 2);
    fs::create_dir(desk.path("frames")).unwrap();
    // The last frames pass 1,023 and the first do not, so none shows the depth by itself.
    for frame in 0..16 {
        let pixel = |x, y| Luma([still(x, y) + moving(frame, x, y)]);
        let path = desk.path(&format!("frames/{frame}.png"));
        ImageBuffer::from_fn(16, 16, pixel).save(path).unwrap();
    }
    desk.run("rpca frames --low-rank back --sparse fore").unwrap();
    for frame in 0..16 {
        let part = |name| image::open(desk.path(&format!("{name}/{frame}.png"))).unwrap();
        let expected = ImageBuffer::from_fn(16, 16, |x, y| Luma([moving(frame, x, y)]));
        assert_eq!(part("fore").as_luma16(), Some(&expected));
        let expected = ImageBuffer::from_fn(16, 16, |x, y| Luma([still(x, y)]));
        assert_eq!(part("back").as_luma16(), Some(&expected));
    }
}
