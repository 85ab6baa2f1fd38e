//! What an evaluation found, as a table and as JSON.

use eval::Spread;
use multiview::{Method, Outcome, Trial};
use report::Table;
use serde_json::{Value, json};

/// One method's results over the splits.
pub struct Results {
    pub method: &'static Method,
    pub accuracies: Vec<f64>,
    pub seconds: Vec<f64>,
    /// On the first split.
    pub first: Outcome,
}

pub fn table(results: &[Results]) -> Table {
    let mut table = Table::new(["method", "accuracy (%)", "fit (s)", "details"]);
    for Results { method, accuracies, seconds, first } in results {
        let ending = first
            .recogniser
            .report()
            .map(|report| format!("; {} at round {}", report.stop, report.rounds));
        table.push([
            method.name.into(),
            Spread::of(accuracies.clone()).to_string(),
            format!("{:.2}", Spread::of(seconds.clone()).mean),
            format!("{}{}", first.recogniser.summary(), ending.unwrap_or_default()),
        ]);
    }
    table
}

pub fn to_json(Results { method, accuracies, seconds, first }: &Results, trial: &Trial) -> Value {
    let (accuracy, report) = (Spread::of(accuracies.clone()), first.recogniser.report());
    json!({
        "method": method.name,
        "accuracy": accuracy.mean,
        "deviation": accuracy.deviation,
        "splits": accuracies,
        "fit_seconds": Spread::of(seconds.clone()).mean,
        "train": trial.train.len(),
        "probes": trial.probes.len(),
        "details": first.recogniser.summary(),
        "rounds": report.map(|report| report.rounds),
        "stop": report.map(|report| report.stop.to_string()),
    })
}
