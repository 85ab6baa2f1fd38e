//! Statistics that a minority of gross errors cannot move.

/// The median absolute deviation of a normal distribution is its standard deviation over this.
const DEVIATIONS_PER_MEDIAN: f64 = 1.4826;

/// It is 0 if there are no `values`.
pub(crate) fn median(values: &mut [f64]) -> f64 {
    let count = values.len();
    let mut middle = |at: usize| *values.select_nth_unstable_by(at, f64::total_cmp).1;
    if count == 0 { 0.0 } else { middle((count - 1) / 2).midpoint(middle(count / 2)) }
}

/// A standard deviation about `centre`. Deviations up to `negligible` are left out, which gives a
/// spread to values that are mostly tied.
pub(crate) fn spread(mut values: Vec<f64>, centre: f64, negligible: f64) -> f64 {
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    values.retain(|&deviation| deviation > negligible);
    DEVIATIONS_PER_MEDIAN * median(&mut values)
}
