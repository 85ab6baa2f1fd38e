use std::fmt;

/// The percentage of `verdicts` that are right, or NaN if there are none.
pub fn accuracy(verdicts: impl IntoIterator<Item = bool>) -> f64 {
    Spread::of(verdicts.into_iter().map(|right| if right { 100.0 } else { 0.0 })).mean
}

/// The mean and the scatter of repeated measurements. It is written `mean ± deviation`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Spread {
    /// The mean, or NaN if there are no values.
    pub mean: f64,
    /// The sample standard deviation, if there are at least two values.
    pub deviation: Option<f64>,
    /// The lowest value.
    pub lowest: f64,
}

impl Spread {
    /// Summarises `values`.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let deviation = (count > 1.0).then(|| (squares / (count - 1.0)).sqrt());
        Self { mean, deviation, lowest: values.into_iter().fold(f64::INFINITY, f64::min) }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.2}", self.mean)?;
        self.deviation.map_or(Ok(()), |deviation| write!(formatter, " ± {deviation:.2}"))
    }
}
