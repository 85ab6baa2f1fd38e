//! From the objectives of permuted samples to p-values.

/// Objectives this near each other, relatively, differ only by rounding.
const TIE: f64 = 1e-12;

/// One setting's objectives.
pub(crate) struct Trial {
    /// Each component's, with the samples in their given order.
    pub observed: Vec<f64>,
    /// The leading one in each order, starting with the given one.
    pub leading: Vec<f64>,
}

/// The p-values of the `chosen` trial's components. An objective is judged by how many orders reach it
/// in its own trial, since that can be compared between trials.
pub(crate) fn p_values(trials: &[Trial], chosen: usize) -> Vec<f64> {
    let sorted = |trial: &Trial| {
        let mut leading = trial.leading.clone();
        leading.sort_unstable_by(|a, b| b.total_cmp(a));
        leading
    };
    let sorted = Vec::from_iter(trials.iter().map(sorted));
    let reaching = |trial: usize, value: f64| {
        sorted[trial].partition_point(|&other| other >= value - value.abs() * TIE)
    };
    let orders = sorted[chosen].len();
    let at_its_best = |order: usize| {
        (0..trials.len()).map(|at| reaching(at, trials[at].leading[order])).fold(orders, usize::min)
    };
    let best = Vec::from_iter((0..orders).map(at_its_best));
    let p_value = |&value: &f64| {
        let own = reaching(chosen, value);
        best.iter().filter(|&&other| other <= own).count() as f64 / orders as f64
    };
    trials[chosen].observed.iter().map(p_value).collect()
}
