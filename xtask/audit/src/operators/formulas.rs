//! The operators as the textbooks give them, in `f64`.

use testkit::plain::{self, Matrix};

pub fn by_column(matrix: &Matrix, map: impl Fn(&[f64]) -> Vec<f64>) -> Matrix {
    let entries = matrix.as_slice().chunks(matrix.nrows()).flat_map(map).collect();
    Matrix::from_vec(matrix.nrows(), matrix.ncols(), entries)
}

pub fn sum_by_column(matrix: &Matrix, term: impl Fn(&[f64]) -> f64) -> f64 {
    matrix.as_slice().chunks(matrix.nrows()).map(term).sum()
}

pub fn norm(entries: &[f64]) -> f64 {
    entries.iter().map(|x| x * x).sum::<f64>().sqrt()
}

pub fn soft(x: f64, threshold: f64) -> f64 {
    (x.abs() - threshold).max(0.0).copysign(x)
}

pub fn shrunk(group: &[f64], threshold: f64) -> Vec<f64> {
    let factor = (1.0 - threshold / norm(group)).max(0.0);
    group.iter().map(|x| x * factor).collect()
}

pub fn huber(x: f64) -> f64 {
    if x.abs() <= 1.0 { x * x / 2.0 } else { x.abs() - 0.5 }
}

pub fn huber_prox(x: f64, step: f64) -> f64 {
    if x.abs() <= 1.0 + step { x / (1.0 + step) } else { soft(x, step) }
}

/// With the weight 1 and the concavity 3.
pub fn scad(x: f64) -> f64 {
    match x.abs() {
        size @ ..1.0 => size,
        size @ ..3.0 => (6.0 * size - size * size - 1.0) / 4.0,
        _ => 2.0,
    }
}

/// With the weight 1 and the concavity 3.
pub fn mcp(x: f64) -> f64 {
    if x.abs() < 3.0 { x.abs() - x * x / 6.0 } else { 1.5 }
}

/// The cheapest of the `candidates`, each given the sign of `x`, as the operator's answer.
pub fn cheapest(penalty: fn(f64) -> f64, x: f64, step: f64, candidates: &[f64]) -> f64 {
    let cost = |z: &f64| step * penalty(*z) + (z - x.abs()).powi(2) / 2.0;
    let best = candidates.iter().min_by(|a, b| cost(a).total_cmp(&cost(b)));
    best.map_or(x, |best| best.copysign(x))
}

/// The projection on the simplex, by sorting.
pub fn simplex(entries: &[f64], total: f64) -> Vec<f64> {
    let mut sorted = entries.to_vec();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let (top, mut sum, mut level) = (sorted[0], 0.0, f64::NEG_INFINITY);
    for (entry, count) in sorted.iter().zip(1..) {
        sum += entry - top;
        level = level.max((sum - total) / f64::from(count));
    }
    entries.iter().map(|entry| (entry - top - level).max(0.0)).collect()
}

pub fn l1_ball(entries: &[f64], radius: f64) -> Vec<f64> {
    let sizes = Vec::from_iter(entries.iter().map(|x| x.abs()));
    if sizes.iter().sum::<f64>() <= radius {
        return entries.to_vec();
    }
    simplex(&sizes, radius).iter().zip(entries).map(|(size, x)| size.copysign(*x)).collect()
}

/// The operator of total variation: the slopes of the taut string, one straight piece at a time.
pub fn taut_string(signal: &[f64], weight: f64) -> Vec<f64> {
    let (mut slopes, mut carried) = (Vec::new(), 0.0);
    while slopes.len() < signal.len() {
        let first = slopes.len();
        let (mut low, mut high) = ((f64::NEG_INFINITY, 0), (f64::INFINITY, 0));
        let (mut sum, mut piece) = (carried, None);
        for (entry, length) in signal[first..].iter().zip(1..) {
            sum += entry;
            let room = if first + length == signal.len() { 0.0 } else { weight };
            let [floor, ceiling] = [sum - room, sum + room].map(|end| end / length as f64);
            if floor > high.0 || ceiling < low.0 {
                piece = Some(if floor > high.0 { (high, -weight) } else { (low, weight) });
                break;
            }
            low = if floor >= low.0 { (floor, length) } else { low };
            high = if ceiling <= high.0 { (ceiling, length) } else { high };
        }
        let ((slope, length), left_over) = piece.unwrap_or((low, 0.0));
        slopes.resize(first + length, slope);
        carried = left_over;
    }
    slopes
}

pub fn singular_values(matrix: &Matrix) -> Matrix {
    let values = plain::svd(matrix).1;
    Matrix::from_column_slice(values.len(), 1, values.as_slice())
}

/// The matrix with its column of singular values mapped.
pub fn on_singular_values(matrix: &Matrix, map: impl Fn(&Matrix) -> Matrix) -> Matrix {
    let (left, values, right) = plain::svd(matrix);
    let values = map(&Matrix::from_column_slice(values.len(), 1, values.as_slice()));
    left * Matrix::from_diagonal(&values.column(0)) * right.transpose()
}

/// `(S + |S|) / 2` for the symmetric part `S`, where `|S| = V Σ V'`.
pub fn psd(matrix: &Matrix) -> Matrix {
    let symmetric = (matrix + matrix.transpose()) / 2.0;
    let (_, values, right) = plain::svd(&symmetric);
    (symmetric + &right * Matrix::from_diagonal(&values) * right.transpose()) / 2.0
}
