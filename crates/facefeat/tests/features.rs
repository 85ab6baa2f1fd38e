//! What each description ignores, and what it sees.

#![cfg(test)]

use facefeat::{Layout, Texture, Warp, despeckle};
use faceio::{Image, Size};

fn size() -> Size {
    "48x48".parse().unwrap()
}

/// Waves whose direction changes from place to place.
fn ripples(phase: f32) -> Image {
    Image::from_fn(size(), |y, x| {
        0.5 + 0.2 * ((x * x + 2 * x * y) as f32 / 90.0 + phase * y as f32).sin()
    })
}

fn distance(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    (a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>() / a.len() as f32).sqrt()
}

#[test]
fn despeckling_mends_specks_and_keeps_shadows() {
    let clean = Image::from_fn(size(), |y, x| if x < 10 { 0.0 } else { 0.3 + y as f32 / 100.0 });
    let speckled = Image::from_fn(size(), |y, x| match (y % 5, x % 7) {
        (1, 5) => 1.0,
        (3, 6) => 0.0,
        _ => clean.pixels()[y * 48 + x],
    });
    assert!(distance(speckled.pixels(), clean.pixels()) > 0.1);
    assert!(distance(despeckle(speckled).pixels(), clean.pixels()) < 1e-6);
}

#[test]
fn a_mirror_exchanges_the_halves_of_each_strip() {
    let layout = Layout::new(size());
    let (mut swapped, mut first) = (layout.describe(&ripples(0.0)), 0);
    for half in layout.half_lengths() {
        swapped[first..first + 2 * half].rotate_left(half);
        first += 2 * half;
    }
    assert!(distance(&swapped, &layout.describe(&Warp::MIRROR.apply(&ripples(0.0)))) < 1e-4);
}

#[test]
fn the_layout_sees_pattern_more_than_light() {
    let (layout, image) = (Layout::new(size()), ripples(0.0));
    let lit = Image::from_fn(size(), |y, x| image.pixels()[y * 48 + x] * (0.3 + x as f32 / 60.0));
    let from = |other: &Image| distance(&layout.describe(&image), &layout.describe(other));
    assert!(5.0 * from(&lit) < from(&ripples(0.7)));
}

#[test]
fn the_texture_sees_direction_more_than_place() {
    let texture = Texture::new(size());
    let line = |on: fn(usize, usize) -> bool| {
        texture.describe(&Image::from_fn(size(), |y, x| if on(y, x) { 0.8 } else { 0.4 }))
    };
    let upright = line(|_, x| x == 17);
    assert!(
        5.0 * distance(&upright, &line(|_, x| x == 29)) < distance(&upright, &line(|y, _| y == 17))
    );
}

#[test]
fn any_size_and_a_blank_image_give_finite_features() {
    for text in ["1x1", "2x3", "1x500", "300x7"] {
        let size: Size = text.parse().unwrap();
        let image =
            Warp { turn: 0.2, ..Warp::MIRROR }.apply(&despeckle(Image::from_fn(size, |_, _| 0.0)));
        let (layout, texture) = (Layout::new(size), Texture::new(size));
        let features = [layout.describe(&image), texture.describe(&image)].concat();
        assert_eq!(
            features.iter().filter(|f| f.is_finite()).count(),
            layout.feature_count() + texture.feature_count()
        );
    }
}

/// Saved models rely on these values, so a change here needs a new format version.
#[test]
fn the_layout_keeps_its_values() {
    let features = Layout::new(size()).describe(&ripples(0.3));
    let some: Vec<f32> = features.iter().copied().step_by(701).collect();
    insta::assert_snapshot!("layout", format!("{} features: {some:.2?}", features.len()));
}
