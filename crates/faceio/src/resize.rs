//! Resampling by area. Halving is then the 2x2 box filter that the papers' protocols use.

use crate::Size;

pub(crate) fn resize(pixels: &[f32], from: Size, to: Size) -> Vec<f32> {
    let (across, down) = (taps(from.width(), to.width()), taps(from.height(), to.height()));
    let (mut resized, mut line) = (vec![0.0; to.pixels()], vec![0.0; from.width()]);
    for (at, out) in resized.chunks_exact_mut(to.width()).enumerate() {
        line.fill(0.0);
        for &(row, share) in down[at..].iter().step_by(to.height()) {
            let row = &pixels[row * from.width()..];
            line.iter_mut().zip(row).for_each(|(sum, pixel)| *sum += share * pixel);
        }
        for taps in across.chunks_exact(to.width()) {
            out.iter_mut().zip(taps).for_each(|(sum, &(old, share))| *sum += share * line[old]);
        }
    }
    resized
}

/// The first old position that each new one covers, with its share; then the second ones, and so
/// on. All have equally many, so that no loop's length varies.
fn taps(from: usize, to: usize) -> Vec<(usize, f32)> {
    let step = from as f64 / to as f64;
    let window = |position: usize| {
        let (centre, reach) = ((position as f64 + 0.5) * step, step.max(1.0) / 2.0);
        ((centre - reach).max(0.0), (centre + reach).min(from as f64))
    };
    let windows: Vec<(f64, f64)> = (0..to).map(window).collect();
    let widest = windows.iter().map(|&(start, end)| end.ceil() as usize - start as usize).max();
    let tap = |nth: usize, &(start, end): &(f64, f64)| {
        let old = start as usize + nth;
        let covered = (end.min(old as f64 + 1.0) - start.max(old as f64)).max(0.0);
        (old.min(from - 1), (covered / (end - start)) as f32)
    };
    let layer = |nth| windows.iter().map(move |window| tap(nth, window));
    (0..widest.unwrap_or(0)).flat_map(layer).collect()
}
