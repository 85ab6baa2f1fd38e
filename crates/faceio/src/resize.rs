//! Resampling by area. Halving is then the 2x2 box filter that the papers' protocols use.

use crate::Size;

pub(crate) fn resize(pixels: &[f32], from: Size, to: Size) -> Vec<f32> {
    let across = windows(from.width(), to.width());
    let mut resized = Vec::with_capacity(to.pixels());
    let mut line = vec![0.0; from.width()];
    for (first, weights) in windows(from.height(), to.height()) {
        line.fill(0.0);
        for (row, weight) in pixels.chunks_exact(from.width()).skip(first).zip(weights) {
            line.iter_mut().zip(row).for_each(|(sum, pixel)| *sum += weight * pixel);
        }
        resized.extend(across.iter().map(|(first, weights)| {
            line[*first..].iter().zip(weights).map(|(pixel, weight)| pixel * weight).sum::<f32>()
        }));
    }
    resized
}

/// For each new position: the first old position that it covers, and each one's share.
fn windows(from: usize, to: usize) -> Vec<(usize, Vec<f32>)> {
    let step = from as f64 / to as f64;
    let window = |position: usize| {
        let (centre, reach) = ((position as f64 + 0.5) * step, step.max(1.0) / 2.0);
        let (start, end) = ((centre - reach).max(0.0), (centre + reach).min(from as f64));
        let covered = start as usize..end.ceil() as usize;
        let share =
            |old: usize| (end.min(old as f64 + 1.0) - start.max(old as f64)) / (end - start);
        (covered.start, covered.map(|old| share(old) as f32).collect())
    };
    (0..to).map(window).collect()
}
