use faceio::Image;

/// Repairs salt-and-pepper noise. A pixel at pure black or white takes the weighted mean of its
/// sound neighbours. Where most of those are saturated too, as in a real shadow, it takes the median.
pub fn despeckle(image: Image) -> Image {
    let is_saturated = |pixel: f32| pixel <= 0.0 || pixel >= 1.0;
    let (size, pixels) = (image.size(), image.pixels());
    if !pixels.iter().fold(false, |any, &pixel| any | is_saturated(pixel)) {
        return image;
    }
    let around = |at: usize, side: usize| {
        [at.abs_diff(1).min(side - 1), at, (at + 1).min((2 * side).saturating_sub(at + 3))]
    };
    let repaired = |row: usize, column: usize| {
        let (rows, columns) = (around(row, size.height()), around(column, size.width()));
        let mut window: [f32; 9] =
            std::array::from_fn(|at| pixels[rows[at / 3] * size.width() + columns[at % 3]]);
        let sound =
            window.iter().zip([1.0, 3.0].iter().cycle()).filter(|(near, _)| !is_saturated(**near));
        let (count, sum, total) = sound
            .fold((0, 0.0, 0.0), |(count, sum, total), (near, weight)| {
                (count + 1, sum + near * weight, total + weight)
            });
        if count >= 4 { sum / total } else { *window.select_nth_unstable_by(4, f32::total_cmp).1 }
    };
    let mut clean = image.clone();
    for (at, pixel) in
        clean.pixels_mut().iter_mut().enumerate().filter(|(_, pixel)| is_saturated(**pixel))
    {
        *pixel = repaired(at / size.width(), at % size.width());
    }
    clean
}
