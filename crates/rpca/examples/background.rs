//! Lifts a moving square off the flickering background of a synthetic clip, and off later frames.

#![allow(clippy::print_stdout, reason = "an example reports what it did")]

use rpca::nalgebra::DMatrix;
use rpca::{Error, Pcp};

const SIDE: usize = 48;

fn main() -> Result<(), Error> {
    let is_covered = |pixel: usize, frame: usize| {
        let (top, left) = (frame * 3 % (SIDE - 6), frame % (SIDE - 7));
        (top..top + 6).contains(&(pixel / SIDE)) && (left..left + 6).contains(&(pixel % SIDE))
    };
    let scene = |pixel: usize, frame: usize| {
        (0.3 + 0.2 * (pixel as f32 * 0.37).sin()) * (1.0 + 0.2 * (frame as f32).cos())
    };
    let clip = DMatrix::from_fn(SIDE * SIDE, 200, |pixel, frame| {
        if is_covered(pixel, frame) { 1.0 } else { scene(pixel, frame) }
    }) + testkit::gaussian::<f32>(SIDE * SIDE, 200, 0) * 0.01;

    let model = Pcp { noise: 0.01, ..Pcp::default() }.fit(clip.columns(0, 150))?;
    let later = model.split(clip.columns(150, 50))?;

    let wrong = later
        .sparse
        .map_with_location(|pixel, at, lifted| (lifted > 0.1) != is_covered(pixel, 150 + at));
    let mistakes = wrong.iter().filter(|&&wrong| wrong).count();
    println!(
        "The background has rank {}. In 50 later frames, {mistakes} pixels are misjudged.",
        model.rank()
    );
    assert_eq!(mistakes, 0);
    Ok(())
}
